//! The lanes in step: evaluation, and what is learnt from it.
//!
//! At the end of each epoch the program is compiled anew, for only the latches that the open roots depend
//! on, the conditions that have not been met and their distances.

use std::ops::RangeInclusive;
use std::sync::Arc;

use fastrand::Rng;
use icpsat_solver::Budget;
use icpsat_term::Functions;
use icpsat_term::lanes::{LANES, Row, word};

use super::guide::{Guide, Waypoint};
use super::history::{History, Link};
use super::plant::Plant;
use super::program::{GUARD, INIT, Program};
use super::steering::Steering;
use super::trips::Trip;
use super::wishes::Wish;
use crate::cone::{Cone, TICKS_PER_TERM};
use crate::ranges::Ranges;
use crate::replay::Run;
use crate::snapshot::Snapshot;

/// The steps of the first epoch, which has no objectives.
const FIRST_EPOCH: u64 = 96;
/// The least steps of the later ones.
const TURN: u64 = 300;
/// How many times the steps that it could have afforded so far a trip may need to reach its objective.
const PATIENCE: u64 = 256;
/// The cost of looking at one row, and of the bookkeeping of one step.
pub(super) const TICKS_PER_ROW: u64 = 26;
const TICKS_PER_STEP: u64 = 400;
/// The cost of making a program, in runs of it.
const STEPS_PER_COMPILATION: u64 = 80;
/// How much more effort goes into the lanes than into solver queries, and than into pushes.
const TICKS_PER_QUERY_TICK: u64 = 8;
const TICKS_PER_PUSH_TICK: u64 = 3;

pub(super) struct Simulator {
    pub(super) plant: Plant,
    pub(super) program: Program,
    pub(super) guide: Guide,
    pub(super) trips: Vec<Trip>,
    pub(super) rng: Rng,
    /// The initial values, and the witness for the variables without one.
    pub(super) origin: Snapshot,
    pub(super) depths: RangeInclusive<usize>,
    /// The steps done, and the ticks that have not been charged yet.
    pub(super) steps: u64,
    pub(super) ticks: u64,
    /// The ticks that solver queries, pushes and coasting may take. They are earned by ordinary steps.
    pub(super) query_credit: i64,
    pub(super) push_credit: i64,
    pub(super) coast_credit: i64,
    steering: Option<Steering>,
    pub(super) history: History,
    /// The memory past which it starts over.
    room: usize,
    /// States drawn evenly from all steps.
    pub(super) ordinary: Vec<Arc<Waypoint>>,
    /// Every waypoint has a clone.
    pub(super) census: Arc<()>,
    epoch_end: u64,
    /// All ticks so far, and what a step adds to a distance in this epoch.
    spent: u64,
    pub(super) toll: f64,
    /// The step at which it last met a condition or came much closer to one.
    pub(super) last_advance: u64,
    /// The roots that have been reached but not handed out, the ends of their runs, and the step of the first.
    pub(super) reached: Vec<usize>,
    pub(super) finds: Vec<(Option<Link>, u32)>,
    pub(super) first_find: u64,
}

impl Simulator {
    pub(super) fn new(
        cone: Cone,
        depths: RangeInclusive<usize>,
        seed: u64,
        room: usize,
        budget: &mut Budget,
    ) -> Self {
        let mut plant = Plant::new(cone);
        let (steering, guide) = (Steering::new(&mut plant), Guide::default());
        let mut program = Program::new(&mut plant, &mut Guide::default(), None);
        let Cone { terms, machine, .. } = &plant.cone;
        for (position, &variable) in plant.variables.iter().enumerate() {
            let start = machine.latches.get(position).and_then(|latch| terms.value(latch.initial?));
            if let Some(value) = start.or_else(|| machine.witness.variables.get(&variable)) {
                program.evaluator.fill(position, value);
            }
        }
        budget.spend(3 * TICKS_PER_TERM * terms.count() as u64);
        Self {
            origin: program.layout.save(&program.evaluator, 0),
            plant,
            program,
            guide,
            trips: (0..LANES).map(|_| Trip::default()).collect(),
            rng: Rng::with_seed(seed),
            depths,
            steps: 0,
            ticks: 0,
            query_credit: 0,
            push_credit: 0,
            coast_credit: 0,
            steering,
            history: History::default(),
            room,
            ordinary: Vec::new(),
            census: Arc::default(),
            epoch_end: FIRST_EPOCH,
            spent: 0,
            toll: 0.0,
            last_advance: 0,
            reached: Vec::new(),
            finds: Vec::new(),
            first_find: 0,
        }
    }

    /// Whether it has no room or no root left.
    pub(super) fn is_spent(&self) -> bool {
        let waypoints = Arc::strong_count(&self.census) * size_of_val(&*self.origin.words);
        self.program.roots.is_empty() || self.history.bytes() + waypoints > self.room
    }

    /// Whether it has runs that it has not handed out.
    pub(super) fn has_finds(&self) -> bool {
        !self.finds.is_empty()
    }

    /// Whether it has met a condition, or come much closer to one, in the later part of its steps.
    pub(super) fn is_advancing(&self) -> bool {
        self.steps <= FIRST_EPOCH || self.last_advance > self.steps / 3
    }

    /// Takes the ranges of the whole machine, and gives up on the conditions that they settle.
    pub(super) fn take_ranges(&mut self, ranges: &Ranges) {
        self.plant.set_ranges(ranges);
        let is_settled = |(condition, _): &mut (Wish, usize)| self.plant.cone.ranges.is_fixed(condition.term);
        self.program.conditions.extract_if(.., is_settled).for_each(|(it, _)| self.guide.meet(it, None));
    }

