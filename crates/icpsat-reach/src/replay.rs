//! Replay: every trace is checked against the system as it was given, before it is reported.
//!
//! The machine only proposes the values of each state. Whether they form a run, and which targets they
//! reach, is decided by evaluating the system's own formulas, none of which has been rewritten.

use icpsat_num::Value;
use icpsat_term::lanes::{Evaluator, LANES, word};
use icpsat_term::{Functions, System, Term, TermMap, Terms, Trace};

use crate::machine::Machine;

/// A run of the whole machine, told by its choices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    /// The number of steps.
    pub(crate) depth: usize,
    /// By step, the values that variables get: latches at step 0, and inputs, which keep them until they
    /// get another. All others have their initial value, or that of the witness.
    pub(crate) changes: Vec<(usize, Term, Value)>,
    pub(crate) functions: Functions,
}

/// The outputs of [`Replayer::state_check`] before the targets.
const INIT: usize = 0;
const CONSTRAINT: usize = 1;
const TARGETS: usize = 2;

pub(crate) struct Replayer {
    /// From the latches and inputs to the next latches.
    machine: Evaluator,
    latch_count: usize,
    /// The position of each latch and input in `machine`, and its value unless a run sets one.
    positions: TermMap<usize>,
    defaults: Vec<Value>,
    /// The position in `machine` of each variable of the system.
    sources: Vec<usize>,
    /// From a state to the initial condition, the constraint and the targets.
    state_check: Evaluator,
    /// From two states to the transition relation.
    step_check: Evaluator,
}

/// A target that a run reaches.
pub(crate) struct Hit {
    /// The position of the target among those of the replayer.
    pub(crate) target: usize,
    /// The position of the run.
    pub(crate) run: usize,
    pub(crate) depth: usize,
}

impl Replayer {
    pub(crate) fn new(terms: &Terms, system: &System, machine: &Machine, targets: &[Term]) -> Self {
        let variables = machine.variables();
        let positions: TermMap<usize> = variables.iter().copied().zip(0..).collect();
        let starts = machine
            .latches
            .iter()
            .map(|latch| latch.initial.unwrap_or(latch.current))
            .chain(machine.inputs.iter().copied());
        let starts: Vec<Term> = starts.collect();
        let values = machine.witness.values(terms, &starts);
        let nexts: Vec<Term> = machine.latches.iter().map(|latch| latch.next).collect();
        let (currents, primed): (Vec<Term>, Vec<Term>) =
            system.variables.iter().map(|variable| (variable.current, variable.next)).unzip();
        Self {
            machine: Evaluator::new(terms, &variables, &nexts),
            latch_count: nexts.len(),
            defaults: starts.iter().map(|start| values[start].clone()).collect(),
            sources: currents.iter().map(|current| positions[current]).collect(),
            positions,
            state_check: Evaluator::new(
                terms,
                &currents,
                &[&[system.init, system.constraint], targets].concat(),
            ),
            step_check: Evaluator::new(terms, &[currents, primed].concat(), &[system.trans]),
        }
    }

    /// The cost of replaying one step.
    pub(crate) fn ticks(&self) -> u64 {
        self.machine.ticks()
            + self.state_check.ticks()
            + self.step_check.ticks()
            + 30 * self.sources.len() as u64
    }

    /// Replays up to [`LANES`] runs with the functions of the first, and returns for each `wanted` target
    /// its first hit at `least_depth` or beyond. The states of each run are added to `traces`, if given.
    pub(crate) fn replay(
        &mut self,
        runs: &[Run],
        mut wanted: Vec<usize>,
        least_depth: usize,
        mut traces: Option<&mut [Trace]>,
    ) -> Vec<Hit> {
        let functions = &runs[0].functions;
        self.defaults.iter().enumerate().for_each(|(position, value)| self.machine.fill(position, value));
        let mut changes: Vec<_> = runs.iter().map(|run| run.changes.iter().peekable()).collect();
        let mut alive: Vec<usize> = (0..runs.len().min(LANES)).collect();
        let mut hits = Vec::new();
        for depth in 0.. {
            for &lane in &alive {
                while let Some((_, variable, value)) = changes[lane].next_if(|change| change.0 == depth) {
                    self.machine.set(self.positions[variable], lane, value);
                }
            }
            self.check_state(depth, functions, &mut alive);
            if let Some(traces) = &mut traces {
                for &lane in &alive {
                    traces[lane].states.push(
                        (0..self.sources.len())
                            .map(|index| self.state_check.input_value(index, lane))
                            .collect(),
                    );
                }
            }
            if depth >= least_depth {
                wanted.retain(|&target| {
                    let row = self.state_check.output(TARGETS + target);
                    let hit = alive.iter().find(|&&lane| row[lane] == word::TRUE);
                    hits.extend(hit.map(|&run| Hit { target, run, depth }));
                    hit.is_none()
                });
            }
            alive.retain(|&lane| depth < runs[lane].depth);
            if alive.is_empty() || wanted.is_empty() {
                break;
            }
            self.machine.run(functions);
            (0..self.latch_count).for_each(|latch| self.machine.feed(latch, latch));
        }
        hits
    }

    /// Ends the lanes in which the machine's state is not one that the system can be in now.
    fn check_state(&mut self, depth: usize, functions: &Functions, alive: &mut Vec<usize>) {
        for (index, &source) in self.sources.iter().enumerate() {
            self.step_check.copy_input(index, &self.state_check, index);
            self.step_check.copy_input(self.sources.len() + index, &self.machine, source);
            self.state_check.copy_input(index, &self.machine, source);
        }
        self.state_check.run(functions);
        let entry = if depth == 0 {
            self.state_check.output(INIT)
        } else {
            self.step_check.run(functions);
            self.step_check.output(0)
        };
        alive.retain(|&lane| entry[lane] & self.state_check.output(CONSTRAINT)[lane] == word::TRUE);
    }
}
