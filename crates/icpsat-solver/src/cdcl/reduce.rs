//! Forgetting learned clauses.
//!
//! It happens at the root, where only root events have reasons, and rebuilds the arena and the watches.
//! Those reasons are kept if a proof is logged, since root bounds are derived when the proof is closed.

use hashbrown::HashMap;

use super::Engine;
use super::clauses::{ClauseId, Header};
use super::trail::Reason;

/// Clauses over at most this many levels are kept for good.
const CORE_GLUE: u16 = 2;
/// Clauses over at most this many levels survive two reductions after a use, and the others one.
const MIDDLE_GLUE: u16 = 6;
/// The share of the unused clauses that a reduction removes, in percent.
const REMOVED_PERCENT: usize = 75;

/// The header of a clause that has just been learned or used.
pub(super) fn refreshed(header: Header) -> Header {
    Header { lives: if header.glue <= MIDDLE_GLUE { 2 } else { 1 }, ..header }
}

impl Engine {
    pub(super) fn reduce(&mut self) {
        let old = self.clauses.take();
        let mut unused: Vec<ClauseId> =
            old.ids().filter(|&id| old.header(id).glue > CORE_GLUE && old.header(id).lives == 0).collect();
        unused.sort_by_key(|&id| std::cmp::Reverse((old.header(id).glue, old.lits(id).len())));
        unused.truncate(unused.len() * REMOVED_PERCENT / 100);
        unused.sort_unstable();

        let mut moved = HashMap::new();
        for event in self.trail.events.iter_mut() {
            match event.reason {
                Reason::Clause(id) if self.proof.is_logging() => {
                    let copy =
                        moved.entry(id).or_insert_with(|| self.clauses.add(old.lits(id), old.header(id)));
                    event.reason = Reason::Clause(*copy);
                }
                Reason::Clause(_) => event.reason = Reason::Decision,
                _ => {}
            }
        }

        let mut lits = Vec::new();
        for id in old.ids() {
            self.ticks += 10 * old.lits(id).len() as u64;
            if unused.binary_search(&id).is_err() && !old.lits(id).iter().any(|&lit| self.trail.is_true(lit))
            {
                lits.clear();
                lits.extend(
                    old.lits(id).iter().filter(|&&lit| self.proof.is_logging() || !self.trail.is_false(lit)),
                );
                let header = old.header(id);
                self.clauses.add(&lits, Header { lives: header.lives.saturating_sub(1), ..header });
            }
        }
    }
}
