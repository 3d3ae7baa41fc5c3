//! How far a state and its inputs are from a wish, as a term of sort `Float64` that is never NaN.
//!
//! A wish without parts costs one if it fails, and a comparison up to one more for its gap. A case costs
//! the sum of its wishes, and a wish the least of its cases. A failed wish of a latch also costs the same
//! wish of its next value, which brings in the conditions that enable a counter or a change of mode.

use hashbrown::HashMap;
use icpsat_num::{Format, Op, RoundingMode, Signedness, Sort};
use icpsat_term::lanes::word;
use icpsat_term::{Term, Terms};

use super::plant::Plant;
use super::wishes::Wish;

const DOUBLE: Format = Format::DOUBLE;
const NEAREST: RoundingMode = RoundingMode::NearestEven;
/// The distance of a wish that has no case.
const NEVER: f64 = 1e6;
/// How deep a wish is taken apart, which bounds the recursion here.
const MAX_NESTING: u32 = 24;
/// The steps that a wish is followed back.
const LOOK_BACK: u8 = 2;

/// How far back a wish has been followed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Past {
    steps: u8,
    /// The wish of a latch that led here. It has failed, so it is no way to make itself true.
    failed: Option<Wish>,
}

#[derive(Default)]
pub(super) struct Distances {
    known: HashMap<(Wish, Past), Term>,
    /// How many more wishes may be taken apart.
    allowance: usize,
}

impl Distances {
    /// The distance of a wish, for which up to `allowance` new wishes are taken apart.
    pub(super) fn of(&mut self, plant: &mut Plant, wish: Wish, allowance: usize) -> Term {
        self.allowance = allowance;
        self.wish(plant, wish, Past::default(), 0)
    }

    fn wish(&mut self, plant: &mut Plant, wish: Wish, past: Past, nesting: u32) -> Term {
        if let Some(&distance) = self.known.get(&(wish, past)) {
            return distance;
        }
        if self.allowance == 0 || nesting == MAX_NESTING {
            return leaf(&mut plant.cone.terms, wish, None);
        }
        self.allowance -= 1;
        let distance = if let Some(mut cases) = wish.cases(&mut plant.cone) {
            cases.retain(|case| past.failed.is_none_or(|failed| !case.contains(&failed)));
            let costs = Vec::from_iter(cases.into_iter().map(|case| {
                let parts =
                    Vec::from_iter(case.into_iter().map(|part| self.wish(plant, part, past, nesting + 1)));
                sum(&mut plant.cone.terms, &parts)
            }));
            let terms = &mut plant.cone.terms;
            let least = costs.into_iter().reduce(|a, b| terms.apply(Op::FpMin, &[a, b]));
            least.unwrap_or_else(|| number(terms, NEVER))
        } else {
            let earlier = if past.steps < LOOK_BACK { wish.of_next_value(plant) } else { None };
            let past = Past { steps: past.steps + 1, failed: Some(wish) };
            let earlier = earlier.map(|earlier| self.wish(plant, earlier, past, nesting + 1));
            leaf(&mut plant.cone.terms, wish, earlier)
        };
        self.known.insert((wish, past), distance);
        distance
    }
}

/// The sum of distances, each times its weight.
pub(super) fn weighted_sum(terms: &mut Terms, parts: &[(Term, f64)]) -> Term {
    let products = Vec::from_iter(parts.iter().map(|&(distance, weight)| {
        let factor = number(terms, weight);
        if weight == 1.0 { distance } else { terms.apply(Op::FpMul(NEAREST), &[distance, factor]) }
    }));
    sum(terms, &products)
}

/// The distance of a wish that is not taken apart, given that of having it true a step later.
fn leaf(terms: &mut Terms, wish: Wish, earlier: Option<Term>) -> Term {
    let [zero, one] = [0.0, 1.0].map(|value| number(terms, value));
    let mut parts = vec![one];

    // Mapped below one, so that a wish that holds is worth more than any number that are about to.
    let shares = Vec::from_iter(earlier.map(|it| squash(terms, it, 4.0)).into_iter().chain(gap(terms, wish)));
    let weighted = Vec::from_iter(shares.iter().map(|&share| (share, 1.0 / shares.len() as f64)));
    parts.push(weighted_sum(terms, &weighted));
    let (holds, cost) = (wish.formula(terms), sum(terms, &parts));
    terms.rewrite(Op::Ite, &[holds, zero, cost])
}

/// How far apart the sides of a comparison are, from zero to one.
fn gap(terms: &mut Terms, wish: Wish) -> Option<Term> {
    let (op, sides) = wish.comparison(terms)?;
    if matches!(op, Op::Eq | Op::FpEq) && !wish.wanted {
        return None;
    }
    let signedness = if let Op::BvLe(signedness) = op { signedness } else { Signedness::Unsigned };
    let [a, b] = sides.map(|side| match terms.sort(side) {
        Sort::Float(DOUBLE) => side,
        Sort::Float(_) => terms.rewrite(Op::FpToFp(DOUBLE, NEAREST), &[side]),
        _ => terms.rewrite(Op::IntToFp(signedness, DOUBLE, NEAREST), &[side]),
    });
    let threshold = terms.value(a).or(terms.value(b)).map(|value| f64::from_bits(word::from_value(value)));
    if threshold.is_some_and(|threshold| !threshold.is_finite()) {
        return None;
    }
    let difference = terms.apply(Op::FpSub(NEAREST), &[a, b]);
    let size = terms.apply(Op::FpAbs, &[difference]);
    let (share, one) = (squash(terms, size, 1.0 + threshold.unwrap_or(100.0).abs()), number(terms, 1.0));
    // The minimum skips NaN.
    Some(terms.apply(Op::FpMin, &[share, one]))
}

/// `x / (x + half)`.
fn squash(terms: &mut Terms, x: Term, half: f64) -> Term {
    let half = number(terms, half);
    let total = terms.apply(Op::FpAdd(NEAREST), &[x, half]);
    terms.apply(Op::FpDiv(NEAREST), &[x, total])
}

fn sum(terms: &mut Terms, parts: &[Term]) -> Term {
    let zero = number(terms, 0.0);
    let parts = parts.iter().copied().filter(|&part| part != zero);
    parts.reduce(|a, b| terms.apply(Op::FpAdd(NEAREST), &[a, b])).unwrap_or(zero)
}

fn number(terms: &mut Terms, value: f64) -> Term {
    terms.constant(word::to_value(Sort::Float(DOUBLE), value.to_bits()))
}
