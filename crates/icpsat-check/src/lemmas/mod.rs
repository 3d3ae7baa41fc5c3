//! Lemmas about terms, and the variables that name calls and reads.
//!
//! A proof says only what a lemma is about. The formula is built or tested here, so it is valid whatever
//! the proof says. A new variable gets its meaning when it is made, from older terms, so none is circular.

mod arrays;
mod monotone;
mod range;

use icpsat_num::Op;
use icpsat_term::{Kind, Term, TermMap, Terms};

use self::arrays::Arrays;
use crate::format::Lemma;
use crate::{Fault, ensure};

const UNFIT: Fault = "the lemma does not apply to these terms";

#[derive(Default)]
pub(crate) struct Lemmas {
    pub(crate) arrays: Arrays,
    /// For some terms, an equal one with names in it.
    images: TermMap<Term>,
    /// The assertions and lemmas that have not been stated with names yet.
    facts: Vec<Term>,
}

impl Lemmas {
    /// For a store that holds just the input, which has these assertions.
    pub(crate) fn new(terms: &Terms, assertions: Vec<Term>) -> Self {
        Self { arrays: Arrays::new(terms), images: TermMap::new(), facts: assertions }
    }

    pub(crate) fn add_name(&mut self, terms: &mut Terms, term: Term) -> Result<(), Fault> {
        ensure(terms.sort(term).array().is_none(), "an array has no name")?;
        self.images.insert(term, terms.variable("", terms.sort(term)));
        Ok(())
    }

    pub(crate) fn lowered_facts(&mut self, terms: &mut Terms) -> Vec<Term> {
        self.facts.drain(..).map(|fact| terms.substitute(fact, &mut self.images)).collect()
    }

    pub(crate) fn derive(&mut self, terms: &mut Terms, lemma: &Lemma) -> Result<Vec<Term>, Fault> {
        let formulas = match *lemma {
            Lemma::Monotone(f, g) => monotone::lemmas(terms, f, g),
            Lemma::Identity(formula) => crate::numbers::is_identity(terms, formula).then(|| vec![formula]),
            Lemma::Range(formula) => (range::is_valid(terms, formula) == Some(true)).then(|| vec![formula]),
            _ => self.clause(terms, lemma).map(|clause| vec![terms.rewrite(Op::Or, &clause)]),
        };
        formulas.inspect(|formulas| self.facts.extend(formulas)).ok_or(UNFIT)
    }

    fn clause(&mut self, terms: &mut Terms, lemma: &Lemma) -> Option<Vec<Term>> {
        match *lemma {
            Lemma::Congruent(f, g) => {
                let mut clause = Vec::new();
                for (a, b) in operand_pairs(terms, f, g)? {
                    let same = terms.rewrite(Op::Eq, &[a, b]);
                    clause.push(terms.rewrite(Op::Not, &[same]));
                }
                clause.push(terms.rewrite(Op::Eq, &[f, g]));
                Some(clause)
            }
            Lemma::Read(read) => self.arrays.read(terms, read),
            Lemma::Agree(equation, index) => self.arrays.agree(terms, equation, Some(index)),
            Lemma::AgreeElsewhere(equation) => self.arrays.agree(terms, equation, None),
            Lemma::Differ(equation) => self.arrays.differ(terms, equation),
            Lemma::Monotone(..) | Lemma::Range(_) | Lemma::Identity(_) => None,
        }
    }
}

/// The operands in pairs, if both terms apply the same operator or function to the same sorts.
fn operand_pairs(terms: &Terms, f: Term, g: Term) -> Option<Vec<(Term, Term)>> {
    let sorts = |term| terms.operands(term).iter().map(|&operand| terms.sort(operand));
    let is_alike = matches!(terms.kind(f), Kind::Op(_) | Kind::Call(_)) && terms.kind(f) == terms.kind(g);
    (is_alike && sorts(f).eq(sorts(g)))
        .then(|| terms.operands(f).iter().copied().zip(terms.operands(g).iter().copied()).collect())
}
