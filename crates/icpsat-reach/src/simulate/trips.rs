//! What each lane does: where its trips start, and which inputs change on the way.
//!
//! Controllers reach their deep states when inputs hold still at extreme values, and their shallow ones
//! when inputs jump about. So each trip has its own pace of change and its own taste for extremes, and each
//! lane its own length of trip, which gives short and long ones equal time.

use fastrand::Rng;
use icpsat_solver::{Budget, Options};
use icpsat_term::lanes::{Evaluator, LANES};

use super::guide::{ObjectiveId, Waypoint, early};
use super::history::{Change, Log};
use super::push::push;
use super::query;
use super::simulator::Simulator;
use super::wishes::Wish;

/// The longest trip of each lane, before it is prolonged.
const LENGTHS: [u32; LANES / 2] = [3, 3, 4, 6, 8, 12, 16, 24, 40, 64, 128, 160, 256, 600, 1500, 4000];
/// The length from which a trip that is closing in lets all lanes coast.
const LONG: u32 = 1024;
/// One trip in this many has no objective.
const EXPLORING: u8 = 5;
/// The chance in 256 that a trip with an objective is a push.
const PUSHING: u8 = 96;
/// For a trip with an objective, how many inputs may change at its start, and how many on the way.
const MUTATIONS: [u32; 9] = [0, 1, 1, 2, 3, 4, 6, 10, 20];
const MOVERS: [u32; 8] = [0, 0, 0, 0, 1, 1, 2, 6];
/// The changes past which a trip that has found nothing ends.
const MAX_PENDING: usize = 1 << 19;
/// The cost of drawing and logging one value, and of planning one trip.
const TICKS_PER_CHANGE: u64 = 35;
const TICKS_PER_TRIP: u64 = 250;
/// How often other inputs are tried for one step that the guard refuses.
const MAX_STUMBLES: u32 = 8;
/// The budget of an objective's first solver query. Later ones get multiples.
const QUERY_TICKS: u64 = 300_000;
/// The most steps of a solver query.
const QUERY_STEPS: usize = 4;

#[derive(Default)]
pub(super) struct Trip {
    pub(super) depth: u32,
    pub(super) log: Log,
    /// The find that this run has made, if it has not been handed out.
    pub(super) find: Option<usize>,
    objective: Option<ObjectiveId>,
    /// The steps that were planned, and those that are left.
    length: u32,
    left: u32,
    /// The depth at which it last came closer to its objective than any trip before, and its score there.
    record: Option<u32>,
    best: f64,
    /// The failed attempts at the present step.
    stumbles: u32,
    /// The chance in 256 that a drawn value is an end of its range.
    boldness: u8,
    /// The inputs that change on the way, the most steps between changes, and the depth of the next.
    movers: Vec<usize>,
    pace: u32,
    due: u32,
    /// Planned changes, latest first, and the depth at which those from the solver end.
    plan: Vec<Change>,
    plan_end: u32,
}

impl Trip {
    pub(super) fn is_planned(&self) -> bool {
        self.depth < self.plan_end
    }

    pub(super) fn set(&mut self, evaluator: &mut Evaluator, lane: usize, position: usize, word: u64) {
        if std::mem::replace(&mut evaluator.input_mut(position)[lane], word) != word {
            self.log.pending.push(Change { step: self.depth, position: position as u32, word });
        }
    }

    /// Ends a step.
    pub(super) fn pass(&mut self) {
        (self.depth, self.left, self.stumbles) = (self.depth + 1, self.left.saturating_sub(1), 0);
    }

    /// Whether it has left its first state, and is not trying a step again.
    pub(super) fn is_under_way(&self) -> bool {
        self.depth > 0 && self.stumbles == 0 && !self.is_planned()
    }

    /// If it only has to wait, the steps that are left and its objective.
    pub(super) fn waiting(&self) -> Option<(u32, ObjectiveId)> {
        (self.length >= LONG && self.is_closing_in()).then_some((self.left, self.objective?))
    }

    /// Notes its score so many steps ahead, which is a record if it beats its last.
    pub(super) fn note_score(&mut self, ahead: u32, score: f64) {
        if score < self.best {
            (self.record, self.best) = (Some(self.depth + ahead), score);
        }
    }

    /// Ends steps in which its inputs were held, and puts off what it had planned for them.
    pub(super) fn coast(&mut self, steps: u32) {
        self.depth += steps;
        self.left = self.left.saturating_sub(steps);
        self.plan.iter_mut().for_each(|change| change.step += steps);
    }

    /// Whether it has been the closest to its objective of late.
    fn is_closing_in(&self) -> bool {
        self.record.is_some_and(|depth| self.depth - depth <= self.length.div_ceil(4))
    }

