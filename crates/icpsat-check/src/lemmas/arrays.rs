//! Lemmas about arrays, over elements that are spelled out through stores and choices.
//!
//! "Elsewhere" is, for each sort of indices, one index that differs from those of all stores that a lemma
//! looks past. It exists as long as they are fewer than the sort's values. It depends on the input alone,
//! since only arrays of the input are read there.

use hashbrown::HashMap;
use icpsat_num::{ArraySort, Op, Sort};
use icpsat_term::{Id, Term, TermMap, TermSet, Terms};

use crate::Fault;

/// A term, or nothing for elsewhere.
type Index = Option<Term>;

#[derive(Default)]
pub(crate) struct Arrays {
    /// The number of terms of the input.
    input: usize,
    witnesses: TermMap<Term>,
    elements: HashMap<(Term, Index), Term>,
    /// The indices from which elsewhere differs.
    avoided: HashMap<Sort, TermSet>,
}

/// The sides of an equation of arrays, and their sort.
fn sides(terms: &Terms, equation: Term) -> Option<([Term; 2], ArraySort)> {
    let (Op::Eq, &[a, b]) = terms.application(equation)? else { return None };
    Some(([a, b], terms.sort(a).array()?))
}

impl Arrays {
    pub(super) fn new(terms: &Terms) -> Self {
        Self { input: terms.count(), ..Self::default() }
    }

    pub(crate) fn add_witness(&mut self, terms: &mut Terms, equation: Term) -> Result<(), Fault> {
        let (_, sort) = sides(terms, equation).ok_or("the term is no equation of arrays")?;
        self.witnesses.insert(equation, terms.variable("", sort.index()));
        Ok(())
    }

    pub(crate) fn add_elsewhere(&mut self, terms: &mut Terms, array: Term) -> Result<(), Fault> {
        let sort = terms.sort(array).array().filter(|_| array.index() < self.input);
        let element = terms.variable("", sort.ok_or("the term is no array of the input")?.element());
        self.elements.insert((array, None), element);
        Ok(())
    }

    pub(super) fn read(&mut self, terms: &mut Terms, read: Term) -> Option<Vec<Term>> {
        let (Op::Select, &[array, index]) = terms.application(read)? else { return None };
        let element = self.element(terms, array, Some(index))?;
        Some(vec![terms.rewrite(Op::Eq, &[read, element])])
    }

    pub(super) fn agree(&mut self, terms: &mut Terms, equation: Term, index: Index) -> Option<Vec<Term>> {
        let agreement = self.agreement(terms, equation, index)?;
        Some(vec![terms.not(equation), agreement])
    }

    pub(super) fn differ(&mut self, terms: &mut Terms, equation: Term) -> Option<Vec<Term>> {
        let agreement = self.agreement(terms, equation, Some(*self.witnesses.get(&equation)?))?;
        Some(vec![equation, terms.rewrite(Op::Not, &[agreement])])
    }

    fn agreement(&mut self, terms: &mut Terms, equation: Term, index: Index) -> Option<Term> {
        let ([a, b], sort) = sides(terms, equation)?;
        index
            .map_or(a.max(b).index() < self.input, |index| terms.sort(index) == sort.index())
            .then_some(())?;
        let elements = [self.element(terms, a, index)?, self.element(terms, b, index)?];
        let avoided = self.avoided.get(&sort.index()).map_or(0, TermSet::len);
        (sort.index().cardinality() > avoided.into()).then(|| terms.rewrite(Op::Eq, &elements))
    }

    fn element(&mut self, terms: &mut Terms, root: Term, index: Index) -> Option<Term> {
        let mut stack = vec![root];
        while let Some(&array) = stack.last() {
            match self.unfold(terms, array, index) {
                Ok(element) => {
                    self.elements.insert((array, index), element?);
                    stack.pop();
                }
                Err(part) => stack.push(part),
            }
        }
        Some(self.elements[&(root, index)])
    }

    /// The element of an array if it has a term, or a part of the array whose element is needed first.
    fn unfold(&mut self, terms: &mut Terms, array: Term, index: Index) -> Result<Option<Term>, Term> {
        let element_of = |array| self.elements.get(&(array, index)).copied().ok_or(array);
        Ok(Some(match (element_of(array), terms.application(array), index) {
            (Ok(element), ..) | (_, Some((Op::ConstArray(_), &[element])), _) => element,
            (_, Some((Op::Ite, &[condition, a, b])), _) => {
                terms.rewrite(Op::Ite, &[condition, element_of(a)?, element_of(b)?])
            }
            (_, Some((Op::Store, &[below, written, _])), None) => {
                self.avoided.entry(terms.sort(written)).or_default().insert(written);
                element_of(below)?
            }
            (_, Some((Op::Store, &[_, written, element])), Some(index)) if written == index => element,
            (_, Some((Op::Store, &[below, written, element])), Some(index)) => {
                match terms.skip_stores(array, index) {
                    rest if rest != array => element_of(rest)?,
                    _ => {
                        let is_hit = terms.rewrite(Op::Eq, &[written, index]);
                        terms.rewrite(Op::Ite, &[is_hit, element, element_of(below)?])
                    }
                }
            }
            (.., Some(index)) => terms.apply(Op::Select, &[array, index]),
            (.., None) => return Ok(None),
        }))
    }
}
