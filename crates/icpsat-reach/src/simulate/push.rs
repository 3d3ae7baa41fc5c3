//! Inputs that push toward a case, found by following it backward through the machine.
//!
//! A comparison wants one side up and the other down, a sum wants both operands to follow, a choice wants the
//! branch that can go farthest and the condition that selects it, and a latch wants the same of its next
//! value. Held for long, the inputs at the end of that walk drive filters and counters to their extremes.
//! Where wants collide the weightier wins: the one that can move the case most, give or take some chance.

use std::collections::BinaryHeap;

use fastrand::Rng;
use hashbrown::HashSet;
use icpsat_num::{Op, Scale, Signedness, Sort};
use icpsat_term::lanes::word;
use icpsat_term::{Term, TermMap};

use super::plant::Plant;
use super::wishes::Wish;

/// The most wants that are followed, and the cost of one.
const MAX_WANTS: usize = 300;
const TICKS_PER_WANT: u64 = 200;
/// The most values of one latch that are followed: enough for a way through a state machine.
const MAX_VISITS: u8 = 6;
/// The chance that a choice or a product does not take the way that its ranges favour.
const WHIM: f32 = 0.12;
/// Stands for the size of a number that has no known range.
const LARGE: f64 = 1e9;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Truth(Wish),
    /// That a number is large, or else small.
    Extreme(Term, bool),
}

struct Walk<'a> {
    plant: &'a mut Plant,
    rng: &'a mut Rng,
    /// By the bits of their weights, which are positive.
    wants: BinaryHeap<(u32, Want)>,
    /// The weight of the want that is being followed.
    weight: f32,
    /// How often each latch has been wanted at some value.
    visits: TermMap<u8>,
    settings: Vec<(usize, u64)>,
}

/// Words for the inputs at some positions, the weightiest first. Finding them adds to `ticks`.
pub(super) fn push(plant: &mut Plant, case: &[Wish], rng: &mut Rng, ticks: &mut u64) -> Vec<(usize, u64)> {
    let mut walk = Walk {
        plant,
        rng,
        wants: BinaryHeap::new(),
        weight: 1.0,
        visits: TermMap::new(),
        settings: Vec::new(),
    };
    case.iter().for_each(|&wish| walk.want(Want::Truth(wish), 1.0));
    let mut settled = HashSet::new();
    while let Some((weight, want)) = walk.wants.pop().filter(|_| settled.len() < MAX_WANTS) {
        walk.weight = f32::from_bits(weight);
        match want {
            Want::Truth(wish) if settled.insert(Wish { wanted: true, ..wish }) => walk.make_true(wish),
            Want::Extreme(term, up) if settled.insert(Wish::new(term, true)) => walk.drive(term, up),
            _ => {}
        }
    }
    *ticks += TICKS_PER_WANT * settled.len() as u64;
    walk.settings
}

