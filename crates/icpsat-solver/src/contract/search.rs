//! Searches among ranks for the place where a monotone test changes.
//!
//! A guess only saves time: every rank that is cut off lies beyond one that was tested.

use icpsat_num::{Interval, Rank};

/// The ranks of `range` that pass two tests, each given with a guess at where it changes. The first
/// test fails only below some rank, and the second only above some rank.
#[inline(always)]
pub(super) fn between(
    range: Interval,
    (high_enough, guess_lo): (impl Fn(Rank) -> bool, impl FnOnce() -> Option<Rank>),
    (low_enough, guess_hi): (impl Fn(Rank) -> bool, impl FnOnce() -> Option<Rank>),
) -> Interval {
    let Some(lo) = first(range, high_enough, guess_lo) else { return Interval::EMPTY };
    let mirrored = !Interval::new(lo, range.hi);
    match first(mirrored, |rank| low_enough(!rank), || guess_hi().map(|guess| !guess)) {
        Some(hi) => Interval::new(lo, !hi),
        None => Interval::EMPTY,
    }
}

/// The least rank that passes.
#[inline(always)]
fn first(
    range: Interval,
    passes: impl Fn(Rank) -> bool,
    guess: impl FnOnce() -> Option<Rank>,
) -> Option<Rank> {
    if passes(range.lo) {
        return Some(range.lo);
    }
    if range.is_point() || !passes(range.hi) {
        return None;
    }
    let (mut failed, mut passed) = (range.lo, range.hi);
    // Gallop away from the guess until the change is bracketed, and then bisect.
    let mut probe = guess();
    let mut stride = 1i64;
    while failed.distance(passed) > 1 {
        let inside = Interval::new(failed.next(), passed.previous());
        let rank = match probe {
            Some(rank) if stride == 1 => inside.clamp(rank),
            Some(rank) if inside.contains(rank) => rank,
            _ => {
                probe = None;
                inside.middle()
            }
        };
        let step = if passes(rank) {
            passed = rank;
            -stride
        } else {
            failed = rank;
            stride
        };
        probe = probe.map(|_| Rank(rank.0.saturating_add(step)));
        stride = stride.saturating_mul(4);
    }
    Some(passed)
}
