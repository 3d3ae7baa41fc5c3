//! The engines that work on one target, whose formula is the only root of their cone.
//!
//! An engine pauses when its budget runs out, and goes on where it was when it is called again.

mod bmc;
mod ic3;
mod induction;
mod interpolation;
mod limits;
mod paths;
mod sequences;

use icpsat_solver::{Answer, Budget, Solver, Statistics, Unknown};
use icpsat_term::{Model, Term, Terms};

pub(crate) use self::bmc::Bmc;
pub(crate) use self::ic3::Ic3;
pub(crate) use self::induction::Induction;
pub(crate) use self::interpolation::Interpolation;
pub(crate) use self::sequences::Sequences;
use crate::cone::Cone;
use crate::replay::Run;
use crate::{Open, Settings};

/// The memory that a term takes in its store and in the tables of a solver, roughly.
const BYTES_PER_TERM: usize = 400;

/// How an engine ends.
pub(crate) enum Conclusion {
    Reached(Run),
    /// This formula, together with the cone's facts, is an invariant by `k`-induction.
    Proved {
        formula: Term,
        k: usize,
    },
}

/// What an engine works with.
pub(crate) struct Context<'a> {
    pub(crate) cone: &'a mut Cone,
    pub(crate) settings: &'a Settings,
    pub(crate) budget: &'a mut Budget,
    pub(crate) notify: &'a mut dyn FnMut(&Terms, Notice),
}

/// What an engine tells while it works.
pub(crate) enum Notice {
    Depth(usize),
    Interpolant { depth: usize, cut: usize, formula: Term },
}

pub(crate) trait Prover: Send {
    /// Works until there is a conclusion. After [`Open::Budget`] it may be called again.
    fn advance(&mut self, context: &mut Context<'_>) -> Result<Conclusion, Open>;

    /// The counters of its solvers.
    fn statistics(&self) -> Statistics;

    /// The memory of its solvers.
    fn extra_bytes(&self) -> usize;
}

/// The memory that an engine takes, roughly.
pub(crate) fn bytes(cone: &Cone, prover: &dyn Prover) -> usize {
    cone.terms.count() * BYTES_PER_TERM + prover.extra_bytes()
}

impl Context<'_> {
    fn target(&self) -> Term {
        self.cone.roots[0]
    }

    /// A model, or `None` if there is none.
    fn check(&mut self, solver: &mut Solver, assumptions: &[Term]) -> Result<Option<Model>, Open> {
        match solver.check(&mut self.cone.terms, assumptions, self.budget) {
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unsat => Ok(None),
            Answer::Unknown(Unknown::Budget) => Err(Open::Budget),
            Answer::Unknown(Unknown::Incomplete | Unknown::Candidate) => Err(Open::Incomplete),
        }
    }

    /// Fails if the engine must not go on to a deeper unrolling now.
    fn may_unroll(&mut self) -> Result<(), Open> {
        if self.cone.terms.count() * BYTES_PER_TERM > self.settings.engine_bytes() {
            Err(Open::Size)
        } else if self.budget.is_exhausted() {
            Err(Open::Budget)
        } else {
            Ok(())
        }
    }

    /// Runs `work` on at most `ticks` of the budget.
    fn slice<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Context<'_>) -> T) -> T {
        let Self { cone, settings, budget, notify } = self;
        budget.slice(ticks, |budget| work(&mut Context { cone, settings, budget, notify }))
    }

    /// Runs `work`, which cannot be paused, on `ticks` even if fewer are left.
    fn overdraw<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Context<'_>) -> T) -> T {
        let Self { cone, settings, budget, notify } = self;
        budget.overdraw(ticks, |budget| work(&mut Context { cone, settings, budget, notify }))
    }

    fn notify(&mut self, notice: Notice) {
        (self.notify)(&self.cone.terms, notice);
    }
}
