//! Bounds on terms, and the formulas that state them.

use std::ops::Not;

use icpsat_num::{Enclosure, Format, Interval, Op, Rank, Scale};
use icpsat_term::{Term, Terms};

/// The statement that a term's rank is at most `limit`, or that it is above it.
///
/// NaN has the greatest rank, so a float that is above a limit may be NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    /// What is bounded.
    pub term: Term,
    /// The order on its values.
    pub scale: Scale,
    /// A rank on the scale, and not the last.
    pub limit: Rank,
    /// Whether the term is at most the limit, rather than above it.
    pub at_most: bool,
}

impl Not for Bound {
    type Output = Self;

    fn not(self) -> Self {
        Self { at_most: !self.at_most, ..self }
    }
}

impl Bound {
    /// The bounds that keep a term within a non-empty interval.
    pub fn around(term: Term, scale: Scale, interval: Interval) -> impl Iterator<Item = Self> {
        let range = scale.range();
        let lower = (interval.lo > range.lo).then(|| Self {
            term,
            scale,
            limit: interval.lo.previous(),
            at_most: false,
        });
        lower.into_iter().chain((interval.hi < range.hi).then_some(Self {
            term,
            scale,
            limit: interval.hi,
            at_most: true,
        }))
    }

    /// Whether the bound holds of a value with this rank.
    pub fn admits(self, rank: Rank) -> bool {
        (rank <= self.limit) == self.at_most
    }

    /// Whether every value that this bound admits is admitted by another on the same term and scale.
    pub fn implies(self, other: Self) -> bool {
        (self.term, self.scale, self.at_most) == (other.term, other.scale, other.at_most)
            && if self.at_most { self.limit <= other.limit } else { self.limit >= other.limit }
    }

    /// The bound as a formula.
    pub fn formula(self, terms: &mut Terms) -> Term {
        let Self { term, scale, limit, at_most } = self;
        let (formula, says_at_most) = match scale {
            Scale::Bool => (term, false),
            Scale::Mode => {
                let modes =
                    Interval::new(Rank::ZERO, limit).ranks().map(|rank| self.compare(terms, Op::Eq, rank));
                let cases: Vec<Term> = modes.collect();
                (terms.any(&cases), true)
            }
            Scale::Integer(view, _) if at_most => (self.compare(terms, Op::BvLe(view), limit), true),
            Scale::Integer(view, _) => {
                let least = terms.constant(scale.value(limit.next()));
                (terms.apply(Op::BvLe(view), &[least, term]), false)
            }
            Scale::Real if Enclosure(Interval::point(limit)).upper().is_open => {
                let least = terms.constant(scale.value(limit.next()));
                (terms.apply(Op::NumLe, &[least, term]), false)
            }
            Scale::Whole | Scale::Real => (self.compare(terms, Op::NumLe, limit), true),
            Scale::Float(format) if limit == format.infinity_rank() => (terms.is_nan(term), false),
            Scale::Float(_) if limit == Rank::NEGATIVE_ZERO => (terms.apply(Op::FpIsNegative, &[term]), true),
            Scale::Float(format) if digits(format, limit.next()) < digits(format, limit) => {
                (self.compare(terms, Op::FpLt, limit.next()), true)
            }
            Scale::Float(_) => (self.compare(terms, Op::FpLe, limit), true),
        };
        if says_at_most == at_most { formula } else { terms.not(formula) }
    }

    fn compare(self, terms: &mut Terms, op: Op, rank: Rank) -> Term {
        let constant = terms.constant(self.scale.value(rank));
        terms.apply(op, &[self.term, constant])
    }
}

/// The length of a float in decimal: `x < 251` reads better than `x <= 250.99998`.
fn digits(format: Format, rank: Rank) -> usize {
    icpsat_num::Float::from_rank(format, rank).to_string().len()
}
