//! What the strategies share: a point in each lane, its costs, and the best point so far.
//!
//! Costs and sides describe the points of the last [`Landscape::measure`], even after new ones are set.

use fastrand::Rng;
use icpsat_num::{Interval, Rank, Scale, Signedness};
use icpsat_term::lanes::{Evaluator, LANES, word};
use icpsat_term::{Functions, Id, IdVec, Term, Terms};

use super::cost::{self, Costs, Metric};
use super::domain::{Domain, Input, Point, Space};
use super::goals::{Atom, Goal, GoalId, Goals};
use super::support::Support;

/// The work of measuring one goal.
const GOAL_TICKS: u64 = 20;
/// The work of setting a variable in all lanes to the same value.
const FILL_TICKS: u64 = 10;
/// The work of choosing and setting a variable in one lane.
const SET_TICKS: u64 = 15;
/// The work of one random step down a goal or a term.
const DESCENT_TICKS: u64 = 5;
/// The work of a step apart from all that.
const STEP_TICKS: u64 = 200;

#[derive(Clone, Debug)]
pub(super) struct Landscape {
    pub(super) space: Space,
    /// The work done so far.
    pub(super) ticks: u64,
    goals: Goals,
    support: Support,
    evaluator: Evaluator,
    costs: IdVec<GoalId, Costs>,
    best: Point,
    /// The number of assertions that the best point violates.
    fewest: u64,
}

impl Landscape {
    pub(super) fn new(
        terms: &Terms,
        assertions: &[Term],
        bounds: impl Fn(Term) -> Option<(Scale, Interval)>,
    ) -> Self {
        let cone = terms.cone(assertions);
        let space = Space::new(terms, &cone, bounds);
        let goals = Goals::new(terms, assertions);
        let inputs: Vec<Term> = space.domains.iter().map(|domain| domain.variable).collect();
        Self {
            ticks: 0,
            support: Support::new(terms, &cone, &space),
            evaluator: Evaluator::new(terms, &inputs, &goals.outputs),
            costs: vec![[0.0; LANES]; goals.goals.len()].into(),
            best: space.domains.iter().map(|domain| domain.nearest(0.0)).collect(),
            fewest: u64::MAX,
            space,
            goals,
        }
    }

    pub(super) fn is_solved(&self) -> bool {
        self.fewest == 0
    }

    pub(super) fn best(&self) -> &Point {
        &self.best
    }

    pub(super) fn assertion_count(&self) -> usize {
        self.goals.roots.len()
    }

    /// Puts a point into every lane.
    pub(super) fn fill(&mut self, point: &Point) {
        for (input, domain) in self.space.domains.entries() {
            if domain.narrow {
                self.evaluator.input_mut(input.index()).fill(word::from_rank(domain.scale, point[input]));
            } else {
                self.evaluator.fill(input.index(), &domain.value(point[input]));
            }
        }
        self.ticks += FILL_TICKS * point.len() as u64;
    }

    /// Sets a variable in one lane.
    #[inline]
    pub(super) fn set(&mut self, input: Input, lane: usize, rank: Rank) {
        let domain = &self.space.domains[input];
        if domain.narrow {
            self.evaluator.input_mut(input.index())[lane] = word::from_rank(domain.scale, rank);
        } else {
            self.evaluator.set(input.index(), lane, &domain.value(rank));
        }
        self.ticks += SET_TICKS;
    }

    /// The point in a lane.
    pub(super) fn point(&self, lane: usize) -> Point {
        let rank = |(input, domain): (Input, &Domain)| match domain.narrow {
            true => word::to_rank(domain.scale, self.evaluator.input(input.index())[lane]),
            false => domain.rank(&self.evaluator.input_value(input.index(), lane)),
        };
        self.space.domains.entries().map(rank).collect()
    }

    /// The total cost in each lane. `weights` has one entry for each assertion, or none.
    pub(super) fn measure(&mut self, metric: Metric, weights: &[f64]) -> Costs {
        self.evaluator.run(&Functions::default());
        let totals = cost::measure(&self.goals, &self.evaluator, metric, weights, &mut self.costs);
        self.ticks += STEP_TICKS + self.evaluator.ticks() + GOAL_TICKS * self.costs.len() as u64;
        let lane = (0..LANES).min_by_key(|&lane| totals.violated[lane]).expect("there are lanes");
        if totals.violated[lane] < self.fewest {
            (self.best, self.fewest) = (self.point(lane), totals.violated[lane]);
        }
        totals.cost
    }

    /// The positions of the assertions that are false in a lane.
    pub(super) fn violated(&self, lane: usize) -> impl Iterator<Item = usize> {
        (0..self.goals.roots.len())
            .filter(move |&assertion| self.costs[self.goals.roots[assertion]][lane] > 0.0)
    }

    /// A random atom that is to blame for a violated assertion, and a variable that it depends on.
    pub(super) fn blame(&mut self, assertion: usize, lane: usize, rng: &mut Rng) -> Option<(Atom, Input)> {
        let mut goal = self.goals.roots[assertion];
        loop {
            match &self.goals.goals[goal] {
                Goal::Atom(atom) => {
                    let (input, forks) = self.support.draw(atom.term, rng)?;
                    self.ticks += DESCENT_TICKS * forks;
                    return Some((*atom, input));
                }
                Goal::All(parts) | Goal::Any(parts) => {
                    let (before, after) = parts.split_at(rng.usize(..parts.len()));
                    goal = *after.iter().chain(before).find(|&&part| self.costs[part][lane] > 0.0)?;
                    self.ticks += DESCENT_TICKS;
                }
            }
        }
    }

    /// The numbers that an atom compares in a lane.
    pub(super) fn sides(&self, atom: &Atom, lane: usize) -> Option<[f64; 2]> {
        let (scale, sides) = atom.sides?;
        Some(sides.map(|side| match (scale, self.evaluator.output(side)[lane]) {
            (Scale::Float(_), word) => f64::from_bits(word),
            (Scale::Integer(Signedness::Signed, width), word) => word::signed(width, word) as f64,
            (_, word) => word as f64,
        }))
    }
}
