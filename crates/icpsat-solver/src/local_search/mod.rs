//! The search for models by evaluation.
//!
//! Each step evaluates the assertions at one point in every lane. Two strategies take turns at choosing
//! those points: a [walk] that repairs one violated assertion at a time, and an
//! [evolution] that follows narrow valleys in many variables at once. The costs that guide
//! them are heuristic, but zero only where exact evaluation makes every assertion true. Uninterpreted
//! functions keep their default interpretation.

mod cost;
mod domain;
mod evolution;
mod goals;
mod landscape;
mod support;
mod walk;

use fastrand::Rng;
use icpsat_num::{Interval, Scale};
use icpsat_term::{Model, Term, Terms};

use self::evolution::Evolution;
use self::landscape::Landscape;
use self::walk::Walk;

/// The steps that a walk makes in one turn. The first only recovers the costs at its point.
const STEPS_PER_TURN: u64 = 32;

/// A resumable search for a model. Equal arguments and calls give equal results.
#[derive(Clone, Debug)]
pub struct LocalSearch {
    landscape: Landscape,
    /// A walk that is left to itself, and a second from the last suggestion, if there was one.
    walks: Vec<Walk>,
    evolution: Evolution,
    rng: Rng,
    /// The ticks granted so far; a step that overdraws them is paid for by the next call.
    granted: u64,
    /// The ticks that the walks have had, and those that the evolution has had.
    walked: u64,
    evolved: u64,
    /// The steps made by the walks, which tell whose turn it is.
    steps: u64,
    /// Whether the landscape still describes the last step of a walk.
    measured: bool,
}

impl LocalSearch {
    /// Prepares a search, in time linear in the size of the assertions.
    ///
    /// `bounds` tells what is known of a narrow variable, and no point outside is tried.
    pub fn new(
        terms: &Terms,
        assertions: &[Term],
        bounds: impl Fn(Term) -> Option<(Scale, Interval)>,
        seed: u64,
    ) -> Self {
        let landscape = Landscape::new(terms, assertions, bounds);
        Self {
            walks: vec![Walk::new(&landscape)],
            landscape,
            evolution: Evolution::default(),
            rng: Rng::with_seed(seed),
            granted: 0,
            walked: 0,
            evolved: 0,
            steps: 0,
            measured: false,
        }
    }

    /// Searches for about `ticks` more nanoseconds, and returns a model as soon as it has one.
    pub fn run(&mut self, ticks: u64) -> Option<Model> {
        self.granted = self.granted.saturating_add(ticks);
        while !self.landscape.is_solved() && self.landscape.ticks < self.granted {
            self.step();
        }
        self.landscape.is_solved().then(|| self.best())
    }

    /// The point that has violated the fewest assertions so far. It gives every variable a value.
    pub fn best(&self) -> Model {
        self.landscape.space.model(self.landscape.best())
    }

    /// Evaluates a point, moved into the bounds, and spends a share of further runs around it. Variables
    /// that the model does not mention get their best values so far.
    pub fn suggest(&mut self, model: &Model) {
        self.walks.truncate(1);
        self.walks.push(Walk::from_model(&mut self.landscape, model));
        self.measured = false;
    }

    /// Lets a walk make a step; between their turns, the evolution takes its share of the ticks.
    fn step(&mut self) {
        let before = self.landscape.ticks;
        let new_turn = self.steps.is_multiple_of(STEPS_PER_TURN);
        if new_turn && self.evolved < Evolution::share(&self.landscape, self.walked) {
            self.evolution.step(&mut self.landscape, &mut self.rng);
            self.evolved += self.landscape.ticks - before;
        } else {
            let walk = (self.steps / STEPS_PER_TURN) as usize % self.walks.len();
            self.walks[walk].step(&mut self.landscape, &mut self.rng, self.measured && !new_turn);
            self.walked += self.landscape.ticks - before;
            self.steps += 1;
            self.measured = true;
        }
    }
}
