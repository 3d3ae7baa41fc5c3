//! What is known of the values of terms in every reachable state, whatever inputs the rules allow.
//!
//! A term with one value needs none of its operands, and an `ite` whose condition has one needs one branch.
//! That must not be applied to the rules and facts from which the ranges follow.

use icpsat_num::{Interval, Op, Rank, Scale, Value};
use icpsat_term::{Term, TermMap, TermSet, Terms};

/// The values of a term.
pub(crate) type Range = (Scale, Interval);

#[derive(Clone, Default)]
pub(crate) struct Ranges(pub(crate) TermMap<Range>);

impl Ranges {
    pub(crate) fn get(&self, term: Term) -> Option<Range> {
        self.0.get(&term).copied()
    }

    /// The value of a term that has only one.
    pub(crate) fn constant(&self, term: Term) -> Option<Value> {
        self.get(term).filter(|_| self.is_fixed(term)).map(|(scale, interval)| scale.value(interval.lo))
    }

    /// Whether a term has only one value. A rank of an integer or a real may stand for many.
    pub(crate) fn is_fixed(&self, term: Term) -> bool {
        self.get(term).is_some_and(|(scale, interval)| interval.is_point() && scale.sort().is_narrow())
    }

    /// The branch that an `ite` always takes.
    fn branch<'a>(&self, terms: &'a Terms, term: Term) -> Option<&'a Term> {
        let Some((Op::Ite, [test, then, otherwise])) = terms.application(term) else { return None };
        let (_, truths) = self.get(*test).filter(|(_, truths)| truths.is_point())?;
        Some(if truths.lo == Rank::ONE { then } else { otherwise })
    }

    /// The operands that the value of a term depends on.
    pub(crate) fn operands<'a>(&self, terms: &'a Terms, term: Term) -> &'a [Term] {
        match self.is_fixed(term) {
            true => &[],
            false => self.branch(terms, term).map_or(terms.operands(term), std::slice::from_ref),
        }
    }

    /// Like [`Terms::import`], but copies only what the value of `root` depends on.
    pub(crate) fn import(
        &self,
        target: &mut Terms,
        source: &Terms,
        root: Term,
        images: &mut TermMap<Term>,
    ) -> Term {
        let (mut seen, mut stack, mut folded) = (TermSet::new(), vec![root], Vec::new());
        while let Some(term) = stack.pop().filter(|_| !self.0.is_empty()) {
            if !images.contains_key(&term) && seen.insert(term) {
                stack.extend(self.operands(source, term));
                folded.extend((self.is_fixed(term) || self.branch(source, term).is_some()).then_some(term));
            }
        }
        folded.sort_unstable();
        for term in folded {
            let image = match self.constant(term) {
                Some(value) => target.constant(value),
                None => target.import(source, self.operands(source, term)[0], images),
            };
            images.insert(term, image);
        }
        target.import(source, root, images)
    }

    /// The ranges of the images of terms.
    pub(crate) fn of_images(&self, images: &TermMap<Term>) -> Self {
        // Where several terms have one image, the oldest is the one that the others were folded into.
        let mut pairs =
            Vec::from_iter(images.iter().filter_map(|(&term, &it)| Some((term, it, self.get(term)?))));
        pairs.sort_unstable_by_key(|&(term, ..)| std::cmp::Reverse(term));
        Self(pairs.into_iter().map(|(_, image, range)| (image, range)).collect())
    }
}
