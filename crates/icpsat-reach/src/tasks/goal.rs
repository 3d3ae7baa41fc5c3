//! One engine on one goal.
//!
//! Most goals are dead for a local reason, while their cones have most of the machine. So under
//! [`Engine::Auto`] an engine starts on a small abstract cone, and moves to a larger one when it finds a trace
//! there or has spent what that size is worth. It starts over when the ranges have changed.

use icpsat_solver::Budget;
use icpsat_term::Terms;

use super::Status;
use crate::cone::Cone;
use crate::cutter::Detail;
use crate::engines::{
    self, Bmc, Conclusion, Context, Ic3, Induction, Interpolation, Notice, Prover, Sequences,
};
use crate::session::{GoalId, Session, lock};
use crate::{Engine, Fault, Interpolant, Open, Settings};

/// The terms of the first abstract cone, and the factor from each to the next.
const FIRST_SIZE: usize = 48;
const GROWTH: usize = 4;
/// The effort for each term of an abstract cone. It grows with each edition.
const WORTH_PER_TERM: u64 = 30_000;

pub(crate) struct GoalTask {
    pub(super) goal: GoalId,
    pub(super) engine: Engine,
    /// The [`Session::edition`] that it works with, how often its cone has grown, and the ticks spent on that.
    edition: usize,
    growths: u32,
    spent: u64,
    work: Option<Box<Work>>,
}

struct Work {
    cone: Cone,
    prover: Box<dyn Prover>,
}

impl GoalTask {
    pub(crate) fn new(goal: GoalId, engine: Engine) -> Self {
        Self { goal, engine, edition: 0, growths: 0, spent: 0, work: None }
    }

    pub(super) fn bytes(&self) -> usize {
        self.work.as_ref().map_or(0, |work| engines::bytes(&work.cone, &*work.prover))
    }

    pub(super) fn forget(&mut self, session: &Session<'_>) {
        if let Some(work) = self.work.take() {
            *lock(&session.statistics) += work.prover.statistics();
        }
    }

    fn resize(&mut self, session: &Session<'_>, growths: u32) {
        self.forget(session);
        (self.growths, self.spent) = (growths, 0);
    }

    fn size(&self, settings: &Settings) -> usize {
        let first = if settings.hasty { 1 } else { FIRST_SIZE };
        first * GROWTH.pow(self.growths)
    }

    fn start(&self, session: &Session<'_>, budget: &mut Budget) -> Box<Work> {
        let settings = session.settings;
        let is_abstract = settings.engine == Engine::Auto && self.engine != Engine::Bmc;
        let detail = if is_abstract { Detail::Abstract(self.size(settings)) } else { Detail::Folded };
        let mut cone = session.cut(&[self.goal], detail, budget);
        let prover: Box<dyn Prover> = match self.engine {
            Engine::Bmc => Box::new(Bmc::new(&mut cone, settings, settings.start_depth..=settings.max_depth)),
            Engine::Induction | Engine::Auto => Box::new(Induction::new(&mut cone, settings)),
            Engine::Interpolation => Box::new(Interpolation::new(&mut cone, settings)),
            Engine::Sequences | Engine::Dual => {
                Box::new(Sequences::new(&mut cone, settings, self.engine == Engine::Dual))
            }
            Engine::Ic3 | Engine::FlatIc3 => Box::new(Ic3::new(&mut cone, settings)),
        };
        Box::new(Work { cone, prover })
    }

    pub(super) fn advance(&mut self, session: &Session<'_>, budget: &mut Budget) -> Result<Status, Fault> {
        let (goal, settings, engine) = (self.goal, session.settings, self.engine.name());
        if !session.is_open(goal) {
            return Ok(Status::Done);
        }
        if std::mem::replace(&mut self.edition, session.edition()) != self.edition {
            self.resize(session, 0);
        }
        let worth = WORTH_PER_TERM * (self.size(settings) * (1 + self.edition)) as u64;
        let work = self.work.take().unwrap_or_else(|| self.start(session, budget));
        let Work { cone, prover } = &mut **self.work.insert(work);

        let target = session.goals[goal].target;
        let mut notify = |terms: &Terms, notice| match notice {
            Notice::Depth(depth) => session.observer().progress(target, engine, depth),
            Notice::Interpolant { depth, cut, formula } => {
                session.observer().interpolant(Interpolant { target, depth, cut, terms, formula })
            }
        };
        let before = budget.spent();
        let outcome = prover.advance(&mut Context { cone, settings, budget, notify: &mut notify });
        self.spent += budget.spent() - before;
        let is_too_large = engines::bytes(cone, &**prover) > settings.engine_bytes();
        match outcome {
            Ok(Conclusion::Proved { formula, k }) => session.prove(goal, cone, formula, k, engine, budget),
            Err(Open::Budget) if !is_too_large && (!cone.is_abstract || self.spent < worth) => {
                return Ok(Status::Paused);
            }
            _ if cone.is_abstract => {
                self.resize(session, self.growths + 1);
                return Ok(Status::Paused);
            }
            Err(Open::Budget) => return Ok(Status::Retired(Open::Size)),
            Err(Open::Candidate(depth)) if !settings.admits(depth) => return Ok(self.keep_to_depths(session)),
            Err(open) => return Ok(Status::Retired(open)),
            Ok(Conclusion::Reached(run)) if settings.admits(run.depth) => {
                session.replay(&[run], &[goal], engine, budget)?;
                // The replay may have been cut short, or have met a number that is too large to work out.
                let is_late = budget.overdraw(u64::MAX, Budget::is_exhausted);
                return Ok(Status::Retired(if is_late { Open::Budget } else { Open::Incomplete }));
            }
            Ok(Conclusion::Reached(_)) => return Ok(self.keep_to_depths(session)),
        }
        Ok(Status::Done)
    }

    /// There will be no proof, but a trace of a depth that was asked for may still exist.
    fn keep_to_depths(&mut self, session: &Session<'_>) -> Status {
        self.forget(session);
        self.engine = Engine::Bmc;
        Status::Paused
    }
}
