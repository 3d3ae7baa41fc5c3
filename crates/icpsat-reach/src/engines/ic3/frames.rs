//! The frames of IC3, and the questions that it asks about them.
//!
//! Frame 0 is the initial states. Each later one is the states outside the cubes that are blocked at its
//! level or above; it has all states that so many steps reach. One solver holds one step and all frames,
//! each behind a switch that also turns on the later ones.

use hashbrown::HashMap;
use icpsat_num::{Interval, Op, Rank, Scale, Signedness, Sort, Value};
use icpsat_solver::{Answer, Bound, Solver, Statistics, Unknown};
use icpsat_term::{Model, Term, TermMap, Terms};

use super::projection::project;
use crate::cone::Cone;
use crate::engines::Context;
use crate::unroll::fresh_copy;
use crate::{Open, Settings};

/// A set of states: bounds on latches, and with numbers also on terms over latches.
pub(super) type Cube = Vec<Bound>;

/// The effort for a question that only evaluates a step, and cannot be paused.
const TICKS_TO_LIFT: u64 = 1_000_000_000;

/// The cost of evaluating a term and of projecting it.
const TICKS_TO_PROJECT: u64 = 400;
/// The variables that a solver may gain in any case before it is made anew.
const LEAST_GARBAGE: u64 = 100;

pub(super) struct Frames {
    pub(super) solver: Solver,
    /// Has one step and nothing else.
    pub(super) lifter: Solver,
    /// The switch of each frame, and the cubes that are blocked up to it and no further.
    switches: Vec<Term>,
    pub(super) blocked: Vec<Vec<Cube>>,
    /// One step, apart from its guards, and the initial states.
    step: Term,
    initial: Term,
    /// The variables of the solver when it was last made anew, and the work of those before it.
    fresh_size: u64,
    pub(super) past: Statistics,
    /// That a step is possible.
    takes_step: Term,
    /// The variable for the next value of each latch, and the other way round.
    primed: TermMap<Term>,
    unprimed: TermMap<Term>,
    /// The next value of each term over latches that a cube has had.
    primed_terms: TermMap<Term>,
    initial_values: TermMap<Value>,
    /// The constants of the cone on each scale that has been asked for.
    pub(super) constants: HashMap<Scale, Vec<Rank>>,
}

/// Whether a step from a frame can enter a cube from outside.
pub(super) enum Entry {
    By(Model),
    /// No, nor can it enter this cube, which includes the other, from outside the other.
    Never(Cube),
}

impl Frames {
    pub(super) fn new(cone: &mut Cone, settings: &Settings) -> Self {
        let Cone { terms, machine, .. } = cone;
        let primed: TermMap<Term> =
            machine.latches.iter().map(|latch| (latch.current, fresh_copy(terms, latch.current))).collect();
        let mut parts = machine.facts.clone();
        parts.extend(
            machine.latches.iter().map(|latch| terms.rewrite(Op::Eq, &[primed[&latch.current], latch.next])),
        );
        parts.extend(&machine.input_rules);
        let step = terms.all(&parts);
        let [solver, lifter] = [0; 2].map(|_| {
            let mut solver = Solver::new(settings.solver());
            solver.assert(terms, step);
            solver
        });
        let values = machine
            .latches
            .iter()
            .filter_map(|latch| Some((latch.current, terms.value(latch.initial?)?.clone())));
        let initial_values = values.collect();
        let initial = machine.initial_states(terms);
        let mut frames = Self {
            step,
            initial: terms.all(&initial),
            fresh_size: 0,
            past: Statistics::default(),
            solver,
            lifter,
            switches: Vec::new(),
            blocked: Vec::new(),
            initial_values,
            constants: HashMap::new(),
            takes_step: terms.all(&machine.guards),
            unprimed: primed.iter().map(|(&current, &next)| (next, current)).collect(),
            primed_terms: primed.clone(),
            primed,
        };
        frames.add_frame(terms);
        frames.require(terms, 0, frames.initial);
        frames
    }

