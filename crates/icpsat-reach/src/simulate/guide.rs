//! What the lanes aim at, and the states that are worth going on from.
//!
//! A condition is watched until some lane meets it. Until then each of its cases is an objective, so that a
//! case that looks close but cannot hold does not hide the others.

use std::sync::Arc;

use fastrand::Rng;
use hashbrown::HashMap;
use icpsat_num::{Op, Sort};
use icpsat_term::{IdVec, Term, Terms, id};

use super::distance::Distances;
use super::history::Link;
use super::objective::{Objective, handicap};
use super::plant::Plant;
use super::wishes::{Case, Wish};
use crate::cone::Cone;
use crate::snapshot::Snapshot;

id!(pub(super) ObjectiveId);

/// The most conditions that are watched at a time. Each takes a register.
const MAX_WATCHED: usize = 20_000;
/// The most objectives for one condition, and the most times that it is split to get them.
const MAX_CASES: usize = 6;
const MAX_SPLITS: usize = 16;
/// The wishes that are taken apart for an objective of a single root, and for the most remote one.
const ALLOWANCE: usize = 300;
const LEAST_ALLOWANCE: usize = 24;
/// The terms around a condition in which its inputs and rare conditions are looked for.
const NEIGHBOURHOOD: usize = 1500;

/// A state with the inputs that were held in it, and the way to it.
pub(super) struct Waypoint {
    pub(super) values: Arc<Snapshot>,
    pub(super) depth: u32,
    pub(super) way: Option<Link>,
    /// Counts the waypoints that take memory.
    pub(super) _census: Arc<()>,
}

/// What a condition depends on, nearest first.
pub(super) struct Neighbours {
    pub(super) inputs: Vec<usize>,
    pub(super) conditions: Vec<Term>,
}

#[derive(Default)]
pub(super) struct Guide {
    /// The conditions that have been met; the rare ones with the first state that did.
    pub(super) met: HashMap<Wish, Option<Arc<Waypoint>>>,
    /// The rare conditions that still matter, oldest first.
    pub(super) rare: Vec<Wish>,
    pub(super) objectives: IdVec<ObjectiveId, Objective>,
    /// The objectives whose conditions still matter and have not been met.
    pub(super) active: Vec<ObjectiveId>,
    by_condition: HashMap<Wish, Vec<ObjectiveId>>,
    neighbours: HashMap<Term, Arc<Neighbours>>,
    distances: Distances,
}

impl Guide {
    /// The first conditions among some terms that have not been met.
    pub(super) fn unmet(&self, plant: &Plant, live: &[Term]) -> Vec<Wish> {
        let conditions = live
            .iter()
            .filter(|&&term| is_condition(&plant.cone.terms, term) && !plant.cone.ranges.is_fixed(term));
        let wishes = conditions.flat_map(|&term| [true, false].map(|wanted| Wish::new(term, wanted)));
        wishes.filter(|wish| !self.met.contains_key(wish)).take(MAX_WATCHED).collect()
    }

    /// Makes the objectives of up to `limit` conditions the active ones. The conditions come in the order of
    /// their nearness to the `root_count` roots.
    pub(super) fn aim_at(&mut self, plant: &mut Plant, conditions: &[Wish], root_count: usize, limit: usize) {
        let mut ranked = Vec::from_iter(conditions.iter().enumerate().map(|(index, &condition)| {
            let remoteness = (index / root_count.max(1)) as u64;
            let least =
                |ids: &Vec<_>| ids.iter().map(|&id| self.objectives[id].failures).min().unwrap_or(u32::MAX);
            (handicap(self.by_condition.get(&condition).map_or(0, least), remoteness), remoteness, condition)
        }));
        ranked.sort_by_key(|entry| entry.0);
        self.active.clear();
        for (_, remoteness, condition) in ranked.into_iter().take(limit) {
            let ids = self.by_condition.entry(condition).or_insert_with(|| {
                let allowance =
                    (ALLOWANCE / (root_count * (1 + remoteness as usize)).max(1)).max(LEAST_ALLOWANCE);
                let cases = split(&mut plant.cone, condition, MAX_CASES.min(allowance / 8));
                let objective = |case: Case| {
                    let share = allowance.div_ceil(case.len().max(1));
                    let distances =
                        Vec::from_iter(case.iter().map(|&wish| self.distances.of(plant, wish, share)));
                    self.objectives.push(Objective::new(condition, case, distances))
                };
                cases.into_iter().map(objective).collect()
            });
            for &id in &*ids {
                self.objectives[id].remoteness = remoteness;
                self.objectives[id].leave_dead_end(plant);
            }
            self.active.extend(&*ids);
        }
    }