    /// Notes that a step was impossible, and tells whether it is tried again.
    pub(super) fn stumble(&mut self, may_retry: bool) -> bool {
        self.stumbles += 1;
        if !may_retry || self.stumbles > MAX_STUMBLES {
            self.left = 0;
        }
        self.left > 0
    }

    /// Leaves time to see what comes of a discovery.
    pub(super) fn prolong(&mut self) {
        self.left = self.left.max(4);
    }

    pub(super) fn note_record(&mut self, objective: ObjectiveId, score: f64) {
        if self.objective == Some(objective) {
            (self.record, self.best) = (Some(self.depth), score);
        }
    }
}

impl Simulator {
    /// Gives a lane its inputs for the next step, on a new trip if the last has ended.
    pub(super) fn drive(&mut self, lane: usize, budget: &mut Budget) {
        let trip = &mut self.trips[lane];
        let is_too_deep = trip.depth as usize > *self.depths.end() || trip.log.pending.len() > MAX_PENDING;
        if trip.left == 0 || is_too_deep {
            if trip.is_closing_in() && trip.stumbles == 0 && !is_too_deep {
                trip.length *= 2;
                trip.left = trip.length;
            } else {
                self.start_trip(lane, budget);
            }
        }
        let trip = &mut self.trips[lane];
        while let Some(change) = trip.plan.pop_if(|change| change.step == trip.depth) {
            trip.set(&mut self.program.evaluator, lane, change.position as usize, change.word);
        }
        if trip.stumbles > 0 {
            trip.plan_end = 0;
            trip.plan.clear();
            let odds = trip.stumbles;
            for index in 0..self.program.inputs.len() {
                if self.rng.u32(..MAX_STUMBLES) < odds {
                    self.draw(lane, self.program.inputs[index]);
                }
            }
        } else if trip.depth >= trip.due {
            trip.due = trip.depth + self.rng.u32(1..=trip.pace);
            for index in 0..trip.movers.len() {
                if self.rng.bool() {
                    self.draw(lane, self.trips[lane].movers[index]);
                }
            }
        }
    }

    fn start_trip(&mut self, lane: usize, budget: &mut Budget) {
        let longest = LENGTHS[lane % LENGTHS.len()];
        let length = self.rng.u32(longest / 2 + 1..=longest);
        let explores = self.rng.u8(..EXPLORING) == 0;
        let objective = self.guide.choose(&mut self.rng).filter(|_| !explores);
        let trip = &mut self.trips[lane];
        trip.log.pending.clear();
        trip.movers.clear();
        *trip = Trip {
            log: std::mem::take(&mut trip.log),
            movers: std::mem::take(&mut trip.movers),
            objective,
            length,
            left: length,
            boldness: [30, 100, 180, 250][self.rng.usize(..4)],
            pace: 1 << self.rng.u32(..=length.ilog2()),
            ..Trip::default()
        };
        self.ticks += TICKS_PER_TRIP + self.program.layout.ticks();
        match objective {
            Some(objective) => self.pursue(lane, objective, budget),
            None => self.explore(lane),
        }
        let trip = &mut self.trips[lane];
        trip.due = trip.depth + self.rng.u32(1..=trip.pace);
        trip.left += (*self.depths.start().min(self.depths.end()) as u32).saturating_sub(trip.depth);
    }

    /// Starts a trip with no aim, from the first state or a rare one.
    fn explore(&mut self, lane: usize) {
        let start = if self.rng.u8(..4) > 0 { self.guide.frontier(&mut self.rng) } else { None };
        self.place(lane, start.as_deref());
        let [redrawn, restless] =
            [[16, 64, 128, 256], [0, 20, 80, 256]].map(|odds| odds[self.rng.usize(..4)]);
        for index in 0..self.program.inputs.len() {
            let position = self.program.inputs[index];
            if start.is_some() && self.rng.u32(..256) < redrawn {
                self.draw(lane, position);
            }
            self.trips[lane].movers.extend((self.rng.u32(..256) < restless).then_some(position));
        }
    }

