//! k-induction.
//!
//! The base case is bounded model checking. The step has a solver of its own, and asks for `k` states
//! outside the target that lead into it. They take turns, so that a hard query in one does not stop the
//! other, and the base may run far ahead.

use icpsat_num::Op;
use icpsat_solver::{Solver, Statistics};
use icpsat_term::Term;

use super::{Bmc, Conclusion, Context, Prover};
use crate::cone::Cone;
use crate::unroll::Unrolling;
use crate::{Open, Settings};

/// The length of one turn, in ticks.
const TURN: u64 = 500_000;

pub(crate) struct Induction {
    base: Bmc,
    solver: Solver,
    unrolling: Unrolling,
    /// Whether the step holds for the present length of the unrolling.
    step_holds: bool,
    /// The ticks that the base and the step have used.
    spent: [u64; 2],
}

impl Induction {
    pub(crate) fn new(cone: &mut Cone, settings: &Settings) -> Self {
        let (mut solver, mut unrolling) =
            (Solver::new(settings.solver()), Unrolling::from_anywhere(&cone.machine));
        let facts = unrolling.at_end(&mut cone.terms, &cone.machine.facts);
        solver.assert(&mut cone.terms, facts);
        Self {
            base: Bmc::new(cone, settings, 0..=settings.max_depth),
            solver,
            unrolling,
            step_holds: false,
            spent: [0; 2],
        }
    }

    /// Tries the step, and lengthens it if it fails.
    fn try_step(&mut self, context: &mut Context<'_>) -> Result<(), Open> {
        context.may_unroll()?;
        let target = self.unrolling.at_end(&mut context.cone.terms, &context.cone.roots);
        self.step_holds = match context.check(&mut self.solver, &[target]) {
            Err(Open::Incomplete) if self.solver.candidate().is_some() => false,
            model => model?.is_none(),
        };
        if !self.step_holds {
            let Cone { terms, machine, .. } = context.cone;
            let step = self.unrolling.step(terms, machine, context.budget);
            let missed = terms.rewrite(Op::Not, &[target]);
            for formula in
                [step.input_rules, step.guards, missed, self.unrolling.at_end(terms, &machine.facts)]
            {
                self.solver.assert(terms, formula);
            }
        }
        Ok(())
    }
}

impl Prover for Induction {
    fn advance(&mut self, context: &mut Context<'_>) -> Result<Conclusion, Open> {
        loop {
            let (k, cleared) = (self.unrolling.depth(), self.base.next_depth());
            if self.step_holds && cleared >= k {
                let formula = if k == 0 {
                    Term::TRUE
                } else {
                    context.cone.terms.rewrite(Op::Not, &[context.target()])
                };
                return Ok(Conclusion::Proved { formula, k: k.max(1) });
            }
            if context.budget.is_exhausted() {
                return Err(Open::Budget);
            }
            let may_lengthen = k <= cleared.min(context.settings.max_depth.saturating_add(1));
            let is_step =
                !self.step_holds && may_lengthen && (self.base.has_ended() || self.spent[1] <= self.spent[0]);
            let before = context.budget.spent();
            let outcome = context.slice(TURN, |context| match is_step {
                true => self.try_step(context).map(|()| None),
                false => self.base.deepen(context),
            });
            self.spent[usize::from(is_step)] += context.budget.spent() - before;
            match outcome {
                Ok(Some(run)) => return Ok(Conclusion::Reached(run)),
                Ok(None) | Err(Open::Budget) => {}
                Err(Open::Candidate(_)) if !self.base.has_ended() => {}
                Err(open) => return Err(open),
            }
        }
    }

    fn statistics(&self) -> Statistics {
        self.base.statistics() + self.solver.statistics()
    }

    fn extra_bytes(&self) -> usize {
        self.base.extra_bytes() + self.solver.bytes()
    }
}
