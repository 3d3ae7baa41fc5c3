//! The search for tests by simulation, one run a lane.
//!
//! Each condition that the open goals depend on, and that no run has met yet, is an objective with a
//! distance. The closest state for each objective is kept, and so is the first state that met each rare
//! condition. Lanes go on trips from those states, with some inputs changed by chance or by the solver and
//! all others held. A trip that is still getting closer at its end goes on for twice as long, so a counter
//! costs a few decisions however far it must count. Nothing here is trusted: every run is replayed.

mod distance;
mod guide;
mod history;
mod objective;
mod plant;
mod program;
mod query;
mod simulator;
mod sources;
mod steering;
mod trips;
mod wishes;

use icpsat_solver::Budget;

use self::simulator::Simulator;
use crate::Fault;
use crate::session::{GoalId, Session};
use crate::tasks::{Status, open_cone};

/// The most values in a trace that is kept, which is about a gigabyte.
const MAX_TRACE_VALUES: usize = 32 << 20;
/// The deepest run. A replay cannot be paused.
const MAX_DEPTH: usize = 1 << 26;

pub(crate) struct Simulation {
    simulator: Simulator,
    /// The goal of each root of the simulator's cone.
    goals: Vec<GoalId>,
}

/// Simulates until the budget ends, and reports the goals that are reached.
pub(crate) fn simulate(
    state: &mut Option<Box<Simulation>>,
    session: &Session<'_>,
    budget: &mut Budget,
) -> Result<Status, Fault> {
    // Numbers have no words, and their exact values grow with every step.
    if session.cutter().terms.has_numbers() {
        return Ok(Status::Done);
    }
    state.take_if(|simulation| simulation.simulator.is_full());
    let Simulation { simulator, goals } = &mut **state.get_or_insert_with(|| {
        let (goals, cone) = open_cone(session, budget);
        let settings = session.settings;
        let affordable = match settings.keep_traces {
            true => MAX_TRACE_VALUES / session.system.variables.len().max(1),
            false => MAX_DEPTH,
        };
        let depths = settings.start_depth..=settings.max_depth.min(affordable);
        let seed = settings.seed.wrapping_add(budget.spent());
        Box::new(Simulation {
            simulator: Simulator::new(cone, depths, seed, settings.engine_bytes(), budget),
            goals,
        })
    });
    loop {
        simulator.retain_roots(|root| session.is_open(goals[root]));
        let Some((reached, runs)) = simulator.advance(budget) else { return Ok(Status::Paused) };
        let reached = Vec::from_iter(reached.into_iter().map(|root| goals[root]));
        session.replay(&runs, &reached, "simulation", budget)?;
    }
}
