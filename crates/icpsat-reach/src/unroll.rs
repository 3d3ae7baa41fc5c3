//! Unrolling by substitution.
//!
//! A latch's value at a step is a rewritten term over the first state and the inputs so far, so constants
//! fold through the steps and no equation ties one step to the next.

use icpsat_solver::Budget;
use icpsat_term::{Model, Term, TermMap, Terms};

use crate::cone::{Cone, TICKS_PER_TERM};
use crate::machine::Machine;
use crate::replay::Run;

pub(crate) struct Unrolling {
    /// The latches' values in the first state.
    first: Vec<Term>,
    /// The latches' values in the last state, and whatever has been built on them.
    last: TermMap<Term>,
    /// The inputs of each step.
    inputs: Vec<Vec<Term>>,
}

impl Unrolling {
    /// No step yet, from a state with these values for the latches.
    pub(crate) fn from_state(machine: &Machine, first: Vec<Term>) -> Self {
        let last = machine.latches.iter().map(|latch| latch.current).zip(first.iter().copied()).collect();
        Self { first, last, inputs: Vec::new() }
    }

    /// From any state.
    pub(crate) fn from_anywhere(machine: &Machine) -> Self {
        Self::from_state(machine, machine.latches.iter().map(|latch| latch.current).collect())
    }

    /// From the latches' initial values. The caller asserts [`Machine::init`].
    pub(crate) fn from_initial_values(machine: &Machine) -> Self {
        Self::from_state(
            machine,
            machine.latches.iter().map(|latch| latch.initial.unwrap_or(latch.current)).collect(),
        )
    }

    /// The number of steps.
    pub(crate) fn depth(&self) -> usize {
        self.inputs.len()
    }

    /// The conjunction of formulas over latches, in the last state.
    pub(crate) fn at_end(&mut self, terms: &mut Terms, formulas: &[Term]) -> Term {
        let images: Vec<Term> =
            formulas.iter().map(|&formula| terms.simplify(formula, &mut self.last)).collect();
        terms.all(&images)
    }

    /// Adds a step, and returns what it requires.
    pub(crate) fn step(&mut self, terms: &mut Terms, machine: &Machine, budget: &mut Budget) -> Step {
        let inputs: Vec<Term> = machine.inputs.iter().map(|&input| fresh_copy(terms, input)).collect();
        self.last.extend(machine.inputs.iter().copied().zip(inputs.iter().copied()));
        self.inputs.push(inputs);
        let input_rules = self.at_end(terms, &machine.input_rules);
        let guards = self.at_end(terms, &machine.guards);
        let state: Vec<Term> =
            machine.latches.iter().map(|latch| terms.simplify(latch.next, &mut self.last)).collect();
        budget.spend(TICKS_PER_TERM * (1 + self.last.len()) as u64);
        self.last.clear();
        self.last.extend(machine.latches.iter().map(|latch| latch.current).zip(state.iter().copied()));
        Step { input_rules, guards, state }
    }

    /// The run that a model describes, up to a depth.
    pub(crate) fn run(&self, cone: &Cone, model: &Model, depth: usize) -> Run {
        let first = cone.machine.latches.iter().map(|latch| latch.current).zip(&self.first);
        let mut run = Run { depth, changes: Vec::new(), functions: model.functions.clone() };
        run.changes.extend(
            first.map(|(latch, &value)| (0, cone.originals[&latch], model.value(&cone.terms, value))),
        );
        self.append_inputs(cone, model, 0, &mut run);
        run
    }

    /// Adds this unrolling's inputs to a run, as those from step `offset` on.
    pub(crate) fn append_inputs(&self, cone: &Cone, model: &Model, offset: usize, run: &mut Run) {
        for (step, copies) in (offset..run.depth).zip(&self.inputs) {
            for (input, &copy) in cone.machine.inputs.iter().zip(copies) {
                run.changes.push((step, cone.originals[input], model.value(&cone.terms, copy)));
            }
        }
    }
}

/// One step of an unrolling.
pub(crate) struct Step {
    pub(crate) input_rules: Term,
    pub(crate) guards: Term,
    /// The latches' values after it.
    pub(crate) state: Vec<Term>,
}

/// A new variable like this one.
pub(crate) fn fresh_copy(terms: &mut Terms, variable: Term) -> Term {
    terms.variable("", terms.sort(variable))
}
