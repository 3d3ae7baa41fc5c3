//! From one state to a cube of states that do the same, and back.

use icpsat_num::{Interval, Op, Scale, Signedness, Value};
use icpsat_solver::{Answer, Bound, Unknown};
use icpsat_term::{Model, Term};

use super::frames::{Cube, Frames, formulas, needed};
use super::locations::split;
use super::projection::project;
use crate::Open;
use crate::cone::Cone;
use crate::engines::Context;

/// The effort for a question that only evaluates a step, and cannot be paused.
const TICKS_TO_LIFT: u64 = 1_000_000_000;
/// The cost of evaluating a term and of projecting it.
const TICKS_TO_PROJECT: u64 = 400;

impl Frames {
    /// A cube around the state of a model, all of whose states step into another cube, or else are in the target:
    /// under the model's inputs, or with numbers under some inputs.
    pub(super) fn lift(
        &mut self,
        context: &mut Context<'_>,
        model: &Model,
        into: Option<&Cube>,
    ) -> Result<Cube, Open> {
        let Cone { terms, machine, .. } = context.cone;
        let at =
            self.locations.iter().position(|location| location.has(model)).expect("a state has a location");
        let (goal, edge) = match into.map(|cube| split(&self.locations, cube)) {
            Some((place, bounds)) => (self.next_in(terms, &bounds), self.locations[at].edge(place)),
            None => (vec![self.locations[at].target], None),
        };
        let location = &mut self.locations[at];
        if terms.has_numbers() {
            let mut formulas = goal.clone();
            if let Some(edge) = edge {
                let wanted = terms.variables(&goal);
                let latches = machine
                    .latches
                    .iter()
                    .filter(|latch| wanted.binary_search(&self.primed[&latch.current]).is_ok());
                formulas.extend(
                    latches.map(|latch| terms.apply(Op::Eq, &[self.primed[&latch.current], latch.next])),
                );
                formulas.extend(machine.input_rules.iter().chain([&edge]));
            }
            context.budget.spend(TICKS_TO_PROJECT * terms.cone(&formulas).len() as u64);
            return project(terms, &formulas, model, |variable| self.primed.contains_key(&variable))
                .ok_or(Open::Incomplete);
        }
        let mut point = |variable: Term| {
            let (scale, _) =
                location.lifter.range(terms, variable, Signedness::Unsigned).ok_or(Open::Incomplete)?;
            Ok(point(variable, scale, &model.value(terms, variable)))
        };
        let inputs =
            machine.inputs.iter().map(|&input| point(input)).collect::<Result<Vec<Cube>, Open>>()?.concat();
        let state = machine
            .latches
            .iter()
            .filter(|latch| self.primed.contains_key(&latch.current))
            .map(|latch| point(latch.current))
            .collect::<Result<Vec<Cube>, Open>>()?
            .concat();
        let meets = terms.all(&[goal, vec![edge.unwrap_or(Term::TRUE)]].concat());
        let (inputs, bounds) = (formulas(terms, inputs.into_iter()), formulas(terms, state.iter().copied()));
        let assumptions = [&inputs[..], &bounds, &[terms.not(meets)]].concat();
        let Context { cone, budget, .. } = context;
        match budget
            .overdraw(TICKS_TO_LIFT, |budget| location.lifter.check(&mut cone.terms, &assumptions, budget))
        {
            Answer::Unsat => Ok(needed(&mut location.lifter, &state, &bounds, Some)
                .into_iter()
                .flatten()
                .chain(location.bound())
                .collect()),
            Answer::Unknown(Unknown::Budget) => Err(Open::Budget),
            // The step depends on an uninterpreted function.
            Answer::Sat(_) | Answer::Unknown(_) => Err(Open::Incomplete),
        }
    }

    /// With numbers, a model of one step from a state into a cube, and the state after it.
    pub(super) fn advance(
        &mut self,
        context: &mut Context<'_>,
        state: &Model,
        cube: &Cube,
    ) -> Result<[Model; 2], Open> {
        let Cone { terms, machine, .. } = context.cone;
        let mut assumptions = [self.next_in(terms, cube), vec![self.locations[0].takes_step]].concat();
        for latch in &machine.latches {
            let value =
                Some(state.value(terms, latch.current)).filter(Value::is_plain).ok_or(Open::Incomplete)?;
            let sides = [latch.current, terms.constant(value)];
            assumptions.push(terms.rewrite(Op::Eq, &sides));
        }
        let step = context
            .overdraw(TICKS_TO_LIFT, |context| context.check(&mut self.locations[0].lifter, &assumptions))?
            .ok_or(Open::Incomplete)?;
        let variables = self
            .primed
            .iter()
            .map(|(&latch, &next)| (latch, step.value(&context.cone.terms, next)))
            .collect();
        Ok([step, Model { variables, ..Model::default() }])
    }
}

fn point(term: Term, scale: Scale, value: &Value) -> Cube {
    Bound::around(term, scale, Interval::point(scale.rank(value))).collect()
}
