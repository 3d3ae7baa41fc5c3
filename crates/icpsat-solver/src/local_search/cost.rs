//! How far each goal is from being met, in every lane.
//!
//! A cost is zero exactly if the goal is met, and never NaN. A violated comparison costs more the farther
//! its sides are apart; a conjunction costs the sum of its parts, and a disjunction the least.

use icpsat_num::{Scale, Signedness};
use icpsat_term::IdVec;
use icpsat_term::lanes::{Evaluator, LANES, Row, word};
use multiversion::multiversion;

use super::goals::{Atom, Goal, GoalId, Goals};

/// A cost for each lane.
pub(super) type Costs = [f64; LANES];

/// The gap to NaN, and the most that any gap counts: sums of many are still finite.
const WIDEST_GAP: f64 = 1e150;

/// What any violation costs by [`Metric::Ranks`], beside the up to 64 of its gap.
const PRICE: f64 = 64.0;
/// The gap of an atom that compares nothing: halfway between the least and the greatest.
const FLAG_GAP: f64 = 32.0;

/// How the distance between the sides of a comparison is measured.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Metric {
    /// The logarithm of the distance in ranks, plus a fixed price. All comparisons count about the same,
    /// whatever their scale.
    #[default]
    Ranks,
    /// The difference of the values. Under linear constraints the total has no local minimum.
    Values,
}

/// The first of some lanes with the least cost.
pub(super) fn cheapest(costs: &Costs, lanes: impl Iterator<Item = usize>) -> usize {
    lanes.min_by(|&a, &b| costs[a].total_cmp(&costs[b])).expect("at least one lane")
}

/// The sums over all assertions.
#[derive(Clone, Debug, Default)]
pub(super) struct Totals {
    pub(super) cost: Costs,
    pub(super) violated: [u64; LANES],
}

/// Computes the cost of every goal from the evaluator's outputs. `weights` has one entry for each root,
/// or none.
#[multiversion(targets("x86_64+avx2+fma+bmi2"))]
pub(super) fn measure(
    goals: &Goals,
    evaluator: &Evaluator,
    metric: Metric,
    weights: &[f64],
    costs: &mut IdVec<GoalId, Costs>,
) -> Totals {
    for (id, goal) in goals.goals.entries() {
        costs[id] = match goal {
            Goal::Atom(atom) => atom_costs(atom, evaluator, metric),
            Goal::All(parts) => fold(parts, costs, |sum, cost| lesser(sum + cost, WIDEST_GAP)),
            Goal::Any(parts) => fold(parts, costs, lesser),
        };
    }
    let mut totals = Totals::default();
    for (index, &root) in goals.roots.iter().enumerate() {
        let weight = weights.get(index).unwrap_or(&1.0);
        for (lane, &cost) in costs[root].iter().enumerate() {
            totals.cost[lane] += weight * cost;
            totals.violated[lane] += u64::from(cost > 0.0);
        }
    }
    totals
}

#[inline(always)]
fn fold(parts: &[GoalId], costs: &IdVec<GoalId, Costs>, combine: impl Fn(f64, f64) -> f64) -> Costs {
    let mut result = costs[parts[0]];
    for &part in &parts[1..] {
        for (result, &cost) in result.iter_mut().zip(&costs[part]) {
            *result = combine(*result, cost);
        }
    }
    result
}

#[inline(always)]
fn atom_costs(atom: &Atom, evaluator: &Evaluator, metric: Metric) -> Costs {
    let truth = evaluator.output(atom.truth);
    let wanted = word::from_bool(atom.wanted);
    if truth.iter().fold(0, |missed, truth| missed | (truth ^ wanted)) == 0 {
        return [0.0; LANES];
    }
    let Some((scale, [a, b])) = atom.sides else {
        let cost = if let Metric::Ranks = metric { PRICE + FLAG_GAP } else { 1.0 };
        return unless_met([truth; 3], wanted, |_, _| cost);
    };
    let rows = [truth, evaluator.output(a), evaluator.output(b)];
    // Flipping the sign bit turns the signed order into the unsigned one.
    let sign = if let Scale::Integer(Signedness::Signed, width) = scale { 1 << (width - 1) } else { 0 };
    let integers = |a: u64, b: u64| (a ^ sign).abs_diff(b ^ sign) as f64;
    match (scale, metric) {
        (Scale::Float(_), Metric::Ranks) => unless_met(rows, wanted, |a, b| {
            let unordered = f64::from_bits(a).is_nan() | f64::from_bits(b).is_nan();
            PRICE + logarithm(if unordered { u64::MAX } else { order(a).abs_diff(order(b)) } as f64)
        }),
        (Scale::Float(_), Metric::Values) => unless_met(rows, wanted, |a, b| {
            let (a, b) = (f64::from_bits(a), f64::from_bits(b));
            lesser((a - b).abs() + f64::MIN_POSITIVE, WIDEST_GAP)
        }),
        (_, Metric::Ranks) => unless_met(rows, wanted, |a, b| PRICE + logarithm(integers(a, b))),
        (_, Metric::Values) => unless_met(rows, wanted, |a, b| integers(a, b) + 1.0),
    }
}

#[inline(always)]
fn unless_met([truth, a, b]: [&Row; 3], wanted: u64, gap: impl Fn(u64, u64) -> f64) -> Costs {
    let mut costs = [0.0; LANES];
    for lane in 0..LANES {
        costs[lane] = f64::from_bits(gap(a[lane], b[lane]).to_bits() & (truth[lane] ^ wanted));
    }
    costs
}

/// The lesser number, or `b` if `a` is NaN: one instruction, which [`f64::min`] is not.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The rank of a double.
#[inline(always)]
fn order(word: u64) -> i64 {
    if (word as i64) < 0 { word as i64 ^ i64::MAX } else { word as i64 }
}

/// The binary logarithm of `1 + x`, linear between powers of two: that is what a double's bits are.
#[inline(always)]
fn logarithm(x: f64) -> f64 {
    ((1.0 + x).to_bits() - 1f64.to_bits()) as f64 * f64::EPSILON
}
