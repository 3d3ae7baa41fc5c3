//! The incremental solver: a portfolio of searches, under a loop that adds lemmas about functions.

use icpsat_num::{Interval, Scale, Signedness};
use icpsat_term::{Term, Terms};

use crate::portfolio::Portfolio;
use crate::theory::Theories;
use crate::{Answer, Budget, Lit, Options, Partition, Proof, Statistics, Unknown};

/// An incremental solver. All its calls must be given the same store of terms.
///
/// It takes formulas as they are: rewrite them first, with [`Terms::simplify`].
pub struct Solver {
    portfolio: Portfolio,
    theories: Theories,
    logs_proof: bool,
    core: Vec<Term>,
}

impl Solver {
    /// A solver without assertions.
    pub fn new(options: Options) -> Self {
        Self {
            logs_proof: options.log_proof,
            portfolio: Portfolio::new(options),
            theories: Theories::default(),
            core: Vec::new(),
        }
    }

    /// Puts what is asserted or assumed from now on in this partition.
    pub fn set_partition(&mut self, partition: Partition) {
        self.portfolio.set_partition(partition);
    }

    /// Requires a formula in all later queries.
    pub fn assert(&mut self, terms: &mut Terms, formula: Term) {
        let lowered = self.theories.lower(terms, formula);
        self.portfolio.assert(terms, lowered);
    }

    /// Decides the assertions together with the assumptions.
    pub fn check(&mut self, terms: &mut Terms, assumptions: &[Term], budget: &mut Budget) -> Answer {
        let lowered: Vec<Term> =
            assumptions.iter().map(|&assumption| self.theories.lower(terms, assumption)).collect();
        loop {
            let mut answer = self.portfolio.check(terms, &lowered, budget);
            match &mut answer {
                Answer::Sat(model) => match self.theories.complete(terms, model) {
                    Ok(()) => {}
                    // A lemma about calls from two partitions would belong to neither.
                    Err(_) if self.logs_proof => return Answer::Unknown(Unknown::Incomplete),
                    Err(lemmas) => {
                        lemmas.into_iter().for_each(|lemma| self.portfolio.assert(terms, lemma));
                        continue;
                    }
                },
                Answer::Unsat => {
                    self.core = self.portfolio.core().iter().map(|&position| assumptions[position]).collect()
                }
                Answer::Unknown(_) => {}
            }
            return answer;
        }
    }

    /// Draws the consequences of the assertions that need no search, for [`Self::range`] to show.
    pub fn propagate(&mut self) {
        self.portfolio.propagate();
    }

    /// What the assertions imply about a term, as far as is known without a search.
    ///
    /// There is no answer if the term has no scale. A vector that the solver has not met yet is read as
    /// `view`, if its operator allows.
    pub fn range(&mut self, terms: &mut Terms, term: Term, view: Signedness) -> Option<(Scale, Interval)> {
        let lowered = self.theories.lower(terms, term);
        self.portfolio.range(terms, lowered, view)
    }

    /// After [`Answer::Unsat`], assumptions that the assertions refute already.
    pub fn core(&self) -> &[Term] {
        &self.core
    }

    /// After [`Answer::Unsat`], its proof, if proofs are logged.
    pub fn proof(&mut self) -> Option<Proof> {
        self.portfolio.proof()
    }

    /// The memory that the proof log takes.
    pub fn proof_bytes(&self) -> usize {
        self.portfolio.proof_bytes()
    }

    /// What a literal of the last proof says.
    pub fn formula(&self, terms: &mut Terms, lit: Lit) -> Term {
        let formula = self.portfolio.formula(terms, lit);
        self.theories.raise(terms, formula)
    }

    /// A formula over their common symbols that the partitions below `cut` imply, and that contradicts
    /// the others. The interpolants of the last proof for successive cuts form a sequence.
    pub fn interpolant(&mut self, terms: &mut Terms, proof: &Proof, cut: Partition) -> Term {
        let formula = self.portfolio.interpolant(terms, proof, cut);
        self.theories.raise(terms, formula)
    }

    /// The counters so far.
    pub fn statistics(&self) -> Statistics {
        self.portfolio.statistics()
    }
}
