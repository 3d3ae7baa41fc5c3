//! What all steps of one interpolation share: the terms, and a budget that they divide among themselves.

use icpsat_num::Op;
use icpsat_term::{Term, TermMap, Terms};

use super::Request;
use crate::{Budget, Statistics};

/// The cost of visiting one term, to evaluate, rewrite or measure it.
const TICKS_PER_TERM: u64 = 150;

pub(super) struct Work<'a> {
    pub(super) terms: &'a mut Terms,
    pub(super) request: Request<'a>,
    pub(super) budget: &'a mut Budget,
    pub(super) statistics: &'a mut Statistics,
    /// The value of [`Budget::spent`] at which the present step ends.
    end: u64,
    rewritten: TermMap<Term>,
}

impl<'a> Work<'a> {
    pub(super) fn new(
        terms: &'a mut Terms,
        request: Request<'a>,
        budget: &'a mut Budget,
        statistics: &'a mut Statistics,
    ) -> Self {
        Self { terms, request, budget, statistics, end: u64::MAX, rewritten: TermMap::new() }
    }

    /// Runs a step on at most `ticks` of what the present one has left.
    pub(super) fn within<T>(&mut self, ticks: u64, step: impl FnOnce(&mut Self) -> T) -> T {
        let end = self.end.min(self.budget.spent().saturating_add(ticks));
        let outer = std::mem::replace(&mut self.end, end);
        let result = step(self);
        self.end = outer;
        result
    }

    /// The ticks that the present step has left.
    pub(super) fn left(&self) -> u64 {
        self.end.saturating_sub(self.budget.spent())
    }

    pub(super) fn is_over(&mut self) -> bool {
        self.left() == 0 || self.budget.is_exhausted()
    }

    /// Counts a visit to this many terms.
    pub(super) fn visit(&mut self, count: usize) {
        self.budget.spend(TICKS_PER_TERM * count as u64);
    }

    pub(super) fn simplify(&mut self, term: Term) -> Term {
        self.terms.simplify(term, &mut self.rewritten)
    }

    pub(super) fn not(&mut self, formula: Term) -> Term {
        self.terms.rewrite(Op::Not, &[formula])
    }

    pub(super) fn all(&mut self, conjuncts: &[Term]) -> Term {
        self.terms.rewrite(Op::And, conjuncts)
    }

    pub(super) fn is_expressible(&mut self, formula: Term) -> bool {
        (self.request.is_expressible)(self.terms, formula)
    }
}
