//! Unrolling. A loop is unrolled while its condition is known, or until the solver refutes another round.
//!
//! One that passes a limit first becomes a location. The limits are in deterministic steps.

use icpsat_solver::{Answer, Budget, Options, Statistics, solve};

use super::paths::PathId;
use super::{Executor, Stop};
use crate::graph::Fate;
use crate::ir::BlockId;

/// The instructions that one run through a loop may take, and the terms that it may make.
const MAX_WORK: usize = 2_000_000;
const MAX_SIZE: usize = 20_000;
/// The rounds of a loop that some runs may leave and others not.
const MAX_OPEN_ROUNDS: usize = 64;
/// Up to so many, the solver is asked after each round; later, after twice as many as before.
const CHECKED_ROUNDS: usize = 8;
const TICKS_PER_CHECK: u64 = 3_000_000;

/// An attempt to unroll a loop: the counters at its start, and how it has gone.
pub(super) struct Trial {
    work: usize,
    size: usize,
    inputs: usize,
    open_rounds: usize,
    /// Whether some runs have left the loop in this round and others have not.
    has_forked: bool,
}

impl Executor<'_> {
    pub(super) fn start_trial(&mut self, head: BlockId) {
        let Self { work, size, .. } = *self;
        self.trials.insert(
            head,
            Trial { work, size, inputs: self.result.inputs.len(), open_rounds: 0, has_forked: false },
        );
    }

    /// Notes that both successors of a block are possible. A failing assertion is no way out of a loop.
    pub(super) fn note_fork(&mut self, block: BlockId, successors: [BlockId; 2]) {
        let graph = self.context.graph;
        self.trials.retain(|&head, _| graph.is_in_loop(block, head));
        for (&head, trial) in &mut self.trials {
            trial.has_forked |= successors
                .iter()
                .any(|&next| !graph.is_in_loop(next, head) && graph.fates[next] != Fate::Fails);
        }
    }

    /// Whether the runs of a path, which are back at the head of a loop, may exist.
    pub(super) fn goes_round(&mut self, head: BlockId, path: PathId) -> Result<bool, Stop> {
        let Some(trial) = self.trials.get_mut(&head) else {
            // The loop was entered in its middle.
            self.start_trial(head);
            return Ok(true);
        };
        let is_open = std::mem::take(&mut trial.has_forked);
        trial.open_rounds += usize::from(is_open);
        let rounds = trial.open_rounds;
        if is_open && (rounds <= CHECKED_ROUNDS || rounds.is_power_of_two()) {
            let mut formulas = vec![self.paths.formula(path)];
            formulas.extend(self.result.inputs.iter().map(|input| input.rule));
            let mut budget = Budget::default().with_ticks(TICKS_PER_CHECK);
            match solve(self.terms, &formulas, &Options::default(), &mut budget, &mut Statistics::default()) {
                Answer::Unsat => return Ok(false),
                Answer::Sat(_) => {}
                Answer::Unknown(_) => return Err(Stop::Loop(head)),
            }
        }
        let is_reactive = rounds >= 2 && self.result.inputs.len() > trial.inputs;
        let is_too_long = self.work - trial.work > MAX_WORK || self.size - trial.size > MAX_SIZE;
        if is_reactive || is_too_long || rounds >= MAX_OPEN_ROUNDS { Err(Stop::Loop(head)) } else { Ok(true) }
    }
}
