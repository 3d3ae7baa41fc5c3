//! A weighted walk that changes one variable at a time.
//!
//! One lane holds the current point, and the others each change a variable of a violated assertion. The
//! walk moves to the cheapest lane. Where that gains little, the violated assertions gain weight, until
//! mending one is worth breaking others.

use fastrand::Rng;
use icpsat_num::Rank;
use icpsat_term::lanes::LANES;
use icpsat_term::{Id, Model};

use super::cost::{Costs, Metric, cheapest};
use super::domain::{Input, Point};
use super::goals::Atom;
use super::landscape::Landscape;

/// The lane of the current point.
const STAY: usize = 0;
/// The most lanes that go to secant moves.
const SECANTS: usize = 8;
/// A step that gains less than this, which is the halving of one gap, counts as stuck.
const LEAST_GAIN: f64 = 1.0;
/// What a violated assertion's weight, at first one, gains when the walk is stuck.
const WEIGHT_STEP: f64 = 2.0;
/// The share of moves that take any variable: descent rarely reaches those deep in a term.
const BLIND_SHARE: f64 = 0.1;
/// The steps of the shortest walk, beside one for each variable.
const SHORTEST_WALK: u64 = 50;
/// At a restart, this many lanes give all variables alike the same draw. In a long chain of like
/// operations, independent draws almost surely overflow or vanish somewhere.
const UNIFORM_LANES: usize = LANES / 2;

#[derive(Clone, Copy, Debug)]
struct Move {
    input: Input,
    rank: Rank,
    /// The atom that it tries to mend.
    atom: Atom,
}

#[derive(Clone, Debug)]
pub(super) struct Walk {
    point: Point,
    /// The lane in which the point was last measured, and the assertions that it violates.
    lane: usize,
    violated: Vec<usize>,
    weights: Vec<f64>,
    /// Moves that the last step gives reason to try.
    secants: Vec<Move>,
    steps_left: u64,
    restarts: u64,
}

impl Walk {
    /// A walk that begins with a restart.
    pub(super) fn new(landscape: &Landscape) -> Self {
        Self {
            point: landscape.best().clone(),
            lane: STAY,
            violated: Vec::new(),
            weights: vec![1.0; landscape.assertion_count()],
            secants: Vec::new(),
            steps_left: 0,
            restarts: 0,
        }
    }

    /// A walk that begins at a model, which is measured at once.
    pub(super) fn from_model(landscape: &mut Landscape, model: &Model) -> Self {
        let mut walk = Self { steps_left: length(landscape, 1), ..Self::new(landscape) };
        for (input, domain) in landscape.space.domains.entries() {
            if let Some(value) = model.variables.get(&domain.variable) {
                walk.point[input] = domain.rank(value);
            }
        }
        walk.recover(landscape);
        walk
    }

    /// `measured` says that the landscape still describes the last step of this walk.
    pub(super) fn step(&mut self, landscape: &mut Landscape, rng: &mut Rng, measured: bool) {
        if self.steps_left == 0 {
            self.restart(landscape, rng);
        } else if measured {
            self.advance(landscape, rng);
        } else {
            self.recover(landscape);
        }
    }

    fn restart(&mut self, landscape: &mut Landscape, rng: &mut Rng) {
        let restarts = self.restarts + 1;
        *self = Self { restarts, steps_left: length(landscape, restarts), ..Self::new(landscape) };
        for lane in 0..LANES {
            let mut source = rng.fork();
            let start = source.clone();
            for input in landscape.space.domains.ids() {
                if lane < UNIFORM_LANES {
                    source.clone_from(&start);
                }
                landscape.set(input, lane, landscape.space.draw(input, &mut source));
            }
        }
        let costs = landscape.measure(Metric::Ranks, &self.weights);
        self.go_to_cheapest(landscape, &costs);
    }

    /// Measures the current point again, after others have used the landscape.
    fn recover(&mut self, landscape: &mut Landscape) {
        landscape.fill(&self.point);
        let costs = landscape.measure(Metric::Ranks, &self.weights);
        self.go_to_cheapest(landscape, &costs);
    }

    fn advance(&mut self, landscape: &mut Landscape, rng: &mut Rng) {
        self.steps_left -= 1;
        landscape.fill(&self.point);
        let mut moves = [None; LANES];
        for (lane, slot) in moves.iter_mut().enumerate().skip(STAY + 1) {
            *slot = self.secants.pop().or_else(|| self.propose(landscape, rng));
            if let Some(Move { input, rank, .. }) = *slot {
                landscape.set(input, lane, rank);
            }
        }
        let costs = landscape.measure(Metric::Ranks, &self.weights);

        let tried = moves.iter().enumerate().filter_map(|(lane, &tried)| Some((lane, tried?)));
        let secants =
            tried.rev().filter_map(|(lane, tried)| secant(landscape, &self.point, tried, lane, rng));
        self.secants.extend(secants.take(SECANTS));
        self.go_to_cheapest(landscape, &costs);
        if costs[STAY] - costs[self.lane] < LEAST_GAIN {
            self.violated.iter().for_each(|&assertion| self.weights[assertion] += WEIGHT_STEP);
        }
    }

    /// Among equals it takes the last lane, so that the walk crosses plateaus.
    fn go_to_cheapest(&mut self, landscape: &Landscape, costs: &Costs) {
        self.lane = cheapest(costs, (0..LANES).rev());
        self.point = landscape.point(self.lane);
        self.violated.clear();
        self.violated.extend(landscape.violated(self.lane));
    }

    fn propose(&self, landscape: &mut Landscape, rng: &mut Rng) -> Option<Move> {
        let assertion = self.violated[rng.usize(..self.violated.len())];
        let (atom, mut input) = landscape.blame(assertion, self.lane, rng)?;
        if rng.f64() < BLIND_SHARE {
            input = Input::from_index(rng.usize(..self.point.len()));
        }
        let (domain, now) = (&landscape.space.domains[input], self.point[input]);
        let rank = match (rng.u8(..8), landscape.sides(&atom, self.lane)) {
            _ if domain.is_discrete() => landscape.space.draw(input, rng),
            // This mends the atom if the variable is its other side.
            (0, Some(sides)) => domain.jitter(domain.nearest(sides[rng.usize(..2)]), rng),
            (1..4, _) => landscape.space.draw(input, rng),
            _ => domain.leap(now, rng),
        };
        Some(Move { input, rank, atom })
    }
}

/// The steps of a walk, counted from one. Every second is twice as long, every fourth four times, and so on.
fn length(landscape: &Landscape, count: u64) -> u64 {
    (SHORTEST_WALK + landscape.space.domains.len() as u64) << count.trailing_zeros()
}

/// Where the sides of an atom meet on the line through `point` and a move that was tried in `lane`.
fn secant(landscape: &Landscape, point: &Point, tried: Move, lane: usize, rng: &mut Rng) -> Option<Move> {
    let gap = |lane| landscape.sides(&tried.atom, lane).map(|[a, b]| a - b);
    let (before, after) = (gap(STAY)?, gap(lane)?);
    let (domain, now) = (&landscape.space.domains[tried.input], point[tried.input]);
    let amount = (domain.number(tried.rank) - domain.number(now)) * (before / (before - after));
    amount.is_normal().then(|| Move { rank: domain.jitter(domain.shifted(now, amount), rng), ..tried })
}
