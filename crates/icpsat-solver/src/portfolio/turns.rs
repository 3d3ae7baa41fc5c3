//! Whose turn it is. The strategy that has had least, for its share, goes next, and turns grow with the
//! time spent so that switching stays cheap.

use crate::{Options, Technique};

/// The shortest and the longest turn, in ticks. Most queries end within the first.
const SHORTEST_TURN: u64 = 200_000;
const LONGEST_TURN: u64 = 50_000_000;
/// The turn under [`Options::hasty`].
const HASTY_TURN: u64 = 2000;
/// Local search that has not succeeded after this many ticks seldom does, and its share falls to a quarter.
const LOCAL_SEARCH_PRIME: u64 = 30_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strategy {
    Intervals,
    Points,
    Bits,
}

pub(super) struct Turns {
    /// The strategies in the race, each with the ticks that it has had or has been made to wait.
    clocks: Vec<(Strategy, u64)>,
    total: u64,
    is_hasty: bool,
}

impl Turns {
    pub(super) fn new(options: &Options) -> Self {
        let mut clocks = vec![(Strategy::Intervals, 0)];
        clocks.extend(options.uses(Technique::LocalSearch).then_some((Strategy::Points, 0)));
        clocks.extend(options.uses(Technique::Bits).then_some((Strategy::Bits, 0)));
        if options.hasty {
            let first = options.seed as usize % clocks.len();
            clocks.rotate_left(first);
        }
        Self { clocks, total: 0, is_hasty: options.hasty }
    }

    pub(super) fn total(&self) -> u64 {
        self.total
    }

    /// The next strategy and the length of its turn, unless none is left that could refute the query.
    pub(super) fn next(&self) -> Option<(Strategy, u64)> {
        let &(strategy, _) = self.clocks.iter().min_by_key(|(_, clock)| clock)?;
        let is_hopeless =
            self.clocks.len() == 1 && strategy == Strategy::Points && self.total > LOCAL_SEARCH_PRIME;
        let ticks =
            if self.is_hasty { HASTY_TURN } else { (self.total / 8).clamp(SHORTEST_TURN, LONGEST_TURN) };
        (!is_hopeless).then_some((strategy, ticks))
    }

    pub(super) fn charge(&mut self, strategy: Strategy, ticks: u64) {
        self.total += ticks;
        let is_late =
            |&(other, clock): &(Strategy, u64)| other == Strategy::Points && clock > LOCAL_SEARCH_PRIME;
        let factor = if strategy == Strategy::Points && self.clocks.iter().any(is_late) { 4 } else { 1 };
        self.defer(strategy, ticks * factor);
    }

    /// Makes a strategy wait until the others have had this many more ticks.
    pub(super) fn defer(&mut self, strategy: Strategy, ticks: u64) {
        self.clocks.iter_mut().filter(|(other, _)| *other == strategy).for_each(|(_, clock)| *clock += ticks);
    }

    pub(super) fn retire(&mut self, strategy: Strategy) {
        self.clocks.retain(|&(other, _)| other != strategy);
    }
}
