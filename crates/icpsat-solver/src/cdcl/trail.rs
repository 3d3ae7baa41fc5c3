//! The trail: the current bounds, and the history that led to them.
//!
//! No interval is ever empty; a bound that would empty one is a conflict and is not pushed. The events
//! of each side form a chain from the tightest back to the oldest, which is how the moment when a
//! literal became true is found.

use icpsat_num::{Interval, Rank, Scale};
use icpsat_term::{Id, IdVec, id};

use super::clauses::ClauseId;
use super::constraints::ConstraintId;
use crate::lit::{Lit, Side, Var};

id!(
    /// A position on the trail.
    pub(crate) EventId
);

impl EventId {
    /// Stands for the range that a variable has from the start.
    pub(crate) const INITIAL: Self = Self(0);
}

/// The number of decisions in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Level(pub(crate) u32);

impl Level {
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Why a bound holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Decision,
    Clause(ClauseId),
    Constraint(ConstraintId),
}

/// The tightening of one bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub(crate) lit: Lit,
    pub(crate) previous: EventId,
    pub(crate) previous_bound: Rank,
    pub(crate) reason: Reason,
    pub(crate) level: Level,
    /// How many events of this side came before it in the same round of propagation.
    pub(crate) repeats: u32,
}

const _: () = assert!(size_of::<Event>() == 40);

pub(crate) struct Trail {
    bounds: IdVec<Side, Rank>,
    root_bounds: IdVec<Side, Rank>,
    latest: IdVec<Side, EventId>,
    scales: IdVec<Var, Scale>,
    pub(crate) events: IdVec<EventId, Event>,
    /// The first event of each level above the root.
    level_starts: Vec<EventId>,
    round_start: EventId,
}

impl Default for Trail {
    fn default() -> Self {
        let initial = Event {
            lit: Lit::TRUE,
            previous: EventId::INITIAL,
            previous_bound: Rank::MAX,
            reason: Reason::Decision,
            level: Level::ROOT,
            repeats: 0,
        };
        Self {
            bounds: IdVec::default(),
            root_bounds: IdVec::default(),
            latest: IdVec::default(),
            scales: IdVec::default(),
            events: vec![initial].into(),
            level_starts: Vec::new(),
            round_start: EventId::from_index(1),
        }
    }
}

impl Trail {
    pub(crate) fn add_var(&mut self, scale: Scale, range: Interval) -> Var {
        for bound in [range.hi, !range.lo] {
            self.bounds.push(bound);
            self.root_bounds.push(bound);
            self.latest.push(EventId::INITIAL);
        }
        self.scales.push(scale)
    }

    #[inline]
    pub(crate) fn scale(&self, var: Var) -> Scale {
        self.scales[var]
    }

    #[inline]
    pub(crate) fn bound(&self, side: Side) -> Rank {
        self.bounds[side]
    }

    #[inline]
    pub(crate) fn root_bound(&self, side: Side) -> Rank {
        self.root_bounds[side]
    }

    #[inline]
    pub(crate) fn interval(&self, var: Var) -> Interval {
        Interval::new(!self.bounds[var.lower()], self.bounds[var.upper()])
    }

    pub(crate) fn root_interval(&self, var: Var) -> Interval {
        Interval::new(!self.root_bounds[var.lower()], self.root_bounds[var.upper()])
    }

    #[inline]
    pub(crate) fn is_true(&self, lit: Lit) -> bool {
        self.bounds[lit.side()] <= lit.bound()
    }

    #[inline]
    pub(crate) fn is_false(&self, lit: Lit) -> bool {
        !self.bounds[!lit.side()] > lit.bound()
    }

    #[inline]
    pub(crate) fn is_true_at_root(&self, lit: Lit) -> bool {
        self.root_bounds[lit.side()] <= lit.bound()
    }

    #[inline]
    pub(crate) fn level(&self) -> Level {
        Level(self.level_starts.len() as u32)
    }

    pub(crate) fn open_level(&mut self) {
        self.level_starts.push(self.events.next_id());
    }

    /// The first event above a level.
    pub(crate) fn end_of(&self, level: Level) -> EventId {
        self.level_starts.get(level.index()).copied().unwrap_or(self.events.next_id())
    }

    /// Starts counting [`Event::repeats`] afresh.
    pub(crate) fn start_round(&mut self) {
        self.round_start = self.events.next_id();
    }

    /// The [`Event::repeats`] that a new event of this side would get.
    #[inline]
    pub(crate) fn repeats(&self, side: Side) -> u32 {
        let latest = self.latest[side];
        if latest >= self.round_start { self.events[latest].repeats + 1 } else { 0 }
    }

    /// Makes an open literal true.
    #[inline]
    pub(crate) fn push(&mut self, lit: Lit, reason: Reason) {
        debug_assert!(!self.is_true(lit) && !self.is_false(lit));
        let (side, level) = (lit.side(), self.level());
        let event = Event {
            lit,
            previous: self.latest[side],
            previous_bound: self.bounds[side],
            reason,
            level,
            repeats: self.repeats(side),
        };
        self.latest[side] = self.events.push(event);
        self.bounds[side] = lit.bound();
        if level == Level::ROOT {
            self.root_bounds[side] = lit.bound();
        }
    }

    /// Takes back all events above `level`, youngest first, and shows each to `undone`.
    #[inline]
    pub(crate) fn backtrack(&mut self, level: Level, mut undone: impl FnMut(&Event)) {
        let Some(&start) = self.level_starts.get(level.index()) else { return };
        self.level_starts.truncate(level.index());
        while self.events.next_id() > start
            && let Some(event) = self.events.pop()
        {
            self.bounds[event.lit.side()] = event.previous_bound;
            self.latest[event.lit.side()] = event.previous;
            undone(&event);
        }
    }

    /// The event that made a true literal true.
    #[inline]
    pub(crate) fn event_of(&self, lit: Lit) -> EventId {
        debug_assert!(self.is_true(lit));
        let mut id = self.latest[lit.side()];
        while id != EventId::INITIAL && self.events[id].previous_bound <= lit.bound() {
            id = self.events[id].previous;
        }
        id
    }

    /// The bound of a side just before an event, and the event that had set it.
    #[inline]
    pub(crate) fn bound_before(&self, side: Side, moment: EventId) -> (Rank, EventId) {
        let (mut bound, mut id) = (self.bounds[side], self.latest[side]);
        while id >= moment {
            (bound, id) = (self.events[id].previous_bound, self.events[id].previous);
        }
        (bound, id)
    }

    /// The bound that a side has from its scale alone.
    #[inline]
    pub(crate) fn scale_bound(&self, side: Side) -> Rank {
        let range = self.scales[side.var()].range();
        if side.is_lower() { !range.lo } else { range.hi }
    }

    /// `side <= bound`, or the constant that this is on the variable's scale.
    pub(crate) fn lit(&self, side: Side, bound: Rank) -> Lit {
        if bound >= self.scale_bound(side) {
            Lit::TRUE
        } else if bound < !self.scale_bound(!side) {
            Lit::FALSE
        } else {
            Lit::new(side, bound)
        }
    }
}