    pub(super) fn retain_roots(&mut self, is_open: impl Fn(usize) -> bool) {
        for (root, _) in self.program.roots.extract_if(.., |&mut (root, _)| !is_open(root)) {
            // Most roots that others close cannot be reached.
            let root = self.plant.cone.roots[root];
            self.guide.abandon(&self.plant.cone.terms, self.plant.next(root).unwrap_or(root));
        }
    }

    /// Simulates until it returns some roots, with runs that reach them, or the budget ends.
    pub(super) fn advance(&mut self, budget: &mut Budget) -> Option<(Vec<usize>, Vec<Run>)> {
        loop {
            // A replay costs its deepest run, however many it has, so it pays to wait a little for more.
            let deepest = self.finds.iter().map(|find| u64::from(find.1)).max();
            let is_done = self.is_spent();
            if deepest.is_some_and(|depth| {
                is_done || self.finds.len() >= LANES || self.steps > self.first_find + depth / 2
            }) {
                return Some(self.hand_out());
            }
            if is_done || budget.is_exhausted() {
                return None;
            }
            if self.steps >= self.epoch_end
                || self.steps > FIRST_EPOCH && self.program.roots.len() <= self.program.root_count / 2
            {
                self.start_epoch();
            }
            (0..LANES).for_each(|lane| self.drive(lane, budget));
            self.step();
            self.query_credit += (self.ticks / TICKS_PER_QUERY_TICK) as i64;
            self.push_credit += (self.ticks / TICKS_PER_PUSH_TICK) as i64;
            if self.steering.is_none() {
                self.coast();
            }
            self.spent += self.ticks;
            budget.spend(std::mem::take(&mut self.ticks));
        }
    }

    fn start_epoch(&mut self) {
        let terms_before = self.plant.cone.terms.count();
        let mut program = Program::new(&mut self.plant, &mut self.guide, Some(&self.program.roots));
        for position in 0..self.plant.variables.len() {
            program.evaluator.copy_input(position, &self.program.evaluator, position);
        }
        let new_terms = (self.plant.cone.terms.count() - terms_before) as u64;
        self.ticks += TICKS_PER_TERM * new_terms + STEPS_PER_COMPILATION * program.evaluator.ticks();
        self.program = program;

        self.epoch_end = self.steps + TURN + self.steps / 16;
        let affordable = self.epoch_end.max(self.spent / self.program.coasting_ticks());
        self.toll = 1.0 / (PATIENCE * affordable) as f64;
    }

    /// Evaluates all lanes, takes note of what they have reached, and moves them on.
    fn step(&mut self) {
        if let Some(steering) = &mut self.steering {
            self.ticks += steering.ticks();
            for (position, row) in steering.propose(&self.program.evaluator, &mut self.rng) {
                for (lane, trip) in self.trips.iter_mut().enumerate().filter(|(_, trip)| !trip.is_planned()) {
                    trip.set(&mut self.program.evaluator, lane, position, row[lane]);
                }
            }
        }
        let Program { evaluator, latches, roots, conditions, objectives, .. } = &mut self.program;
        evaluator.run(&Functions::default());
        let rows = latches.len() + roots.len() + conditions.len() + 2 * objectives.len();
        self.ticks += evaluator.ticks() + TICKS_PER_ROW * rows as u64 + TICKS_PER_STEP;

        let (init, guard) = (evaluator.output(INIT), evaluator.output(GUARD));
        let exists: Row =
            std::array::from_fn(|lane| init[lane] | word::from_bool(self.trips[lane].depth > 0));
        let moves: Row = std::array::from_fn(|lane| exists[lane] & guard[lane]);
        let mut saved = [const { None }; LANES];
        self.note_roots(&exists);
        self.note_conditions(&moves, &mut saved);
        self.note_distances(&moves, &mut saved);
        self.note_sample(&moves, &mut saved);

        // A lane whose inputs fail the guard stays where it is, and tries others.
        let Program { evaluator, latches, layout, .. } = &mut self.program;
        let mut blocked = Vec::new();
        for (lane, trip) in self.trips.iter_mut().enumerate() {
            if moves[lane] == word::TRUE {
                trip.pass();
            } else if trip.stumble(exists[lane] == word::TRUE) {
                blocked.push((lane, layout.save(evaluator, lane)));
            }
        }
        latches.iter().for_each(|&(position, output)| evaluator.feed(output, position));
        blocked.iter().for_each(|(lane, values)| layout.load(&[values], evaluator, *lane));
        self.ticks += 2 * layout.ticks() * blocked.len() as u64;
        self.steps += 1;
    }

    fn hand_out(&mut self) -> (Vec<usize>, Vec<Run>) {
        self.trips.iter_mut().for_each(|trip| trip.find = None);
        let Plant { cone, variables, .. } = &self.plant;
        let run = |(way, depth): (Option<Link>, u32)| {
            let changes = self.history.changes(way).into_iter().filter_map(|change| {
                let variable = variables[change.position as usize];
                let value = word::to_value(cone.terms.sort(variable), change.word);
                // The inputs of the last step were not checked, and are not needed.
                let counts = change.step < depth || (change.position as usize) < self.plant.latch_count();
                counts.then(|| (change.step as usize, cone.originals[&variable], value))
            });
            Run { depth: depth as usize, changes: changes.collect(), functions: Functions::default() }
        };
        (std::mem::take(&mut self.reached), self.finds.drain(..).map(run).collect())
    }
}
