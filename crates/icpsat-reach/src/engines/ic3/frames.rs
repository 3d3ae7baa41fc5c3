//! The frames of IC3, and the questions that it asks about them.
//!
//! Frame 0 is the initial states. Each later one is the states outside the cubes that are blocked at its
//! level or above; it has all states that so many steps reach. The solver of each location holds the step from
//! there and its part of all frames, each behind a switch that also turns on the later ones. So a question about
//! a step is asked edge by edge.

use hashbrown::HashMap;
use icpsat_num::{Rank, Scale, Signedness, Sort, Value};
use icpsat_solver::{Bound, Solver, Statistics};
use icpsat_term::{Model, Term, TermMap, Terms};

use super::counter::Counter;
use super::locations::{Location, split};
use crate::cone::Cone;
use crate::engines::Context;
use crate::unroll::fresh_copy;
use crate::{Engine, Open, Settings};

/// A set of states: bounds on latches, and with numbers also on terms over latches.
pub(super) type Cube = Vec<Bound>;

/// The variables that a solver may gain in any case before it is made anew.
const LEAST_GARBAGE: u64 = 100;

pub(super) struct Frames {
    /// The first has the initial states.
    pub(super) locations: Vec<Location>,
    /// The switch of each frame, and the cubes that are blocked up to it and no further.
    switches: Vec<Term>,
    pub(super) blocked: Vec<Vec<Cube>>,
    /// The variables of the solver when it was last made anew, and the work of those before it.
    fresh_size: u64,
    pub(super) past: Statistics,
    /// The variable for the next value of each latch but the counter, and the other way round.
    pub(super) primed: TermMap<Term>,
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
        // In `auto` the flat frames have been the faster: one lemma serves all locations.
        let is_flat = settings.engine != Engine::Ic3 || cone.terms.has_numbers();
        let counter = (!is_flat).then(|| Counter::find(cone, settings.hasty)).flatten();
        let Cone { terms, machine, .. } = cone;
        let latches = machine.latches.iter().map(|latch| latch.current);
        let latches =
            latches.filter(|&latch| counter.as_ref().is_none_or(|counter| counter.latch.current != latch));
        let primed: TermMap<Term> = latches.map(|latch| (latch, fresh_copy(terms, latch))).collect();
        let values = machine
            .latches
            .iter()
            .filter_map(|latch| Some((latch.current, terms.value(latch.initial?)?.clone())));
        let initial_values = values.collect();
        let places = counter
            .as_ref()
            .map_or(vec![None], |counter| counter.codes.iter().map(|&code| Some((counter, code))).collect());
        let mut frames = Self {
            locations: places.into_iter().map(|at| Location::new(cone, settings, &primed, at)).collect(),
            fresh_size: 0,
            past: Statistics::default(),
            switches: Vec::new(),
            blocked: Vec::new(),
            initial_values,
            constants: HashMap::new(),
            unprimed: primed.iter().map(|(&current, &next)| (next, current)).collect(),
            primed_terms: primed.clone(),
            primed,
        };
        frames.add_frame(&mut cone.terms);
        frames.require(&mut cone.terms, 0, |location| location.initial);
        frames
    }

    /// Makes the solver anew once it has doubled. Every comparison of numbers that was ever asked about stays in
    /// it, and has to be decided in each model. With numbers there is only one location.
    pub(super) fn refresh(&mut self, context: &mut Context<'_>) {
        let (terms, Location { solver, step, .. }) = (&mut context.cone.terms, &mut self.locations[0]);
        if !terms.has_numbers() || solver.statistics().variables <= self.fresh_size * 3 / 2 + LEAST_GARBAGE {
            return;
        }
        self.past += std::mem::replace(solver, Solver::new(context.settings.solver())).statistics();
        solver.assert(terms, *step);
        self.require(terms, 0, |location| location.initial);
        for level in 0..=self.top() {
            if let Some(&next) = self.switches.get(level + 1) {
                self.require(terms, level, |_| next);
            }
            self.blocked[level].clone().iter().for_each(|cube| self.exclude(terms, level, cube));
        }
        let Location { solver, takes_step, .. } = &mut self.locations[0];
        solver.range(terms, *takes_step, Signedness::Unsigned);
        self.fresh_size = solver.statistics().variables;
    }

    /// The number of the last frame.
    pub(super) fn top(&self) -> usize {
        self.switches.len() - 1
    }

    pub(super) fn add_frame(&mut self, terms: &mut Terms) {
        let switch = terms.variable("", Sort::Bool);
        if !self.switches.is_empty() {
            self.require(terms, self.top(), |_| switch);
        }
        self.switches.push(switch);
        self.blocked.push(Vec::new());
    }

    fn require(&mut self, terms: &mut Terms, level: usize, formula: impl Fn(&Location) -> Term) {
        for location in &mut self.locations {
            let guarded = terms.implies(self.switches[level], formula(location));
            location.solver.assert(terms, guarded);
        }
    }

    pub(super) fn block(&mut self, terms: &mut Terms, level: usize, cube: Cube) {
        self.blocked[..=level].iter_mut().for_each(|cubes| cubes.retain(|other| !includes(&cube, other)));
        self.exclude(terms, level, &cube);
        self.blocked[level].push(cube);
    }

    fn exclude(&mut self, terms: &mut Terms, level: usize, cube: &Cube) {
        let (place, bounds) = split(&self.locations, cube);
        let mut clause = formulas(terms, bounds.iter().map(|&bound| !bound));
        clause.push(terms.not(self.switches[level]));
        let clause = terms.any(&clause);
        self.locations.iter_mut().filter(|it| it.meets(place)).for_each(|it| it.solver.assert(terms, clause));
    }

    /// A frame as a formula.
    pub(super) fn formula(&self, terms: &mut Terms, level: usize) -> Term {
        let mut clauses =
            Vec::from_iter(self.blocked[level..].iter().flatten().map(|cube| outside(terms, cube)));
        let places = formulas(terms, self.locations.iter().filter_map(Location::bound));
        clauses.extend((!places.is_empty()).then(|| terms.any(&places)));
        terms.all(&clauses)
    }

    pub(super) fn is_blocked(&self, level: usize, cube: &Cube) -> bool {
        self.blocked[level..].iter().flatten().any(|blocked| includes(blocked, cube))
    }

    /// A state of a frame at a location in which these formulas hold.
    fn state(
        &mut self,
        context: &mut Context<'_>,
        level: usize,
        location: usize,
        formulas: &[Term],
    ) -> Result<Option<Model>, Open> {
        if level == 0 && location > 0 {
            return Ok(None);
        }
        let location = &mut self.locations[location];
        let model = context.check(&mut location.solver, &[&[self.switches[level]], formulas].concat())?;
        Ok(model.map(|model| location.complete(model)))
    }

    /// A state of the last frame that is in the target.
    pub(super) fn bad_state(&mut self, context: &mut Context<'_>) -> Result<Option<Model>, Open> {
        let locations = 0..self.locations.len();
        let mut ask =
            |location: usize| self.state(context, self.top(), location, &[self.locations[location].target]);
        locations.into_iter().find_map(|location| ask(location).transpose()).transpose()
    }

    /// An initial state in a cube.
    pub(super) fn initial_state(
        &mut self,
        context: &mut Context<'_>,
        cube: &Cube,
    ) -> Result<Option<Model>, Open> {
        let (place, cube) = split(&self.locations, cube);
        if !self.locations[0].meets(place)
            || cube.iter().any(|bound| {
                self.initial_values
                    .get(&bound.term)
                    .is_some_and(|value| !bound.admits(bound.scale.rank(value)))
            })
        {
            return Ok(None);
        }
        let bounds = formulas(&mut context.cone.terms, cube.iter().copied());
        self.state(context, 0, 0, &bounds)
    }

    /// That the next state is in a cube that has no location.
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
        let (place, bounds) = split(&self.locations, cube);
        let (outside, inside) =
            (outside(&mut context.cone.terms, &bounds), self.next_in(&mut context.cone.terms, &bounds));
        let mut kept: Vec<Option<Bound>> = vec![None; bounds.len()];
        for source in 0..if level == 0 { 1 } else { self.locations.len() } {
            let Some(edge) = self.locations[source].edge(place) else { continue };
            let outside = if self.locations[source].meets(place) { outside } else { Term::TRUE };
            if let Some(model) =
                self.state(context, level, source, &[&[edge, outside], &inside[..]].concat())?
            {
                return Ok(Entry::By(model));
            }
            let used = needed(&mut self.locations[source].solver, &bounds, &inside, |term| {
                self.unprimed.get(&term).copied()
            });
            // Every edge must stay closed, so the tightest form of a bound counts.
            for (kept, used) in kept.iter_mut().zip(used) {
                *kept = kept.filter(|kept| used.is_none_or(|used| kept.implies(used))).or(used);
            }
        }
        Ok(Entry::Never(kept.into_iter().flatten().chain(place).collect()))
    }
}