    /// Starts a trip toward an objective.
    fn pursue(&mut self, lane: usize, id: ObjectiveId, budget: &mut Budget) {
        let objective = &mut self.guide.objectives[id];
        objective.count_trip();
        let closest = objective.closest.clone();
        let near = self.guide.neighbours(&self.plant, self.guide.condition(id), &mut self.ticks);
        let example =
            (self.rng.u8(..3) == 0).then(|| self.guide.example(&near.conditions, &mut self.rng)).flatten();
        let start = match (closest, example) {
            // The state is from one of the two, and the inputs that matter to the other are from that.
            (Some(closest), Some((condition, example))) => {
                let (start, donor, inputs) = match self.rng.bool() {
                    true => {
                        (closest, example, self.guide.neighbours(&self.plant, condition, &mut self.ticks))
                    }
                    false => (example, closest, near.clone()),
                };
                self.place(lane, Some(&start));
                let count = self.rng.usize(..=inputs.inputs.len());
                for &position in &inputs.inputs[..count] {
                    self.trips[lane].set(
                        &mut self.program.evaluator,
                        lane,
                        position,
                        donor.values.words[position],
                    );
                }
                self.ticks += 8 * count as u64;
                Some(start)
            }
            (closest, example) => {
                let start = closest.or(example.map(|example| example.1));
                self.place(lane, start.as_deref());
                start
            }
        };
        if start.is_some_and(|start| self.ask_solver(lane, id, &start, budget)) {
            return;
        }
        if self.push_credit > 0 && self.rng.u8(..) < PUSHING {
            return self.push(lane, id);
        }
        for _ in 0..MUTATIONS[self.rng.usize(..MUTATIONS.len())] {
            let Some(position) = early(&near.inputs, &mut self.rng) else { break };
            let (trip, evaluator) = (&mut self.trips[lane], &mut self.program.evaluator);
            let source = self.plant.sources[position].as_ref().expect("a drawn input");
            let word = source.mutate(&mut self.rng, trip.boldness, evaluator.input(position)[lane]);
            trip.set(evaluator, lane, position, word);
            self.ticks += 2 * TICKS_PER_CHANGE;
        }
        for _ in 0..MOVERS[self.rng.usize(..MOVERS.len())] {
            self.trips[lane].movers.extend(early(&near.inputs, &mut self.rng));
        }
    }

    /// Holds the inputs that push toward an objective; some trips push the other way first, to gain momentum.
    fn push(&mut self, lane: usize, id: ObjectiveId) {
        let (case, trip) = (&self.guide.objectives[id].case, &mut self.trips[lane]);
        let before = self.ticks;
        let mut plan = |case: &[Wish], step: u32, rng: &mut Rng| {
            let mut settings = push(&mut self.plant, case, rng, &mut self.ticks);
            // The rest stay as they are in a state that is close already.
            settings.truncate(if rng.bool() { usize::MAX } else { rng.usize(..=settings.len()) + 1 });
            settings.into_iter().map(move |(position, word)| Change { step, position: position as u32, word })
        };
        let run_up = if self.rng.u8(..4) == 0 { self.rng.u32(..trip.length) } else { 0 };
        trip.plan.extend(plan(case, trip.depth + run_up, &mut self.rng));
        if run_up > 0 {
            let opposite = Vec::from_iter(case.iter().map(|&wish| Wish { wanted: !wish.wanted, ..wish }));
            trip.plan.extend(plan(&opposite, trip.depth, &mut self.rng));
        }
        self.push_credit -= (self.ticks - before) as i64;
    }

    /// Lets the solver plan a trip, if it is its turn, and tells whether it did.
    fn ask_solver(&mut self, lane: usize, id: ObjectiveId, start: &Waypoint, budget: &mut Budget) -> bool {
        let objective = &mut self.guide.objectives[id];
        if self.query_credit <= 0 || objective.failures < 8 * (objective.queries + 1) {
            return false;
        }
        let steps = 1 + objective.queries as usize % QUERY_STEPS;
        objective.queries += 1;
        let (options, before) = (Options { seed: self.rng.u64(..), ..Options::default() }, budget.spent());
        let plan = budget.overdraw(QUERY_TICKS * u64::from(objective.queries), |budget| {
            query::plan(&mut self.plant, start, &objective.case, steps, &options, budget)
        });
        self.query_credit -= (budget.spent() - before) as i64;
        let Some(plan) = plan else { return false };
        let trip = &mut self.trips[lane];
        (trip.plan, trip.plan_end) = (plan, trip.depth + steps as u32);
        trip.left += steps as u32;
        true
    }

    /// Puts a lane in a saved state, or else in a first state with new inputs.
    fn place(&mut self, lane: usize, start: Option<&Waypoint>) {
        let values = start.map_or(&self.origin, |start| &*start.values);
        self.program.layout.load(&[values], &mut self.program.evaluator, lane);
        (self.trips[lane].depth, self.trips[lane].log.last) =
            start.map_or((0, None), |start| (start.depth, start.way));
        if start.is_none() {
            // The witness meets conditions that chance would not.
            let [latches, inputs] = [4, 16].map(|odds| self.rng.u8(..odds) > 0);
            for index in 0..if latches { self.program.free_latches.len() } else { 0 } {
                self.draw(lane, self.program.free_latches[index]);
            }
            for index in 0..if inputs { self.program.inputs.len() } else { 0 } {
                self.draw(lane, self.program.inputs[index]);
            }
        }
    }

    fn draw(&mut self, lane: usize, position: usize) {
        let (trip, source) =
            (&mut self.trips[lane], self.plant.sources[position].as_ref().expect("a drawn variable"));
        trip.set(&mut self.program.evaluator, lane, position, source.draw(&mut self.rng, trip.boldness));
        self.ticks += TICKS_PER_CHANGE;
    }
}