    /// Notes that a condition has been met, in a state that is given if that is rare.
    pub(super) fn meet(&mut self, condition: Wish, state: Option<Arc<Waypoint>>) {
        self.rare.extend(state.is_some().then_some(condition));
        self.met.insert(condition, state);
        if let Some(ids) = self.by_condition.remove(&condition) {
            self.active.retain(|id| !ids.contains(id));
            ids.into_iter().for_each(|id| self.objectives[id].closest = None);
        }
    }

    /// Gives up on a formula, unless it has been met.
    pub(super) fn abandon(&mut self, terms: &Terms, formula: Term) {
        let condition = match terms.application(formula) {
            Some((Op::Not, &[negated])) => Wish::new(negated, false),
            _ => Wish::new(formula, true),
        };
        if !self.met.contains_key(&condition) {
            self.meet(condition, None);
        }
    }

    /// An active objective; rather one that is near a root or has come closer of late.
    pub(super) fn choose(&self, rng: &mut Rng) -> Option<ObjectiveId> {
        let contenders = rng.usize(1..=8);
        let drawn = (0..contenders).filter_map(|_| early(&self.active, rng));
        drawn.min_by_key(|&id| handicap(self.objectives[id].failures, self.objectives[id].remoteness))
    }

    pub(super) fn condition(&self, objective: ObjectiveId) -> Term {
        self.objectives[objective].condition.term
    }

    /// What a condition depends on. Finding that out adds to `ticks`.
    pub(super) fn neighbours(&mut self, plant: &Plant, condition: Term, ticks: &mut u64) -> Arc<Neighbours> {
        let find = || {
            let mut near = plant.influences(&[condition], NEIGHBOURHOOD);
            *ticks += 60 * near.len() as u64;
            let inputs = near.iter().filter_map(|&term| plant.drawn_input(term)).collect();
            near.retain(|&term| is_condition(&plant.cone.terms, term));
            Arc::new(Neighbours { inputs, conditions: near })
        };
        self.neighbours.entry(condition).or_insert_with(find).clone()
    }

    /// A state that met a rare condition, rather one of the latest.
    pub(super) fn frontier(&self, rng: &mut Rng) -> Option<Arc<Waypoint>> {
        let draw = rng.f32();
        let age = (draw * draw * draw * self.rare.len() as f32) as usize;
        self.met[self.rare.iter().nth_back(age)?].clone()
    }

    /// A rare condition among these, rather an early one, with the state that met it.
    pub(super) fn example(&self, conditions: &[Term], rng: &mut Rng) -> Option<(Term, Arc<Waypoint>)> {
        const ATTEMPTS: usize = 12;
        (0..ATTEMPTS).find_map(|_| {
            let term = early(conditions, rng)?;
            let state = |wanted| self.met.get(&Wish::new(term, wanted))?.clone();
            Some((term, state(true).or_else(|| state(false))?))
        })
    }
}

/// An item of a list, most likely one near its start.
pub(super) fn early<T: Copy>(items: &[T], rng: &mut Rng) -> Option<T> {
    let share = rng.f32();
    items.get((share * share * items.len() as f32) as usize).copied()
}

fn is_condition(terms: &Terms, term: Term) -> bool {
    terms.sort(term) == Sort::Bool && terms.application(term).is_some_and(|(op, _)| op != Op::Not)
}

/// The cases of a condition, split further while there are at most `limit`.
fn split(cone: &mut Cone, condition: Wish, limit: usize) -> Vec<Case> {
    let mut cases = vec![vec![condition]];
    for _ in 0..MAX_SPLITS {
        let room = limit + 1 - cases.len();
        let wishes = cases
            .iter()
            .enumerate()
            .flat_map(|(index, case)| (0..case.len()).rev().map(move |at| (index, at)));
        let mut splits = wishes.filter_map(|(index, at)| Some((index, at, cases[index][at].cases(cone)?)));
        let Some((index, at, parts)) = splits.find(|split| split.2.len() <= room) else { break };
        let mut rest = cases.remove(index);
        rest.remove(at);
        cases.extend(parts.into_iter().map(|part| [&rest[..], &part].concat()));
    }
    cases
}