pub(super) fn formulas(terms: &mut Terms, bounds: impl Iterator<Item = Bound>) -> Vec<Term> {
    bounds.map(|bound| bound.formula(terms)).collect()
}

/// The states that are not in a cube.
fn outside(terms: &mut Terms, cube: &Cube) -> Term {
    let violations = formulas(terms, cube.iter().map(|&bound| !bound));
    terms.any(&violations)
}

fn includes(outer: &Cube, inner: &Cube) -> bool {
    outer.iter().all(|&wide| inner.iter().any(|narrow| narrow.implies(wide)))
}

/// Each bound of a cube, assumed as `assumptions`, as far out as the last refutation allows, if that used it.
pub(super) fn needed(
    solver: &mut Solver,
    cube: &Cube,
    assumptions: &[Term],
    latch_of: impl Fn(Term) -> Option<Term>,
) -> Vec<Option<Bound>> {
    let core: TermMap<Option<Bound>> = solver.weakened_core().into_iter().collect();
    let weakest = |(&bound, assumption): (&Bound, &Term)| {
        let weaker =
            core.get(assumption)?.and_then(|weaker| Some(Bound { term: latch_of(weaker.term)?, ..weaker }));
        Some(weaker.filter(|&weaker| bound.implies(weaker)).unwrap_or(bound))
    };
    cube.iter().zip(assumptions).map(weakest).collect()
}
