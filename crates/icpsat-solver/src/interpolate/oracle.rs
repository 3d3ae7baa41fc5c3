//! One side of a cut, which is asked whether it contradicts guesses.
//!
//! Only a refutation by the solver confirms a guess. Most wrong ones fail on a model that an earlier one met.

use std::collections::VecDeque;

use icpsat_term::{Model, Term, TermSet};

use super::work::Work;
use crate::{Answer, Solver, solve};

/// The models that are remembered.
const MODELS: usize = 8;
/// The cost of starting a query, which the solver does not count.
const TICKS_PER_QUERY: u64 = 20_000;

pub(super) enum Reply {
    /// These of the assumptions, in their order, are contradicted.
    Refuted(Vec<Term>),
    Model(Model),
    Open,
}

pub(super) struct Oracle {
    formula: Term,
    solver: Solver,
    /// The youngest first.
    models: VecDeque<Model>,
}

impl Oracle {
    pub(super) fn new(work: &mut Work, conjuncts: &[Term]) -> Self {
        let (mut solver, formula) = (Solver::new(work.request.options.clone()), work.terms.all(conjuncts));
        solver.assert(work.terms, formula);
        Self { formula, solver, models: VecDeque::new() }
    }

    /// Adds its work to the statistics.
    pub(super) fn retire(self, work: &mut Work) {
        *work.statistics += self.solver.statistics();
    }

    /// A remembered model in which the assumptions hold.
    pub(super) fn recall(&self, work: &mut Work, assumptions: &[Term]) -> Option<&Model> {
        self.models.iter().find(|model| {
            let values = model.values(work.terms, assumptions);
            work.visit(values.len());
            assumptions.iter().all(|assumption| values[assumption].is_true())
        })
    }

    /// A query takes at most half of what is left, so that a hard one does not end the step.
    pub(super) fn ask(&mut self, work: &mut Work, assumptions: &[Term]) -> Reply {
        if work.is_over() {
            return Reply::Open;
        }
        if let Some(model) = self.recall(work, assumptions) {
            return Reply::Model(model.clone());
        }
        let ticks = work.left() / 4;
        work.budget.spend(TICKS_PER_QUERY);
        let mut answer =
            work.budget.slice(ticks, |budget| self.solver.check(work.terms, assumptions, budget));
        let mut core: TermSet = self.solver.core().iter().copied().collect();
        if let Answer::Unknown(_) = answer {
            // On its own, a query is simplified by its assumptions, which often settles it at once.
            let Work { terms, request, budget, statistics, .. } = work;
            let formulas = [&[self.formula], assumptions].concat();
            answer =
                budget.slice(ticks, |budget| solve(terms, &formulas, request.options, budget, statistics));
            core.extend(assumptions);
        }
        match answer {
            Answer::Unsat => {
                Reply::Refuted(assumptions.iter().copied().filter(|it| core.remove(it)).collect())
            }
            Answer::Sat(model) => {
                self.models.truncate(MODELS - 1);
                self.models.push_front(model.clone());
                Reply::Model(model)
            }
            Answer::Unknown(_) => Reply::Open,
        }
    }

    pub(super) fn refutes(&mut self, work: &mut Work, assumptions: &[Term]) -> bool {
        matches!(self.ask(work, assumptions), Reply::Refuted(_))
    }

    /// Drops what it can of assumptions that are contradicted, the last ones first.
    pub(super) fn minimize(&mut self, work: &mut Work, mut core: Vec<Term>) -> Vec<Term> {
        let mut needed = 0;
        while needed < core.len() && !work.is_over() {
            let mut others = core.clone();
            others.remove(core.len() - 1 - needed);
            match self.ask(work, &others) {
                Reply::Refuted(smaller) => core = smaller,
                Reply::Model(_) | Reply::Open => needed += 1,
            }
        }
        core
    }
}
