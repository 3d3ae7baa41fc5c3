//! What the simulator takes note of in a step: roots reached, conditions met, distances fallen, and samples.

use std::sync::Arc;

use icpsat_term::lanes::{LANES, Row, word};

use super::guide::{Guide, ObjectiveId, Waypoint};
use super::program::Program;
use super::simulator::{Simulator, TICKS_PER_ROW};
use crate::snapshot::States;

/// A condition that is met within this many steps is not rare.
const COMMON_STEPS: u64 = 4;
/// The ordinary states that are kept as samples, and the most samples in all.
const ORDINARY_SAMPLES: usize = 256;
const MAX_SAMPLES: usize = 2048;

impl Simulator {
    pub(super) fn note_roots(&mut self, exists: &Row) {
        let counts: Row = std::array::from_fn(|lane| {
            exists[lane] & word::from_bool(self.trips[lane].depth as usize >= *self.depths.start())
        });
        self.program.roots.retain(|&(root, output)| {
            let row = self.program.evaluator.output(output);
            if !any(row, true, &counts) {
                return true;
            }
            // A run that must be replayed anyway is cheaper than a new one.
            let lanes = (0..LANES).filter(|&lane| row[lane] & counts[lane] == word::TRUE);
            let lane = lanes.min_by_key(|&lane| (self.trips[lane].find.is_none(), self.trips[lane].depth));
            let trip = &mut self.trips[lane.expect("some lane has reached it")];
            if trip.find.is_none() && self.finds.len() == LANES {
                return true;
            }
            if self.finds.is_empty() {
                self.first_find = self.steps;
            }
            let find = (self.history.commit(&mut trip.log), trip.depth);
            match trip.find {
                Some(index) => self.finds[index] = find,
                None => {
                    trip.find = Some(self.finds.len());
                    self.finds.push(find);
                }
            }
            self.reached.push(root);
            false
        });
    }

    pub(super) fn note_conditions(&mut self, moves: &Row, saved: &mut [Option<Arc<Waypoint>>; LANES]) {
        let mut conditions = std::mem::take(&mut self.program.conditions);
        let count = conditions.len();
        conditions.retain(|&(condition, output)| {
            let row = self.program.evaluator.output(output);
            if !any(row, condition.wanted, moves) {
                return true;
            }
            let wanted = word::from_bool(condition.wanted);
            let lanes = (0..LANES).filter(|&lane| row[lane] == wanted && moves[lane] == word::TRUE);
            let lane = lanes.min_by_key(|&lane| self.trips[lane].depth).expect("some lane has met it");
            self.trips[lane].prolong();
            let state = (self.steps >= COMMON_STEPS).then(|| self.waypoint(lane, saved));
            self.guide.meet(condition, state);
            false
        });
        if conditions.len() < count {
            self.last_advance = self.steps;
            let active = hashbrown::HashSet::<ObjectiveId>::from_iter(self.guide.active.iter().copied());
            self.program.objectives.retain(|(id, _)| active.contains(id));
        }
        self.program.conditions = conditions;
    }

    pub(super) fn note_distances(&mut self, moves: &Row, saved: &mut [Option<Arc<Waypoint>>; LANES]) {
        let tolls: [f64; LANES] = std::array::from_fn(|lane| match moves[lane] {
            word::TRUE => self.toll * f64::from(self.trips[lane].depth),
            _ => f64::INFINITY,
        });
        for index in 0..self.program.objectives.len() {
            let (id, output) = self.program.objectives[index];
            let (row, record) = (self.program.evaluator.output(output), self.guide.objectives[id].score);
            let score = |lane: usize| f64::from_bits(row[lane]) + tolls[lane];
            if (0..LANES).fold(false, |is_better, lane| is_better | (score(lane) < record)) {
                let lane =
                    (0..LANES).min_by(|&a, &b| score(a).total_cmp(&score(b))).expect("there are lanes");
                let scores: [f64; LANES] = std::array::from_fn(score);
                self.guide.objectives[id].score = scores[lane];
                if self.guide.objectives[id].is_much_closer() {
                    self.last_advance = self.steps;
                }
                self.guide.objectives[id].closest = Some(self.waypoint(lane, saved));
                let closer = self.trips.iter_mut().zip(scores).filter(|&(_, score)| score < record);
                closer.for_each(|(trip, score)| trip.note_record(id, score));
                self.ticks += 8 * TICKS_PER_ROW;
            }
        }
    }

    pub(super) fn note_sample(&mut self, moves: &Row, saved: &mut [Option<Arc<Waypoint>>; LANES]) {
        let (lane, place) = (self.rng.usize(..LANES), self.rng.u64(..=self.steps) as usize);
        if moves[lane] == word::TRUE && place < ORDINARY_SAMPLES {
            let state = self.waypoint(lane, saved);
            match self.ordinary.len() {
                ORDINARY_SAMPLES => self.ordinary[place] = state,
                _ => self.ordinary.push(state),
            }
        }
    }

    /// Some ordinary states, the closest to each objective, and the latest that have met rare conditions.
    pub(super) fn states(&self) -> States {
        let Guide { met, rare, objectives, .. } = &self.guide;
        let closest = objectives.iter().filter_map(|objective| objective.closest.as_ref());
        let rare = rare.iter().rev().filter_map(|condition| met[condition].as_ref());
        let mut seen = hashbrown::HashSet::new();
        let all = self.ordinary.iter().chain(closest).chain(rare).filter(|it| seen.insert(Arc::as_ptr(it)));
        States {
            variables: self.plant.variables.iter().map(|it| self.plant.cone.originals[it]).collect(),
            snapshots: all.take(MAX_SAMPLES).map(|waypoint| waypoint.values.clone()).collect(),
        }
    }

    /// The present state of a lane, which is saved once a step.
    fn waypoint(&mut self, lane: usize, saved: &mut [Option<Arc<Waypoint>>; LANES]) -> Arc<Waypoint> {
        let save = || {
            let (Program { layout, evaluator, .. }, trip) = (&self.program, &mut self.trips[lane]);
            self.ticks += layout.ticks() + 100;
            let way = self.history.commit(&mut trip.log);
            Arc::new(Waypoint {
                values: layout.save(evaluator, lane).into(),
                depth: trip.depth,
                way,
                _census: self.census.clone(),
            })
        };
        saved[lane].get_or_insert_with(save).clone()
    }
}

/// Whether a row has the wanted truth value in one of some lanes.
pub(super) fn any(row: &Row, wanted: bool, lanes: &Row) -> bool {
    let flip = word::from_bool(!wanted);
    row.iter().zip(lanes).fold(0, |found, (truth, lane)| found | (truth ^ flip) & lane) != 0
}
