//! One case of a condition, and how the search for it stands.

use std::sync::Arc;

use icpsat_term::{Model, Term, Terms};

use super::distance::weighted_sum;
use super::guide::Waypoint;
use super::plant::Plant;
use super::wishes::{Case, Wish};

/// The fall of a score that counts as coming much closer.
const MILESTONE: f64 = 0.002;
/// The trips without that, after which the closest state is taken for a dead end. Each time it waits longer.
const PATIENCE: u32 = 200;
/// The factor on the weight of a wish that fails in a dead end.
const EMPHASIS: f64 = 3.0;

pub(super) struct Objective {
    pub(super) condition: Wish,
    pub(super) case: Case,
    /// The distance and the weight of each wish of the case.
    parts: Vec<(Term, f64)>,
    /// The closest state, and its distance with the toll for its depth.
    pub(super) closest: Option<Arc<Waypoint>>,
    pub(super) score: f64,
    /// The trips since it last came much closer, and its score then.
    pub(super) failures: u32,
    milestone: f64,
    /// Its failures when it last started afresh.
    fresh_at: u32,
    /// How many unmet conditions are nearer to a root.
    pub(super) remoteness: u64,
    /// The solver queries for it.
    pub(super) queries: u32,
}

/// What counts against an objective. Keeping it even shares the trips in inverse proportion to remoteness.
pub(super) fn handicap(failures: u32, remoteness: u64) -> u64 {
    (u64::from(failures) + 8) * (remoteness + 2)
}

impl Objective {
    pub(super) fn new(condition: Wish, case: Case, distances: Vec<Term>) -> Self {
        Self {
            condition,
            case,
            parts: distances.into_iter().map(|distance| (distance, 1.0)).collect(),
            closest: None,
            score: f64::INFINITY,
            failures: 0,
            milestone: f64::INFINITY,
            fresh_at: 0,
            remoteness: 0,
            queries: 0,
        }
    }

    pub(super) fn distance(&self, terms: &mut Terms) -> Term {
        weighted_sum(terms, &self.parts)
    }

    /// Whether it has come much closer since its last trip began.
    pub(super) fn is_much_closer(&self) -> bool {
        self.score < self.milestone - MILESTONE
    }

    pub(super) fn count_trip(&mut self) {
        self.failures += 1;
        if self.is_much_closer() {
            (self.milestone, self.failures, self.fresh_at) = (self.score, 0, 0);
        }
    }

    /// Starts afresh if it has long been stuck, with more weight on the wishes that it was stuck at.
    pub(super) fn leave_dead_end(&mut self, plant: &mut Plant) {
        let Some(closest) =
            self.closest.take_if(|_| self.failures > self.fresh_at.saturating_mul(2) + PATIENCE)
        else {
            return;
        };
        (self.score, self.fresh_at) = (f64::INFINITY, self.failures);
        if self.case.len() < 2 {
            return;
        }
        let terms = &mut plant.cone.terms;
        let formulas = Vec::from_iter(self.case.iter().map(|wish| wish.formula(terms)));
        let value =
            |variable| (variable, closest.values.value(plant.positions[&variable], terms.sort(variable)));
        let state = Model {
            variables: terms.variables(&formulas).into_iter().map(value).collect(),
            ..Model::default()
        };
        let truths = state.values(terms, &formulas);
        for ((_, weight), formula) in self.parts.iter_mut().zip(&formulas) {
            // The others fade, so the weights stay bounded, and none is below one.
            *weight = if truths[formula].is_true() { weight.sqrt() } else { weight.sqrt() * EMPHASIS };
        }
    }
}
