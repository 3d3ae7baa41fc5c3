//! Bounded model checking: one incremental solver, one depth after another.
//!
//! A step's conditions are asserted only after the depth before it has been cleared, so a dead end never
//! hides a shorter trace.

use std::ops::RangeInclusive;

use icpsat_solver::{Solver, Statistics};

use super::{Conclusion, Context, Notice, Prover};
use crate::cone::Cone;
use crate::replay::Run;
use crate::unroll::Unrolling;
use crate::{Open, Settings};

/// The most steps, which matters where they all fold and make no terms.
const MAX_DEPTH: usize = 1 << 22;

/// How much deeper than a candidate a trace is looked for, unless the user has said how small a candidate is.
const PAST_CANDIDATE: usize = 8;

pub(crate) struct Bmc {
    solver: Solver,
    unrolling: Unrolling,
    /// The depths that are still to be tried.
    depths: RangeInclusive<usize>,
    /// The first depth that has neither a trace nor a refutation.
    candidate: Option<usize>,
}

impl Bmc {
    pub(crate) fn new(cone: &mut Cone, settings: &Settings, depths: RangeInclusive<usize>) -> Self {
        let (mut solver, mut unrolling) =
            (Solver::new(settings.solver()), Unrolling::from_initial_values(&cone.machine));
        let init = unrolling.at_end(&mut cone.terms, &cone.machine.init);
        solver.assert(&mut cone.terms, init);
        Self { solver, unrolling, depths, candidate: None }
    }

    /// The first depth that has not been cleared.
    pub(super) fn next_depth(&self) -> usize {
        self.candidate.unwrap_or(*self.depths.start())
    }

    /// Whether no depth is left to try.
    pub(super) fn has_ended(&self) -> bool {
        self.depths.is_empty()
    }

    /// Tries the next depth. After [`Open::Candidate`] it may be called again, but clears no further depth.
    pub(super) fn deepen(&mut self, context: &mut Context<'_>) -> Result<Option<Run>, Open> {
        if self.has_ended() {
            return Err(self.candidate.map_or(Open::Depth, Open::Candidate));
        }
        let depth = *self.depths.start();
        while self.unrolling.depth() < depth {
            context.may_unroll()?;
            if self.unrolling.depth() == MAX_DEPTH {
                return Err(Open::Size);
            }
            let Cone { terms, machine, .. } = context.cone;
            let step = self.unrolling.step(terms, machine, context.budget);
            self.solver.assert(terms, step.input_rules);
            self.solver.assert(terms, step.guards);
            context.notify(Notice::Depth(self.unrolling.depth()));
        }
        let target = self.unrolling.at_end(&mut context.cone.terms, &context.cone.roots);
        let model = match context.check(&mut self.solver, &[target]) {
            Err(Open::Incomplete) if self.solver.candidate().is_some() => {
                let further = if context.settings.least_width.is_some() { 0 } else { PAST_CANDIDATE };
                let last = *self.candidate.get_or_insert(depth) + further;
                self.depths = depth + 1..=last.min(*self.depths.end());
                return Err(Open::Candidate(self.next_depth()));
            }
            model => model?,
        };
        let no_run_is_this_long = model.is_none() && self.solver.core().is_empty();
        self.depths = if no_run_is_this_long {
            RangeInclusive::new(usize::MAX, 0)
        } else {
            depth + 1..=*self.depths.end()
        };
        Ok(model.map(|model| self.unrolling.run(context.cone, &model, depth)))
    }
}

impl Prover for Bmc {
    fn advance(&mut self, context: &mut Context<'_>) -> Result<Conclusion, Open> {
        loop {
            match self.deepen(context) {
                Ok(Some(run)) => return Ok(Conclusion::Reached(run)),
                Err(Open::Candidate(_)) if !self.has_ended() => {}
                outcome => drop(outcome?),
            }
        }
    }

    fn statistics(&self) -> Statistics {
        self.solver.statistics()
    }

    fn extra_bytes(&self) -> usize {
        self.solver.bytes()
    }
}
