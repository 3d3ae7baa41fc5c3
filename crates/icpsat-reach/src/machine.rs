//! Systems in functional form.
//!
//! A latch has a next value that is a function of latches and inputs; where the system leaves a choice,
//! an input makes it. Only latches occur in initial conditions and targets, so the inputs of a run's last
//! state do not matter. What remains of the transition relation are conditions that a step must meet.
//! A machine has the same runs as its system.

use icpsat_num::Op;
use icpsat_solver::{Answer, Budget, Options, Statistics, solve};
use icpsat_term::{Kind, Model, Simplified, System, Term, TermMap, TermSet, Terms};

/// A variable that keeps state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Latch {
    pub(crate) current: Term,
    /// Its next value, over latches and inputs.
    pub(crate) next: Term,
    /// The constant that it starts with, if there is just one.
    pub(crate) initial: Option<Term>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Machine {
    pub(crate) latches: Vec<Latch>,
    pub(crate) inputs: Vec<Term>,
    /// Conditions on the first state, beside the latches' initial values.
    pub(crate) init: Vec<Term>,
    /// Conditions on inputs alone, which can all be met: they never block a step.
    pub(crate) input_rules: Vec<Term>,
    /// The other conditions on a step. A state in which no input meets them is a dead end.
    pub(crate) guards: Vec<Term>,
    /// Formulas over latches that hold in every reachable state, and together are inductive.
    pub(crate) facts: Vec<Term>,
    /// Values that meet `init` and `input_rules`, for the variables that an engine does not look at.
    pub(crate) witness: Model,
}

impl Machine {
    /// The machine of a system, or `None` if the budget runs out before its conditions are solved.
    pub(crate) fn new(terms: &mut Terms, system: &System, budget: &mut Budget) -> Option<Self> {
        let nexts: TermSet = system.variables.iter().map(|variable| variable.next).collect();
        let trans = Simplified::new(terms, &[system.trans], |variable| nexts.contains(&variable));
        let constraints = Simplified::new(terms, &[system.constraint], |_| false).assertions;
        let mut machine = Self::default();
        let stateful = machine.split_variables(terms, system, &trans, &constraints);

        let mut successors: TermMap<Term> =
            machine.latches.iter().map(|latch| (latch.current, latch.next)).collect();
        let mut conditions = trans.assertions;
        let mut input_constraints = Vec::new();
        for constraint in constraints {
            if terms.variables(&[constraint]).iter().any(|variable| stateful.contains(variable)) {
                machine.facts.push(constraint);
                conditions.push(terms.simplify(constraint, &mut successors));
            } else {
                input_constraints.push(constraint);
            }
        }
        for condition in terms.conjuncts(&[conditions, input_constraints.clone()].concat()) {
            let is_local = |term| !stateful.contains(&term) && !matches!(terms.kind(term), Kind::Call(_));
            let list = if terms.cone(&[condition]).into_iter().all(is_local) {
                &mut machine.input_rules
            } else {
                &mut machine.guards
            };
            list.push(condition);
        }
        machine.set_initial_values(terms, system.init);
        machine.find_witness(terms, &input_constraints, budget)?;
        Some(machine)
    }

    /// Sorts the system's variables into latches and inputs, and returns the former.
    fn split_variables(
        &mut self,
        terms: &Terms,
        system: &System,
        trans: &Simplified,
        constraints: &[Term],
    ) -> TermSet {
        let definitions: TermMap<Term> = trans.definitions.iter().copied().collect();
        let mut roots = vec![system.init];
        roots.extend(system.targets.iter().map(|target| target.condition));
        roots.extend(constraints.iter().filter(|&&constraint| {
            let is_input = |&term: &Term| matches!(terms.kind(term), Kind::Variable(_) | Kind::Call(_));
            terms
                .cone(&[constraint])
                .into_iter()
                .filter(is_input)
                .ne(terms.variables(&[constraint]).into_iter().take(1))
        }));
        let observed = TermSet::from_iter(terms.variables(&roots));
        let in_trans = TermSet::from_iter(terms.variables(&[system.trans]));

        for variable in &system.variables {
            let (current, definition) = (variable.current, definitions.get(&variable.next).copied());
            if observed.contains(&current) || in_trans.contains(&variable.next) {
                self.latches.push(Latch {
                    current,
                    next: definition.unwrap_or(variable.next),
                    initial: None,
                });
                self.inputs.extend(definition.is_none().then_some(variable.next));
            } else {
                self.inputs.push(current);
            }
        }
        self.latches.iter().map(|latch| latch.current).collect()
    }

    fn set_initial_values(&mut self, terms: &mut Terms, init: Term) {
        let init = Simplified::new(terms, &[&[init], &self.facts[..]].concat(), |_| true);
        let definitions: TermMap<Term> = init.definitions.into_iter().collect();
        self.init = init.assertions;
        for latch in &mut self.latches {
            match definitions.get(&latch.current) {
                Some(&value) if terms.value(value).is_some() => latch.initial = Some(value),
                Some(&value) => self.init.push(terms.rewrite(Op::Eq, &[latch.current, value])),
                None => {}
            }
        }
    }

    /// Solves the conditions on single states. Those without a solution are restated as `false`.
    fn find_witness(
        &mut self,
        terms: &mut Terms,
        input_constraints: &[Term],
        budget: &mut Budget,
    ) -> Option<()> {
        let mut extend_witness = |formulas: &[Term]| match solve(
            terms,
            formulas,
            &Options::default(),
            budget,
            &mut Statistics::default(),
        ) {
            Answer::Sat(model) => {
                self.witness.variables.extend(model.variables);
                Some(true)
            }
            Answer::Unsat => Some(false),
            Answer::Unknown(_) => None,
        };
        let has_step = extend_witness(&self.input_rules)?;
        let has_state = (has_step || extend_witness(input_constraints)?) && extend_witness(&self.init)?;
        if !has_step {
            (self.input_rules, self.guards) = (Vec::new(), vec![Term::FALSE]);
        }
        if !has_state {
            self.init = vec![Term::FALSE];
        }
        Some(())
    }

    /// The condition on the first state, initial values included.
    pub(crate) fn initial_states(&self, terms: &mut Terms) -> Vec<Term> {
        let values = self
            .latches
            .iter()
            .filter_map(|latch| Some(terms.rewrite(Op::Eq, &[latch.current, latch.initial?])));
        values.chain(self.init.iter().copied()).collect()
    }

    /// The latches' variables, and then the inputs.
    pub(crate) fn variables(&self) -> Vec<Term> {
        self.latches.iter().map(|latch| latch.current).chain(self.inputs.iter().copied()).collect()
    }
}
