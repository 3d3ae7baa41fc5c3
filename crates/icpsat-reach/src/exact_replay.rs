//! Replay for systems with integers or reals, by the reference evaluation.
//!
//! Lanes have no room for a comparison that cannot be worked out, and such a comparison must never count as true.

use icpsat_num::{Op, Value};
use icpsat_term::{Model, System, Term, Terms, Trace};

use crate::machine::{Latch, Machine};
use crate::replay::{Hit, Run};

pub(crate) struct ExactReplayer {
    pub(crate) terms: Terms,
    pub(crate) system: System,
    pub(crate) machine: Machine,
    pub(crate) targets: Vec<Term>,
}

impl ExactReplayer {
    /// The states of a run, for as long as they are asked for.
    fn states(&self, run: &Run) -> impl Iterator<Item = Vec<Value>> {
        let Self { terms, system, machine, .. } = self;
        let mut model = Model { functions: run.functions.clone(), ..machine.witness.clone() };
        let mut changes = run.changes.iter().peekable();
        (0..=run.depth).map(move |step| {
            let source =
                |latch: &Latch| if step == 0 { latch.initial.unwrap_or(latch.current) } else { latch.next };
            let values = model.values(terms, &Vec::from_iter(machine.latches.iter().map(source)));
            model
                .variables
                .extend(machine.latches.iter().map(|latch| (latch.current, values[&source(latch)].clone())));
            while let Some((_, variable, value)) = changes.next_if(|change| change.0 == step) {
                model.variables.insert(*variable, value.clone());
            }
            system.variables.iter().map(|variable| model.value(terms, variable.current)).collect()
        })
    }

    pub(crate) fn trace(&self, run: &Run, depth: usize) -> Trace {
        Trace { states: self.states(run).take(depth + 1).collect(), functions: run.functions.clone() }
    }

    /// For each `wanted` target its first hit at `least_depth` or beyond, unless there is none and some formula
    /// could not be worked out.
    pub(crate) fn replay(
        &self,
        runs: &[Run],
        mut wanted: Vec<usize>,
        least_depth: usize,
    ) -> Option<Vec<Hit>> {
        let (Self { terms, system, .. }, mut hits, mut is_in_doubt) = (self, Vec::new(), false);
        for (index, run) in runs.iter().enumerate() {
            let mut model = Model { functions: run.functions.clone(), ..Model::default() };
            for (depth, state) in self.states(run).enumerate() {
                model.variables.extend(system.variables.iter().map(|it| it.next).zip(state.iter().cloned()));
                let step = (depth > 0).then(|| model.value(terms, system.trans));
                model.variables.extend(system.variables.iter().map(|it| it.current).zip(state));
                let arrival = step.unwrap_or_else(|| model.value(terms, system.init));
                let is_valid = Op::And.apply(&[&arrival, &model.value(terms, system.constraint)]);
                is_in_doubt |= !is_valid.is_plain();
                if !is_valid.is_true() {
                    break;
                }
                let values =
                    model.values(terms, &Vec::from_iter(wanted.iter().map(|&target| self.targets[target])));
                is_in_doubt |= wanted.iter().any(|&target| !values[&self.targets[target]].is_plain());
                let reached = wanted.extract_if(.., |&mut target| {
                    depth >= least_depth && values[&self.targets[target]].is_true()
                });
                hits.extend(reached.map(|target| Hit { target, run: index, depth }));
            }
        }
        Some(hits).filter(|hits| !(is_in_doubt && hits.is_empty()))
    }
}
