//! The search for tests by simulation, one run a lane.
//!
//! Each condition that the open goals depend on, and that no run has met yet, is an objective with a
//! distance. The closest state for each objective is kept, and so is the first state that met each rare
//! condition. Lanes go on trips from those states, with some inputs changed by chance, by a push or by the solver, and
//! all others held. A trip that is still getting closer at its end goes on for twice as long, so a counter
//! costs a few decisions however far it must count. Nothing here is trusted: every run is replayed.

mod coast;
mod distance;
mod guide;
mod history;
mod notes;
mod objective;
mod plant;
mod program;
mod push;
mod query;
mod simulator;
mod sources;
mod steering;
mod trips;
mod wishes;

use icpsat_solver::Budget;

use self::simulator::Simulator;
use crate::Fault;
use crate::cutter::Detail;
use crate::session::{GoalId, Session, lock};
use crate::tasks::Status;

pub(crate) const NAME: &str = "simulation";

/// The most values in a trace that is kept, which is about a gigabyte.
const MAX_TRACE_VALUES: usize = 32 << 20;
/// The deepest run. A replay cannot be paused.
const MAX_DEPTH: usize = 1 << 26;

/// The simulation for a share of the goals.
pub(crate) struct Simulation {
    /// The first takes all open goals, and provides the samples. Another takes every `count`th from `index` on.
    index: usize,
    count: usize,
    running: Option<Box<Running>>,
}

struct Running {
    simulator: Simulator,
    /// The goal of each root of the simulator's cone.
    goals: Vec<GoalId>,
    /// The [`Session::edition`] of that cone's ranges.
    edition: usize,
}

impl Simulation {
    /// As many simulations as keep half of the threads busy.
    pub(crate) fn for_threads(threads: usize) -> impl Iterator<Item = Self> {
        let count = threads.div_ceil(2);
        (0..count).map(move |index| Self { index, count, running: None })
    }

    /// Whether it has come closer to its goals of late.
    pub(crate) fn is_advancing(&self) -> bool {
        self.running.as_ref().is_none_or(|running| running.simulator.is_advancing())
    }

    /// Simulates until the budget ends, and reports the goals that are reached.
    pub(crate) fn advance(&mut self, session: &Session<'_>, budget: &mut Budget) -> Result<Status, Fault> {
        // Numbers have no words, and their exact values grow with every step.
        if session.cutter().terms.has_numbers() {
            return Ok(Status::Done);
        }
        // The first ranges make the cone much smaller. Later ones are not worth the states that it has found.
        let is_spent = |it: &Running| it.simulator.is_spent() || it.edition == 0 && session.edition() > 0;
        let running = self.running.take().filter(|it| !is_spent(it) || it.simulator.has_finds());
        let running = running.unwrap_or_else(|| self.start(session, budget));
        let Running { simulator, goals, edition } = &mut **self.running.insert(running);
        if *edition > 0 && std::mem::replace(edition, session.edition()) != *edition {
            simulator.take_ranges(&session.cutter().ranges);
        }
        loop {
            simulator.retain_roots(|root| session.is_open(goals[root]));
            let Some((reached, runs)) = simulator.advance(budget) else { break };
            let reached = Vec::from_iter(reached.into_iter().map(|root| goals[root]));
            session.replay(&runs, &reached, NAME, budget)?;
        }
        // A simulator that has just started over knows less than the last.
        if let Some(states) = (self.index == 0).then(|| simulator.states()) {
            let mut shared = lock(&session.states);
            if 2 * states.snapshots.len() > shared.snapshots.len() {
                *shared = states;
            }
        }
        Ok(Status::Paused)
    }

    fn start(&self, session: &Session<'_>, budget: &mut Budget) -> Box<Running> {
        let (open, edition, settings) =
            (Vec::from_iter(session.open_goals()), session.edition(), session.settings);
        // With fewer goals than simulations, several take the same, each with its own seed.
        let stride = if self.index == 0 { 1 } else { self.count };
        let goals = Vec::from_iter(open.iter().skip(self.index % open.len().max(1)).step_by(stride).copied());
        let cone = session.cut(&goals, Detail::Folded, budget);
        let affordable = match settings.keep_traces {
            true => MAX_TRACE_VALUES / session.system.variables.len().max(1),
            false => MAX_DEPTH,
        };
        let depths = settings.start_depth..=settings.max_depth.min(affordable);
        let seed = settings.seed.wrapping_add(budget.spent()).wrapping_add(self.index as u64);
        let mut simulator = Simulator::new(cone, depths, seed, settings.engine_bytes(), budget);
        simulator.take_ranges(&session.cutter().ranges);
        Box::new(Running { simulator, goals, edition })
    }
}
