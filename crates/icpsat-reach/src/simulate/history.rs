//! The choices that led to states, as a tree: runs that part at a state share the way to it.

use icpsat_term::{IdVec, id};

id!(pub(super) Link);

/// A new value for the variable at a position.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) step: u32,
    pub(super) position: u32,
    pub(super) word: u64,
}

/// A run's changes: those in the history, and later ones that may never be needed.
#[derive(Default)]
pub(super) struct Log {
    pub(super) last: Option<Link>,
    pub(super) pending: Vec<Change>,
}

#[derive(Default)]
pub(super) struct History {
    links: IdVec<Link, (Option<Link>, Change)>,
}

impl History {
    pub(super) fn bytes(&self) -> usize {
        self.links.len() * size_of::<(Option<Link>, Change)>()
    }

    /// Moves a log's pending changes here, and returns its last link.
    pub(super) fn commit(&mut self, log: &mut Log) -> Option<Link> {
        log.pending.drain(..).for_each(|change| log.last = Some(self.links.push((log.last, change))));
        log.last
    }

    /// The changes up to a link, oldest first.
    pub(super) fn changes(&self, last: Option<Link>) -> Vec<Change> {
        let links = std::iter::successors(last, |&link| self.links[link].0);
        let mut changes = Vec::from_iter(links.map(|link| self.links[link].1));
        changes.reverse();
        changes
    }
}