    /// Makes the solver anew once it has doubled. Every comparison of numbers that was ever asked about stays in
    /// it, and has to be decided in each model.
    pub(super) fn refresh(&mut self, context: &mut Context<'_>) {
        let terms = &mut context.cone.terms;
        if !terms.has_numbers()
            || self.solver.statistics().variables <= self.fresh_size * 3 / 2 + LEAST_GARBAGE
        {
            return;
        }
        self.past += std::mem::replace(&mut self.solver, Solver::new(context.settings.solver())).statistics();
        self.solver.assert(terms, self.step);
        self.require(terms, 0, self.initial);
        for level in 0..=self.top() {
            self.switches
                .get(level + 1)
                .copied()
                .into_iter()
                .for_each(|next| self.require(terms, level, next));
            self.blocked[level].clone().iter().for_each(|cube| self.exclude(terms, level, cube));
        }
        self.solver.range(terms, self.takes_step, Signedness::Unsigned);
        self.fresh_size = self.solver.statistics().variables;
    }

    /// The number of the last frame.
    pub(super) fn top(&self) -> usize {
        self.switches.len() - 1
    }

    pub(super) fn add_frame(&mut self, terms: &mut Terms) {
        let switch = terms.variable("", Sort::Bool);
        if !self.switches.is_empty() {
            self.require(terms, self.top(), switch);
        }
        self.switches.push(switch);
        self.blocked.push(Vec::new());
    }

    fn require(&mut self, terms: &mut Terms, level: usize, formula: Term) {
        let guarded = terms.implies(self.switches[level], formula);
        self.solver.assert(terms, guarded);
    }

    pub(super) fn block(&mut self, terms: &mut Terms, level: usize, cube: Cube) {
        self.blocked[..=level].iter_mut().for_each(|cubes| cubes.retain(|other| !includes(&cube, other)));
        self.exclude(terms, level, &cube);
        self.blocked[level].push(cube);
    }

    fn exclude(&mut self, terms: &mut Terms, level: usize, cube: &Cube) {
        let mut clause: Vec<Term> = cube.iter().map(|&bound| (!bound).formula(terms)).collect();
        clause.push(terms.not(self.switches[level]));
        let clause = terms.any(&clause);
        self.solver.assert(terms, clause);
    }

    pub(super) fn is_blocked(&self, level: usize, cube: &Cube) -> bool {
        self.blocked[level..].iter().flatten().any(|blocked| includes(blocked, cube))
    }

    /// A state of a frame in which these formulas hold.
    pub(super) fn state(
        &mut self,
        context: &mut Context<'_>,
        level: usize,
        formulas: &[Term],
    ) -> Result<Option<Model>, Open> {
        context.check(&mut self.solver, &[&[self.switches[level]], formulas].concat())
    }

    /// An initial state in a cube.
    pub(super) fn initial_state(
        &mut self,
        context: &mut Context<'_>,
        cube: &Cube,
    ) -> Result<Option<Model>, Open> {
        if cube.iter().any(|bound| {
            self.initial_values.get(&bound.term).is_some_and(|value| !bound.admits(bound.scale.rank(value)))
        }) {
            return Ok(None);
        }
        let bounds = formulas(&mut context.cone.terms, cube.iter().copied());
        self.state(context, 0, &bounds)
    }

    /// That the next state is in a cube.
    pub(super) fn next_in(&mut self, terms: &mut Terms, cube: &Cube) -> Vec<Term> {
        let primed =
            |&bound: &Bound| Bound { term: terms.substitute(bound.term, &mut self.primed_terms), ..bound };
        let bounds = Vec::from_iter(cube.iter().map(primed));
        formulas(terms, bounds.into_iter())
    }

    pub(super) fn entry(
        &mut self,
        context: &mut Context<'_>,
        level: usize,
        cube: &Cube,
    ) -> Result<Entry, Open> {
        let (outside, inside) =
            (outside(&mut context.cone.terms, cube), self.next_in(&mut context.cone.terms, cube));
        Ok(match self.state(context, level, &[&[self.takes_step, outside], &inside[..]].concat())? {
            Some(model) => Entry::By(model),
            None => Entry::Never(needed(&mut self.solver, cube, &inside, |term| {
                self.unprimed.get(&term).copied()
            })),
        })
    }

