//! The step from each location, in solvers of its own.
//!
//! A cube is at a location if it has that location's bound, and otherwise at all. No solver sees these bounds
//! or the counter: they only choose the solvers and the edges to ask.

use icpsat_num::{Op, Rank, Scale, Value};
use icpsat_solver::{Bound, Solver};
use icpsat_term::{Model, Term, TermMap, Terms};

use super::counter::{Counter, choices};
use super::frames::Cube;
use crate::Settings;
use crate::cone::Cone;

pub(super) struct Location {
    /// Has the step and the frames.
    pub(super) solver: Solver,
    /// Has the step and nothing else.
    pub(super) lifter: Solver,
    /// The step, apart from its guards; that it is possible; the initial states here; and the target.
    pub(super) step: Term,
    pub(super) takes_step: Term,
    pub(super) initial: Term,
    pub(super) target: Term,
    /// The counter, its value here, and the bound for that; none if there is no other location.
    place: Option<(Term, Value, Bound)>,
    /// For the bound of each location that a step may lead to, that it is possible and does.
    edges: Vec<(Term, Term)>,
}

fn bound_of(terms: &mut Terms, counter: &Counter, code: Term) -> Bound {
    let term = terms.apply(Op::Eq, &[counter.latch.current, code]);
    Bound { term, scale: Scale::Bool, limit: Rank::ZERO, at_most: false }
}

impl Location {
    /// The location with a code of a counter, or else the only one. `primed` names the next values.
    pub(super) fn new(
        cone: &mut Cone,
        settings: &Settings,
        primed: &TermMap<Term>,
        at: Option<(&Counter, Term)>,
    ) -> Self {
        let Cone { terms, machine, roots, .. } = cone;
        let mut parts = machine.facts.clone();
        for latch in &machine.latches {
            parts.extend(primed.get(&latch.current).map(|&next| terms.rewrite(Op::Eq, &[next, latch.next])));
        }
        parts.extend(&machine.input_rules);
        let mut images = at.map(|(counter, code)| counter.fixed_at(code));
        let mut here =
            |terms: &mut Terms, term| images.as_mut().map_or(term, |images| terms.simplify(term, images));
        let initial = machine.initial_states(terms);
        let [step, takes_step, initial, target] =
            [&parts[..], &machine.guards, &initial, &roots[..1]].map(|formulas| {
                let formula = terms.all(formulas);
                here(terms, formula)
            });
        let [solver, lifter] = [0; 2].map(|_| {
            let mut solver = Solver::new(settings.solver());
            solver.assert(terms, step);
            solver
        });
        let mut this =
            Self { solver, lifter, step, takes_step, initial, target, place: None, edges: Vec::new() };
        if let Some((counter, code)) = at {
            let next = here(terms, counter.latch.next);
            let reached = choices(terms, next);
            let is_open = reached.iter().any(|&choice| terms.value(choice).is_none());
            for &target in counter.codes.iter().filter(|code| is_open || reached.contains(code)) {
                let arrives = terms.rewrite(Op::Eq, &[next, target]);
                this.edges.push((
                    bound_of(terms, counter, target).term,
                    terms.rewrite(Op::And, &[takes_step, arrives]),
                ));
            }
            let value = terms.value(code).expect("a code is a constant").clone();
            this.place = Some((counter.latch.current, value, bound_of(terms, counter, code)));
        }
        this
    }

    pub(super) fn bound(&self) -> Option<Bound> {
        self.place.as_ref().map(|&(_, _, bound)| bound)
    }

    /// Whether a cube with this bound of a location, if any, has states here.
    pub(super) fn meets(&self, place: Option<Bound>) -> bool {
        place.is_none() || place == self.bound()
    }

    /// That a step from here is taken and leads to a location, or to any; none if it cannot.
    pub(super) fn edge(&self, place: Option<Bound>) -> Option<Term> {
        let Some(place) = place else { return Some(self.takes_step) };
        self.edges.iter().find(|&&(target, _)| target == place.term).map(|&(_, edge)| edge)
    }

    /// A model of its solver, as a state of the machine.
    pub(super) fn complete(&self, mut model: Model) -> Model {
        model.variables.extend(self.place.iter().map(|(counter, value, _)| (*counter, value.clone())));
        model
    }

    pub(super) fn has(&self, model: &Model) -> bool {
        self.place.as_ref().is_none_or(|(counter, value, _)| model.variables.get(counter) == Some(value))
    }
}

/// The bound of a cube's location, if it has one, and its other bounds.
pub(super) fn split(locations: &[Location], cube: &Cube) -> (Option<Bound>, Cube) {
    let is_place =
        |bound: &Bound| bound.scale == Scale::Bool && locations.iter().any(|it| it.bound() == Some(*bound));
    (cube.iter().copied().find(is_place), cube.iter().copied().filter(|bound| !is_place(bound)).collect())
}
