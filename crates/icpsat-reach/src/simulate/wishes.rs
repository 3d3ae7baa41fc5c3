//! Wishes for a truth value, and the cases in which they come true.
//!
//! A wish is taken apart along the logic of its formula, the choices in the operands of a comparison, and
//! the bits of a mask. It holds exactly if all wishes of one of its cases hold.

use icpsat_num::{BitVec, Interval, Op, Scale, Signedness, Sort};
use icpsat_term::lanes::word;
use icpsat_term::{Term, Terms};

use super::plant::Plant;
use crate::cone::Cone;

/// The widest vector whose equations are taken bit by bit.
const WIDEST_MASK: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Wish {
    pub(super) term: Term,
    /// The bit that is meant, if the term is a vector.
    pub(super) bit: Option<u32>,
    pub(super) wanted: bool,
}

/// Wishes that must hold together.
pub(super) type Case = Vec<Wish>;

impl Wish {
    pub(super) fn new(term: Term, wanted: bool) -> Self {
        Self { term, bit: None, wanted }
    }

    /// The same wish of another term.
    pub(super) fn of(self, term: Term) -> Self {
        Self { term, ..self }
    }

    /// The formula that holds if the wish does.
    pub(super) fn formula(self, terms: &mut Terms) -> Term {
        let truth = self.bit.map_or(self.term, |bit| {
            let one = terms.constant(BitVec::new(1, 1u8));
            let bit = terms.rewrite(Op::Extract { high: bit, low: bit }, &[self.term]);
            terms.rewrite(Op::Eq, &[bit, one])
        });
        if self.wanted { truth } else { terms.rewrite(Op::Not, &[truth]) }
    }

    /// The operator and the sides, if this is about a comparison of narrow numbers.
    pub(super) fn comparison(self, terms: &Terms) -> Option<(Op, [Term; 2])> {
        match terms.application(self.term)? {
            (op @ (Op::Eq | Op::BvLe(_) | Op::FpLe | Op::FpLt | Op::FpEq), &[a, b]) => {
                let sort = terms.sort(a);
                (sort.is_narrow() && matches!(sort, Sort::BitVec(_) | Sort::Float(_))).then_some((op, [a, b]))
            }
            _ => None,
        }
    }

    /// The cases, without those that constants or ranges rule out, or `None` if the wish has no parts.
    pub(super) fn cases(self, cone: &mut Cone) -> Option<Vec<Case>> {
        if let Some(truth) = self.constant(cone) {
            return Some(Vec::from_iter(truth.then(Vec::new)));
        }
        let mut cases = self.split(&mut cone.terms)?;
        cases.retain(|case| case.iter().all(|wish| wish.constant(cone) != Some(false)));
        cases.iter_mut().for_each(|case| case.retain(|wish| wish.constant(cone).is_none()));
        Some(cases)
    }

    /// For a wish of a latch, or of its comparison with a constant, the one that makes it true a step later.
    pub(super) fn of_next_value(self, plant: &mut Plant) -> Option<Self> {
        if let Some(next) = plant.next(self.term) {
            return Some(self.of(next));
        }
        let (op, sides) = self.comparison(&plant.cone.terms)?;
        let [a, b] = sides.map(|side| plant.next(side).or(plant.cone.terms.value(side).map(|_| side)));
        Some(self.of(plant.cone.terms.rewrite(op, &[a?, b?])))
    }

    fn constant(self, cone: &Cone) -> Option<bool> {
        if let Some((op, sides)) = self.comparison(&cone.terms) {
            let view = if let Op::BvLe(view) = op { view } else { Signedness::Unsigned };
            let [(scale, a), (other_scale, b)] = [cone.range(sides[0], view)?, cone.range(sides[1], view)?];
            let is_ordered = scale == other_scale && Scale::of(scale.sort(), view) == Some(scale);
            // The gap of one rank is for the two zeros.
            let is_below = |x: Interval, y: Interval| x.hi < y.lo && x.hi.distance(y.lo) > 1;
            let has_nan = matches!(scale, Scale::Float(format) if b.hi == format.nan_rank());
            return match op {
                _ if !is_ordered => None,
                _ if is_below(b, a) => Some(!self.wanted),
                Op::Eq | Op::FpEq => is_below(a, b).then_some(!self.wanted),
                _ => (is_below(a, b) && !has_nan).then_some(self.wanted),
            };
        }
        let value = cone.terms.value(self.term).filter(|value| value.sort().is_narrow())?;
        Some((word::from_value(value) >> self.bit.unwrap_or(0) & 1 == 1) == self.wanted)
    }

    fn split(self, terms: &mut Terms) -> Option<Vec<Case>> {
        if let Some((op, sides)) = self.comparison(terms) {
            return self.split_comparison(terms, op, sides);
        }
        let at = |term, bit| Some(vec![vec![Self { term, bit: Some(bit), ..self }]]);
        let opposite = Self { wanted: !self.wanted, ..self };
        match (terms.application(self.term)?, self.bit) {
            ((Op::Not | Op::BvNot, &[operand]), _) => Some(vec![vec![opposite.of(operand)]]),
            ((op @ (Op::And | Op::BvAnd | Op::Or | Op::BvOr), operands), _) => {
                let parts = operands.iter().map(|&operand| self.of(operand));
                Some(junction(matches!(op, Op::And | Op::BvAnd) == self.wanted, parts))
            }
            ((Op::Ite, &[test, a, b]), _) => Some(choice(test, [self.of(a), self.of(b)])),
            ((Op::Eq, &[a, b]), _) if terms.sort(a) == Sort::Bool => {
                Some(choice(a, [self.of(b), opposite.of(b)]))
            }
            ((Op::Extract { low, .. }, &[operand]), Some(bit)) if terms.sort(operand).is_narrow() => {
                at(operand, bit + low)
            }
            ((Op::Concat, &[high, low]), Some(bit)) => match bit.checked_sub(terms.sort(low).width()) {
                Some(bit) => at(high, bit),
                None => at(low, bit),
            },
            _ => None,
        }
    }

    fn split_comparison(self, terms: &mut Terms, op: Op, sides: [Term; 2]) -> Option<Vec<Case>> {
        for side in 0..2 {
            let (this, other) = (sides[side], terms.value(sides[1 - side]));
            match (terms.application(this), other) {
                (Some((Op::Ite, &[test, a, b])), _) if sides[0] != sides[1] => {
                    let arms = [a, b].map(|arm| {
                        let mut sides = sides;
                        sides[side] = arm;
                        self.of(terms.rewrite(op, &sides))
                    });
                    return Some(choice(test, arms));
                }
                (Some((Op::BvAnd | Op::BvOr | Op::Concat | Op::Extract { .. }, _)), Some(value))
                    if op == Op::Eq && value.sort().width() <= WIDEST_MASK =>
                {
                    let pattern = word::from_value(value);
                    let bit = |bit: u32| Self {
                        term: this,
                        bit: Some(bit),
                        wanted: (pattern >> bit & 1 == 1) == self.wanted,
                    };
                    return Some(junction(self.wanted, (0..value.sort().width()).map(bit)));
                }
                _ => {}
            }
        }
        None
    }
}

fn junction(needs_all: bool, parts: impl Iterator<Item = Wish>) -> Vec<Case> {
    if needs_all { vec![parts.collect()] } else { parts.map(|part| vec![part]).collect() }
}

fn choice(test: Term, [then, otherwise]: [Wish; 2]) -> Vec<Case> {
    vec![vec![Wish::new(test, true), then], vec![Wish::new(test, false), otherwise]]
}