    /// A cube around the state of a model, all of whose states meet `goal` under the model's inputs, or with
    /// numbers under some inputs. With
    /// `steps` they can also take the step.
    pub(super) fn lift(
        &mut self,
        context: &mut Context<'_>,
        model: &Model,
        goal: &[Term],
        steps: bool,
    ) -> Result<Cube, Open> {
        let Cone { terms, machine, .. } = context.cone;
        if terms.has_numbers() {
            let mut formulas = goal.to_vec();
            if steps {
                let wanted = terms.variables(goal);
                let latches = machine
                    .latches
                    .iter()
                    .filter(|latch| wanted.binary_search(&self.primed[&latch.current]).is_ok());
                formulas.extend(
                    latches.map(|latch| terms.apply(Op::Eq, &[self.primed[&latch.current], latch.next])),
                );
                formulas.extend(machine.input_rules.iter().chain([&self.takes_step]));
            }
            context.budget.spend(TICKS_TO_PROJECT * terms.cone(&formulas).len() as u64);
            return project(terms, &formulas, model, |variable| self.primed.contains_key(&variable))
                .ok_or(Open::Incomplete);
        }
        let mut point = |variable: Term| {
            let (scale, _) =
                self.lifter.range(terms, variable, Signedness::Unsigned).ok_or(Open::Incomplete)?;
            Ok(point(variable, scale, &model.value(terms, variable)))
        };
        let inputs =
            machine.inputs.iter().map(|&input| point(input)).collect::<Result<Vec<Cube>, Open>>()?.concat();
        let state = machine
            .latches
            .iter()
            .map(|latch| point(latch.current))
            .collect::<Result<Vec<Cube>, Open>>()?
            .concat();
        let meets = terms.all(&[goal, &[if steps { self.takes_step } else { Term::TRUE }]].concat());
        let (inputs, bounds) = (formulas(terms, inputs.into_iter()), formulas(terms, state.iter().copied()));
        let assumptions = [&inputs[..], &bounds, &[terms.not(meets)]].concat();
        let Context { cone, budget, .. } = context;
        match budget
            .overdraw(TICKS_TO_LIFT, |budget| self.lifter.check(&mut cone.terms, &assumptions, budget))
        {
            Answer::Unsat => Ok(needed(&mut self.lifter, &state, &bounds, Some)),
            Answer::Unknown(Unknown::Budget) => Err(Open::Budget),
            // The step depends on an uninterpreted function.
            Answer::Sat(_) | Answer::Unknown(_) => Err(Open::Incomplete),
        }
    }

    /// A model of one step from a state into a cube, and the state after it.
    pub(super) fn advance(
        &mut self,
        context: &mut Context<'_>,
        state: &Model,
        cube: &Cube,
    ) -> Result<[Model; 2], Open> {
        let Cone { terms, machine, .. } = context.cone;
        let mut assumptions = [self.next_in(terms, cube), vec![self.takes_step]].concat();
        for latch in &machine.latches {
            let value =
                Some(state.value(terms, latch.current)).filter(Value::is_plain).ok_or(Open::Incomplete)?;
            let sides = [latch.current, terms.constant(value)];
            assumptions.push(terms.rewrite(Op::Eq, &sides));
        }
        let step = context
            .overdraw(TICKS_TO_LIFT, |context| context.check(&mut self.lifter, &assumptions))?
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

fn formulas(terms: &mut Terms, bounds: impl Iterator<Item = Bound>) -> Vec<Term> {
    bounds.map(|bound| bound.formula(terms)).collect()
}

/// The states that are not in a cube.
pub(super) fn outside(terms: &mut Terms, cube: &Cube) -> Term {
    let violations = formulas(terms, cube.iter().map(|&bound| !bound));
    terms.any(&violations)
}

fn includes(outer: &Cube, inner: &Cube) -> bool {
    outer.iter().all(|&wide| inner.iter().any(|narrow| narrow.implies(wide)))
}

/// The bounds of a cube, assumed as `assumptions`, that the last refutation used, as far out as it allows.
fn needed(
    solver: &mut Solver,
    cube: &Cube,
    assumptions: &[Term],
    latch_of: impl Fn(Term) -> Option<Term>,
) -> Cube {
    let core: TermMap<Option<Bound>> = solver.weakened_core().into_iter().collect();
    let weakest = |(&bound, assumption): (&Bound, &Term)| {
        let weaker =
            core.get(assumption)?.and_then(|weaker| Some(Bound { term: latch_of(weaker.term)?, ..weaker }));
        Some(weaker.filter(|&weaker| bound.implies(weaker)).unwrap_or(bound))
    };
    cube.iter().zip(assumptions).filter_map(weakest).collect()
}
