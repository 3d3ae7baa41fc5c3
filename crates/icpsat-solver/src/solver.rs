//! The incremental solver: a portfolio of searches, under a loop that adds lemmas about functions and arrays.

use icpsat_num::{Interval, Scale, Signedness};
use icpsat_term::{Model, Term, Terms};

use crate::interpolate::interpolant;
use crate::portfolio::Portfolio;
use crate::theory::{Theories, Verdict};
use crate::{Answer, Bound, Budget, Lit, Options, Partition, Proof, Statistics, Unknown};

/// The ticks for trying the theories' guesses, for each of them, beyond those that the last search took.
const TICKS_PER_GUESS: u64 = 50_000;
/// The cost of handing one assumption to the search.
const TICKS_PER_ASSUMPTION: u64 = 100;

/// An incremental solver. All its calls must be given the same store of terms.
///
/// It takes formulas as they are: rewrite them first, with [`Terms::simplify`].
pub struct Solver {
    pub(crate) portfolio: Portfolio,
    pub(crate) theories: Theories,
    partition: Partition,
    core: Vec<Term>,
}

impl Solver {
    /// A solver without assertions.
    pub fn new(options: Options) -> Self {
        Self {
            theories: Theories::new(options.log_proof),
            portfolio: Portfolio::new(options),
            partition: Partition::default(),
            core: Vec::new(),
        }
    }

    /// A solver that logs a proof for a checker, which has no partitions.
    pub(crate) fn proving(options: Options) -> Self {
        Self { theories: Theories::new(false), ..Self::new(Options { log_proof: true, ..options }) }
    }

    /// Puts what is asserted or assumed from now on in this partition.
    pub fn set_partition(&mut self, partition: Partition) {
        self.partition = partition;
        self.portfolio.set_partition(partition);
    }

    /// Requires a formula in all later queries.
    pub fn assert(&mut self, terms: &mut Terms, formula: Term) {
        let lowered = self.theories.lower_assertion(terms, formula, self.partition);
        self.portfolio.assert(terms, lowered);
    }

    /// Decides the assertions together with the assumptions.
    pub fn check(&mut self, terms: &mut Terms, assumptions: &[Term], budget: &mut Budget) -> Answer {
        let lowered: Vec<Term> =
            assumptions.iter().map(|&assumption| self.theories.lower(terms, assumption)).collect();
        let (mut guesses, mut last_search) = (Vec::new(), 0);
        loop {
            let before = budget.spent();
            let ticks = last_search + TICKS_PER_GUESS * guesses.len() as u64;
            let guessed = budget.slice(ticks, |budget| self.try_guesses(terms, &lowered, guesses, budget));
            let mut model = match guessed
                .map_or_else(|| self.portfolio.check(terms, &lowered, budget), Answer::Sat)
            {
                Answer::Sat(model) => model,
                Answer::Unsat => {
                    self.core =
                        self.portfolio.core().iter().map(|&(position, _)| assumptions[position]).collect();
                    return Answer::Unsat;
                }
                unknown => return unknown,
            };
            last_search = budget.spent() - before;
            // The check of a candidate cannot be resumed, so only the clock or an interrupt may end it.
            match budget.overdraw(u64::MAX, |budget| self.theories.complete(terms, &mut model, budget)) {
                Verdict::Model => return Answer::Sat(model),
                Verdict::Unknown(reason) => return Answer::Unknown(reason),
                Verdict::Refine { lemmas, guesses: next } => {
                    self.assert_lemmas(terms, lemmas);
                    guesses = next;
                }
            }
            if budget.is_exhausted() {
                return Answer::Unknown(Unknown::Budget);
            }
        }
    }

    /// Looks for a model of the assumptions and of those guesses that are not refuted.
    fn try_guesses(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        mut guesses: Vec<Term>,
        budget: &mut Budget,
    ) -> Option<Model> {
        while !guesses.is_empty() && !budget.is_exhausted() {
            match self.portfolio.check(terms, &[assumptions, &guesses].concat(), budget) {
                Answer::Sat(model) => return Some(model),
                Answer::Unsat => {
                    let last = self.portfolio.core().iter().max()?;
                    guesses.remove(last.0.checked_sub(assumptions.len())?);
                    budget.spend(TICKS_PER_ASSUMPTION * guesses.len() as u64);
                }
                Answer::Unknown(_) => break,
            }
        }
        None
    }

    fn assert_lemmas(&mut self, terms: &mut Terms, lemmas: Vec<(Partition, Term)>) {
        let current = self.partition;
        for (partition, lemma) in lemmas {
            self.set_partition(partition);
            self.assert(terms, lemma);
        }
        self.set_partition(current);
    }

    /// Draws the consequences of the assertions that need no search, for [`Self::range`] to show.
    pub fn propagate(&mut self, terms: &mut Terms) {
        self.portfolio.propagate(terms);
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

    /// The [`Self::core`], each assumption with a bound that it implies and that would do in its place, if
    /// the refutation shows one.
    pub fn weakened_core(&mut self) -> Vec<(Term, Option<Bound>)> {
        let lits: Vec<Lit> = self.portfolio.core().iter().map(|&(_, lit)| lit).collect();
        let Some((encoder, _)) = self.portfolio.refuter() else { return Vec::new() };
        self.core.iter().zip(lits).map(|(&assumption, lit)| (assumption, encoder.bound(lit))).collect()
    }

    /// After [`Answer::Unsat`], its proof, if proofs are logged.
    pub fn proof(&mut self) -> Option<Proof> {
        let (encoder, step) =
            self.portfolio.refuter().filter(|(encoder, _)| encoder.engine.proof.is_logging())?;
        Some(encoder.engine.close_proof(step))
    }

    /// After [`Answer::Unknown`], a box of reals without a conflict, if the search has met one. It proves nothing.
    pub fn candidate(&self) -> Option<&Model> {
        self.portfolio.candidate.as_ref()
    }

    /// The memory that it takes, roughly.
    pub fn bytes(&self) -> usize {
        self.portfolio.bytes()
    }

    /// What a literal of the last proof says.
    pub fn formula(&mut self, terms: &mut Terms, lit: Lit) -> Term {
        let formula = self.portfolio.refuter().expect("the last query was refuted").0.formula(terms, lit);
        self.theories.raise(terms, formula)
    }

    /// A formula over their common symbols that the partitions below `cut` imply, and that contradicts
    /// the others. The interpolants of the last proof for successive cuts form a sequence.
    pub fn interpolant(&mut self, terms: &mut Terms, proof: &Proof, cut: Partition) -> Term {
        let (encoder, _) = self.portfolio.refuter().expect("the last query was refuted");
        let formula = interpolant(terms, encoder, proof, cut);
        self.theories.raise(terms, formula)
    }

    /// The counters so far.
    pub fn statistics(&self) -> Statistics {
        self.portfolio.statistics()
    }
}
