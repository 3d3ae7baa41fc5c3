//! Moving the limit of a bound as far as a solver confirms.
//!
//! Round limits are tried first: they halve the gap as well as any, read better and are easier to decide.

use icpsat_num::{Rank, Scale};
use icpsat_term::Term;

use super::oracle::Reply;
use super::work::Work;
use crate::Bound;

/// After this many equal replies in a row the limit is likely at one end of the gap, so that is tried.
const STREAK: i32 = 3;
/// The queries for making one limit rounder.
const TRIES_TO_ROUND: usize = 16;

/// The limits that lie strictly between one that is confirmed and one that is not.
///
/// They are ranks, but either end may be one step outside the limits that a bound can have.
pub(super) struct Gap {
    bound: Bound,
    good: i128,
    bad: i128,
}

impl Gap {
    /// From a bound to the end of its scale, through the weaker bounds or through the stronger ones.
    pub(super) fn beyond(bound: Bound, weaker: bool) -> Self {
        Self { bound, good: bound.limit.0.into(), bad: end(bound.scale, bound.at_most == weaker) }
    }

    /// From the bound that no value meets through all weaker ones.
    pub(super) fn whole(term: Term, scale: Scale, at_most: bool) -> Self {
        let bound = Bound { term, scale, limit: scale.range().lo, at_most };
        Self { bound, good: end(scale, !at_most), bad: end(scale, at_most) }
    }

    /// The furthest bound in the gap that `ask` confirms, by a refutation.
    pub(super) fn furthest(
        mut self,
        work: &mut Work,
        mut ask: impl FnMut(&mut Work, Bound) -> Reply,
    ) -> Option<Bound> {
        let (mut furthest, mut streak) = (None, 0);
        while self.good.abs_diff(self.bad) > 1 {
            let limit = match streak {
                STREAK => self.bad - self.direction(),
                _ if streak == -STREAK => self.good + self.direction(),
                _ => self.roundest(self.good + self.direction()),
            };
            match ask(work, self.at(limit)) {
                Reply::Refuted(_) => {
                    (self.good, furthest, streak) = (limit, Some(self.at(limit)), streak.max(0) + 1);
                }
                Reply::Open => break,
                reply => {
                    self.exclude(work, limit, &reply);
                    streak = streak.min(0) - 1;
                }
            }
        }
        furthest
    }

    /// The roundest bound in the gap that `ask` confirms, if it is rounder than the one at its start.
    pub(super) fn rounder(
        mut self,
        work: &mut Work,
        mut ask: impl FnMut(&mut Work, Bound) -> Reply,
    ) -> Option<Bound> {
        for _ in 0..TRIES_TO_ROUND {
            let limit = Some(self.roundest(self.good)).filter(|&limit| limit != self.good)?;
            match ask(work, self.at(limit)) {
                Reply::Refuted(_) => return Some(self.at(limit)),
                reply => self.exclude(work, limit, &reply),
            }
        }
        None
    }

    fn direction(&self) -> i128 {
        (self.bad - self.good).signum()
    }

    fn at(&self, limit: i128) -> Bound {
        Bound { limit: Rank(limit as i64), ..self.bound }
    }

    /// Notes a limit that failed. A model also fails all limits that leave its value on the same side.
    fn exclude(&mut self, work: &mut Work, limit: i128, reply: &Reply) {
        let is_rising = self.direction() > 0;
        self.bad = limit;
        if let Reply::Model(model) = reply {
            let rank = i128::from(self.bound.scale.rank(&model.value(work.terms, self.bound.term)).0);
            self.bad = if is_rising {
                rank.clamp(self.good + 1, limit)
            } else {
                (rank - 1).clamp(limit, self.good - 1)
            };
        }
    }

    /// The limit from `first` to the far end of the gap whose constant has the most trailing zeros.
    fn roundest(&self, first: i128) -> i128 {
        let last = self.bad - self.direction();
        let (low, high) = (first.min(last), first.max(last));
        match self.bound.scale {
            // The rank of a negative float is the complement of its magnitude.
            Scale::Float(_) if high < 0 => !roundest(!high, !low),
            Scale::Float(_) => roundest(low, high),
            scale => {
                let shift = scale.offset() + i128::from(!self.bound.at_most);
                roundest(low + shift, high + shift) - shift
            }
        }
    }
}

/// The limit just past the last one, or just before the first.
fn end(scale: Scale, upper: bool) -> i128 {
    if upper { scale.range().hi.0.into() } else { i128::from(scale.range().lo.0) - 1 }
}

/// The integer from `low` to `high` with the most trailing zeros.
fn roundest(low: i128, high: i128) -> i128 {
    let (sign, least, most) = match (low, high) {
        (1.., _) => (1, low, high),
        (_, ..0) => (-1, -high, -low),
        _ => return 0,
    };
    let zeros = ((least - 1) ^ most).ilog2();
    sign * (most >> zeros << zeros)
}
