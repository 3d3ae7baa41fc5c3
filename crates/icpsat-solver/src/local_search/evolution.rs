//! Differential evolution, with one member of the population in each lane.
//!
//! A member moves toward a good one, plus a multiple of the difference of two others, and stays there
//! unless that costs more. The population takes the shape of the valley that it lies in, so its
//! differences point along it, where no change of a single variable helps.

use fastrand::Rng;
use icpsat_num::Rank;
use icpsat_term::IdVec;
use icpsat_term::lanes::LANES;

use super::cost::{Costs, Metric, cheapest};
use super::domain::Input;
use super::landscape::Landscape;

/// Generations without progress before the population is drawn anew.
const PATIENCE: u32 = 20;
/// Progress is a total cost below this share of the record.
const PROGRESS: f64 = 0.99;
/// A leader is the best of this many random members.
const TOURNAMENT: usize = 3;
/// The least multiple of a difference; the greatest is one. Smaller ones make the population collapse.
const LEAST_FACTOR: f64 = 0.4;
/// With more variables than this, the differences of the members miss many directions.
const SPANNED_VARIABLES: usize = LANES / 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Evolution {
    members: IdVec<Input, [Rank; LANES]>,
    trials: IdVec<Input, [Rank; LANES]>,
    costs: Costs,
    metric: Metric,
    /// The total cost when there last was progress, and the generations left to beat it.
    record: f64,
    patience: u32,
    restarts: u32,
}

impl Evolution {
    /// The ticks that it deserves for so many of the walks.
    pub(super) fn share(landscape: &Landscape, walked: u64) -> u64 {
        walked / landscape.space.domains.len().div_ceil(SPANNED_VARIABLES).max(1) as u64
    }

    pub(super) fn step(&mut self, landscape: &mut Landscape, rng: &mut Rng) {
        if self.patience == 0 {
            self.restart(landscape, rng);
        } else {
            self.breed(landscape, rng);
        }
        for (input, ranks) in self.trials.entries() {
            ranks.iter().enumerate().for_each(|(lane, &rank)| landscape.set(input, lane, rank));
        }
        let costs = landscape.measure(self.metric, &[]);
        for (lane, &cost) in costs.iter().enumerate() {
            if cost <= self.costs[lane] {
                self.costs[lane] = cost;
                self.members
                    .iter_mut()
                    .zip(self.trials.iter())
                    .for_each(|(member, trial)| member[lane] = trial[lane]);
            }
        }
        let total: f64 = self.costs.iter().sum();
        if total < self.record * PROGRESS {
            (self.record, self.patience) = (total, PATIENCE);
        }
        self.patience -= 1;
    }

    fn restart(&mut self, landscape: &Landscape, rng: &mut Rng) {
        self.restarts += 1;
        self.metric = if self.restarts.is_multiple_of(2) { Metric::Ranks } else { Metric::Values };
        self.trials =
            landscape.space.domains.iter().map(|domain| [(); LANES].map(|()| domain.spread(rng))).collect();
        self.members.clone_from(&self.trials);
        self.costs.fill(f64::INFINITY);
        self.record = f64::INFINITY;
    }

    fn breed(&mut self, landscape: &Landscape, rng: &mut Rng) {
        let recipes = [(); LANES].map(|()| {
            let rivals = [(); TOURNAMENT].map(|()| rng.usize(..LANES));
            let leader = cheapest(&self.costs, rivals.into_iter());
            (leader, rng.usize(..LANES), rng.usize(..LANES), LEAST_FACTOR + (1.0 - LEAST_FACTOR) * rng.f64())
        });
        for (input, domain) in landscape.space.domains.entries() {
            let members = &self.members[input];
            let numbers = members.map(|rank| domain.number(rank));
            for (lane, &(leader, a, b, factor)) in recipes.iter().enumerate() {
                let amount = factor * (numbers[leader] - numbers[lane] + numbers[a] - numbers[b]);
                self.trials[input][lane] = domain.shifted(members[lane], amount);
            }
        }
    }
}
