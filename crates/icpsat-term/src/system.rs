//! Transition systems as their input states them, and their traces.

use icpsat_num::{Signedness, Value};

use crate::{Function, Functions, Term, Terms};

/// A variable of a system, at one step and at the next. Inputs are variables too.
#[derive(Clone, Copy, Debug)]
pub struct StateVariable {
    /// The variable, which carries the name that users know.
    pub current: Term,
    /// Its value one step later; another variable.
    pub next: Term,
    /// How the input reads it, if it is a vector.
    pub signedness: Signedness,
}

/// A set of states to be reached or proved unreachable.
#[derive(Clone, Debug)]
pub struct Target {
    /// The name, unique in its system.
    pub name: String,
    /// A formula over the current variables.
    pub condition: Term,
}

/// A transition system. Its formulas mention no variables but those listed.
///
/// A target is reached at depth `k` if there are states `0..=k` that all satisfy `constraint`, the first
/// `init`, each neighbouring pair `trans`, and the last the target's condition.
#[derive(Clone, Debug)]
pub struct System {
    /// All variables, in the order of the input.
    pub variables: Vec<StateVariable>,
    /// What holds in every state, such as declared ranges; over the current variables.
    pub constraint: Term,
    /// The initial states; over the current variables.
    pub init: Term,
    /// The steps; over current and next variables. It need be neither functional nor total.
    pub trans: Term,
    /// The questions.
    pub targets: Vec<Target>,
}

impl System {
    /// The uninterpreted functions that its formulas call, oldest first.
    pub fn functions(&self, terms: &Terms) -> Vec<Function> {
        let mut roots = vec![self.constraint, self.init, self.trans];
        roots.extend(self.targets.iter().map(|target| target.condition));
        terms.functions(&roots)
    }
}

/// A run of a system.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// For each step from 0, a value for each of [`System::variables`].
    pub states: Vec<Vec<Value>>,
    /// The uninterpreted functions, which are the same at every step.
    pub functions: Functions,
}