impl Walk<'_> {
    fn want(&mut self, want: Want, share: f64) {
        let weight = self.weight * share as f32 * (1.0 - 0.1 * self.rng.f32());
        self.wants.extend((weight > 0.0).then_some((weight.to_bits(), want)));
    }

    fn make_true(&mut self, wish: Wish) {
        match wish.comparison(&self.plant.cone.terms) {
            Some((Op::FpLe | Op::FpLt | Op::BvLe(_), [a, b])) => {
                self.spread(&[(a, !wish.wanted), (b, wish.wanted)])
            }
            comparison => match (self.plant.cases(wish), comparison) {
                (Some(cases), _) => {
                    let case = self.rng.choice(cases).cloned().unwrap_or_default();
                    case.into_iter().for_each(|part| self.want(Want::Truth(part), 1.0));
                }
                (None, Some((_, sides))) if wish.wanted => self.equate(wish, sides),
                (None, _) => match wish.of_next_value(self.plant) {
                    Some(earlier) => self.want(Want::Truth(earlier), 1.0),
                    None if self.plant.cone.terms.sort(wish.term) == Sort::Bool => {
                        self.drive(wish.term, wish.wanted)
                    }
                    None => {}
                },
            },
        }
    }

    fn equate(&mut self, wish: Wish, [a, b]: [Term; 2]) {
        let (term, value) = if self.plant.cone.terms.value(a).is_some() { (b, a) } else { (a, b) };
        let [own, other] = [term, value].map(|side| self.extent(side));
        match (self.plant.drawn_input(term), self.plant.cone.terms.value(value)) {
            (Some(position), Some(value)) => self.settings.push((position, word::from_value(value))),
            // A counter would be followed back value by value.
            _ => match wish.of_next_value(self.plant).filter(|_| self.visit(term)) {
                Some(earlier) => self.want(Want::Truth(earlier), 1.0),
                None => self.want(Want::Extreme(term, other[0] + other[1] >= own[0] + own[1]), 1.0),
            },
        }
    }

    fn drive(&mut self, term: Term, up: bool) {
        if let Some(position) = self.plant.drawn_input(term) {
            return self
                .settings
                .extend(self.plant.sources[position].as_ref().map(|it| (position, it.extreme(up))));
        }
        if let Some(next) = self.plant.next(term) {
            return self.want(Want::Extreme(next, up), 1.0);
        }
        let Some((op, operands)) = self.plant.cone.terms.application(term) else { return };
        match (op, &operands.to_vec()[..]) {
            (Op::Ite, &[test, a, b]) => {
                let [reach_a, reach_b] = [a, b].map(|branch| self.extent(branch)[usize::from(up)]);
                let takes_a = if reach_a == reach_b {
                    self.rng.bool()
                } else {
                    ((reach_a > reach_b) == up) != self.is_whimsical()
                };
                self.want(Want::Extreme(if takes_a { a } else { b }, up), 1.0);
                self.want(Want::Truth(Wish::new(test, takes_a)), 0.8);
            }
            (Op::FpSub(_) | Op::BvSub, &[a, b]) => self.spread(&[(a, up), (b, !up)]),
            (Op::FpNeg | Op::BvNot, &[a]) => self.want(Want::Extreme(a, !up), 1.0),
            (Op::FpAbs, &[a]) => self.corner([a, a], up, |x, _| x.abs()),
            (Op::FpMul(_) | Op::BvMul, &[a, b]) => self.corner([a, b], up, |x, y| x * y),
            (Op::FpDiv(_) | Op::BvDiv(_), &[a, b]) => self.corner([a, b], up, |x, y| x / y),
            (_, operands) => self.spread(&Vec::from_iter(operands.iter().map(|&operand| (operand, up)))),
        }
    }

    /// Wants some summands up or down, each in proportion to its range.
    fn spread(&mut self, summands: &[(Term, bool)]) {
        let widths =
            Vec::from_iter(summands.iter().map(|&(term, _)| self.extent(term)).map(|[lo, hi]| hi - lo));
        let widest = widths.iter().copied().fold(0.0, f64::max);
        // The root keeps the small step of an integrator in play beside its large state.
        summands
            .iter()
            .zip(widths)
            .for_each(|(&(term, up), width)| self.want(Want::Extreme(term, up), (width / widest).sqrt()));
    }

    /// Wants two operands at the ends of their ranges at which `result` goes farthest.
    fn corner(&mut self, operands: [Term; 2], up: bool, result: fn(f64, f64) -> f64) {
        let [xs, ys] = operands.map(|operand| self.extent(operand));
        let mut corners = [[false, false], [false, true], [true, false], [true, true]];
        let reach =
            |[x, y]: [bool; 2]| result(xs[usize::from(x)], ys[usize::from(y)]) * if up { -1.0 } else { 1.0 };
        corners.sort_by(|&a, &b| reach(a).total_cmp(&reach(b)));
        let has_choice = xs[0] < xs[1] && ys[0] < ys[1];
        let corner = corners[if has_choice && (self.is_whimsical() || self.is_whimsical()) {
            self.rng.usize(1..4)
        } else {
            0
        }];
        operands.into_iter().zip(corner).for_each(|(operand, up)| self.want(Want::Extreme(operand, up), 1.0));
    }

    /// Counts a visit to a latch, and tells whether it is one of the first.
    fn visit(&mut self, latch: Term) -> bool {
        let visits = self.visits.entry(latch).or_default();
        *visits = visits.saturating_add(1);
        *visits <= MAX_VISITS
    }

    fn is_whimsical(&mut self) -> bool {
        self.rng.f32() < WHIM
    }

    /// The least and the greatest value of a number, roughly.
    fn extent(&self, term: Term) -> [f64; 2] {
        let Some((scale, interval)) = self.plant.cone.range(term, Signedness::Signed) else {
            return [-LARGE, LARGE];
        };
        [interval.lo, interval.hi].map(|rank| match scale {
            Scale::Float(format) => format.to_f64(rank.min(format.infinity_rank())).clamp(-LARGE, LARGE),
            _ => scale.integer(rank) as f64,
        })
    }
}
