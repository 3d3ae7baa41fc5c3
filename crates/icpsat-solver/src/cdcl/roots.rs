//! An index of the root events of each side that has several.
//!
//! A search can move one root bound a hundred thousand times. Closing a proof looks all over that history,
//! and would take quadratic time along the trail's chains.

use hashbrown::HashMap;
use icpsat_num::Rank;
use icpsat_term::Id;

use super::trail::{EventId, Level, Trail};
use crate::lit::{Lit, Side};

#[derive(Default)]
pub(super) struct RootIndex {
    /// Oldest first.
    histories: HashMap<Side, Vec<EventId>>,
    /// How many events have been looked at.
    count: usize,
}

impl RootIndex {
    pub(super) fn catch_up(&mut self, trail: &Trail) {
        let end = trail.end_of(Level::ROOT).index();
        for id in (std::mem::replace(&mut self.count, end)..end).map(EventId::from_index) {
            let event = &trail.events[id];
            if event.previous != EventId::INITIAL {
                self.histories.entry(event.lit.side()).or_insert_with(|| vec![event.previous]).push(id);
            }
        }
    }

    /// The first indexed event of a side that is not early.
    fn first(&self, side: Side, is_early: impl Fn(&EventId) -> bool) -> Option<EventId> {
        let history = self.histories.get(&side)?;
        history.get(history.partition_point(is_early)).copied()
    }

    /// Like [`Trail::event_of`].
    pub(super) fn event_of(&self, trail: &Trail, lit: Lit) -> EventId {
        match self.first(lit.side(), |&id| !trail.events[id].lit.implies(lit)) {
            Some(id) if trail.events[id].previous_bound <= lit.bound() => EventId::INITIAL,
            Some(id) => id,
            None => trail.event_of(lit),
        }
    }

    /// Like [`Trail::bound_before`].
    #[inline]
    pub(super) fn bound_before(&self, trail: &Trail, side: Side, moment: EventId) -> (Rank, EventId) {
        let next = (moment.index() < self.count).then(|| self.first(side, |&id| id < moment)).flatten();
        match next.map(|id| &trail.events[id]) {
            Some(event) => (event.previous_bound, event.previous),
            None => trail.bound_before(side, moment),
        }
    }
}
