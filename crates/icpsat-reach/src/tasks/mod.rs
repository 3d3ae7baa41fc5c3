//! The units of work that the scheduler hands to its threads, a slice of ticks at a time.

mod goal;
mod invariants;

use icpsat_solver::Budget;

pub(crate) use self::goal::GoalTask;
use self::invariants::Analysis;
use crate::session::{GoalId, Session};
use crate::simulate::Simulation;
use crate::{Fault, Open};

/// The effort for each open goal, where one engine has 1. Every other task gains by the first ranges, and most
/// goals that are left after them fall to the simulation.
const FIRST_RANGES: u64 = 12;
const ADVANCING_SIMULATION: u64 = 6;
const LATER_INVARIANTS: u64 = 2;

pub(crate) enum Task {
    Simulation(Simulation),
    Invariants(Option<Box<Analysis>>),
    Goal(GoalTask),
}

/// What becomes of a task after a slice.
pub(crate) enum Status {
    Paused,
    /// It has nothing to do until other tasks have found more.
    Idle,
    Done,
    /// It gives up.
    Retired(Open),
}

impl Task {
    pub(crate) fn advance(&mut self, session: &Session<'_>, budget: &mut Budget) -> Result<Status, Fault> {
        match self {
            Self::Simulation(simulation) => simulation.advance(session, budget),
            Self::Invariants(state) => Ok(state
                .get_or_insert_with(|| Box::new(Analysis::new(session, budget)))
                .advance(session, budget)),
            Self::Goal(task) => task.advance(session, budget),
        }
    }

    /// The goal that it works on, unless it serves all.
    pub(crate) fn goal(&self) -> Option<GoalId> {
        if let Self::Goal(task) = self { Some(task.goal) } else { None }
    }

    /// The name under which it reports.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Simulation(_) => crate::simulate::NAME,
            Self::Invariants(_) => invariants::NAME,
            Self::Goal(task) => task.engine.name(),
        }
    }

    /// How many times as much effort it gets as one engine gets for one goal.
    pub(crate) fn weight(&self, session: &Session<'_>) -> u64 {
        let goals = session.open_count().max(1) as u64;
        match self {
            Self::Simulation(simulation) if simulation.is_advancing() => ADVANCING_SIMULATION * goals,
            Self::Simulation(_) => goals,
            Self::Invariants(analysis) if analysis.as_ref().is_none_or(|it| it.is_urgent()) => {
                FIRST_RANGES * goals
            }
            Self::Invariants(_) => LATER_INVARIANTS * goals,
            Self::Goal(_) => 1,
        }
    }

    /// The memory that [`Self::forget`] would free, roughly.
    pub(crate) fn bytes(&self) -> usize {
        if let Self::Goal(task) = self { task.bytes() } else { 0 }
    }

    /// Drops an engine's state. If the task is run again, it starts over.
    pub(crate) fn forget(&mut self, session: &Session<'_>) {
        if let Self::Goal(task) = self {
            task.forget(session);
        }
    }
}
