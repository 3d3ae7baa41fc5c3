//! Vectors: an operator is computed on true integers, and its range is compared modulo the width.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{Interval, Op, Signedness};

use super::Application;
use crate::logic::rank_of;

/// The least and the greatest of some integers.
type Span = [i128; 2];

/// The range of a function that is monotone in each operand, unless it overflows.
fn corners([a, b]: Span, [c, d]: Span, function: impl Fn(i128, i128) -> Option<i128>) -> Option<Span> {
    let values = [function(a, c)?, function(a, d)?, function(b, c)?, function(b, d)?];
    Some([values.into_iter().min()?, values.into_iter().max()?])
}

/// The integers of a piece, which has one sign.
fn read(piece: Interval, width: u32, view: Signedness) -> Span {
    [piece.lo, piece.hi]
        .map(|rank| i128::from(rank.0) + if view == Unsigned && rank.0 < 0 { 1 << width } else { 0 })
}

impl Application {
    pub(super) fn may_hit_vectors(&self, part: &[Interval]) -> bool {
        use Op::*;
        let last = part.len() - 1;
        let width = |position: usize| self.operands[position].sort().width();
        let (x, y) = (|view| read(part[0], width(0), view), |view| read(part[last], width(last), view));
        let shifts = || y(Unsigned).map(|amount| amount.min(width(0).into()));
        let hits = |span: Option<Span>| span.is_none_or(|span| self.meets_modulo(span));
        // Either reading covers the products, and each can be the tighter one.
        let product = |factor: &dyn Fn(Signedness) -> Span| {
            [Signed, Unsigned].into_iter().all(|view| hits(corners(x(view), factor(view), i128::checked_mul)))
        };
        match self.op {
            BvLe(view) => {
                x(view)[0] <= y(view)[1] && self.meets(rank_of(true))
                    || x(view)[1] > y(view)[0] && self.meets(rank_of(false))
            }
            BvNot => hits(Some([!x(Signed)[1], !x(Signed)[0]])),
            BvAdd => hits(corners(x(Signed), y(Signed), i128::checked_add)),
            BvSub => hits(corners(x(Signed), y(Signed), i128::checked_sub)),
            BvMul => product(&y),
            BvShl => product(&|_| shifts().map(|amount| 1 << amount)),
            BvShr(view) => hits(corners(x(view), shifts(), |a, amount| Some(a >> amount))),
            BvDiv(view) => hits(quotients(x(view), y(view))),
            BvRem(view) => hits(remainders(x(view), y(view))),
            Concat => hits(corners(x(Signed), y(Unsigned), |high, low| Some((high << width(1)) + low))),
            Extract { low, .. } => hits(Some(x(Unsigned).map(|a| a >> low))),
            Extend(view, _) => hits(Some(x(view))),
            BvAnd | BvOr | BvXor => self.targets.iter().any(|&target| {
                has_bits(self.op, [x(Unsigned), y(Unsigned), read(target, width(0), Unsigned)], width(0))
            }),
            _ => true,
        }
    }

    /// Whether some integer of a span is congruent to a target.
    pub(super) fn meets_modulo(&self, [lo, hi]: Span) -> bool {
        let mask = (1 << self.result.sort().width()) - 1;
        self.targets.iter().any(|target| {
            let start = i128::from(target.lo.0).wrapping_sub(lo) & mask;
            start <= hi.saturating_sub(lo) || start + i128::from(target.width()) > mask
        })
    }
}

fn quotients(x: Span, y: Span) -> Option<Span> {
    corners(x, y, |a, b| a.checked_div(b).or(Some(if a < 0 { 1 } else { -1 })))
}

fn remainders(x: Span, y: Span) -> Option<Span> {
    match quotients(x, y)? {
        _ if y[0] == 0 => Some(x),
        [lo, hi] if lo == hi => corners(x, y, |a, b| a.checked_sub(lo.checked_mul(b)?)),
        _ => {
            let largest = y[0].abs().max(y[1].abs()) - 1;
            Some([x[0].max(-largest).min(0), x[1].min(largest).max(0)])
        }
    }
}

/// Whether two operands and their bitwise result can lie in these unsigned spans.
///
/// The bits are chosen from the top. A state says, for each end of each span, whether the bits so far
/// equal those of that end, and a word holds the set of all states that can be reached.
fn has_bits(op: Op, spans: [Span; 3], width: u32) -> bool {
    let mut states: u64 = 1 << 0b11_1111;
    for index in (0..width).rev() {
        let ends = |end: usize| spans.iter().fold(0, |bits, span| 2 * bits + (span[end] >> index & 1) as u32);
        let (lows, highs) = (ends(0), ends(1));
        let mut rest = std::mem::take(&mut states);
        while rest != 0 {
            let (at_low, at_high) = (rest.trailing_zeros() >> 3, rest.trailing_zeros() & 0b111);
            rest &= rest - 1;
            for (a, b) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let result = match op {
                    Op::BvAnd => a & b,
                    Op::BvOr => a | b,
                    _ => a ^ b,
                };
                let bits = a << 2 | b << 1 | result;
                if at_low & lows & !bits == 0 && at_high & !highs & bits == 0 {
                    states |= 1 << ((at_low & !(bits ^ lows)) << 3 | at_high & !(bits ^ highs));
                }
            }
        }
    }
    states != 0
}
