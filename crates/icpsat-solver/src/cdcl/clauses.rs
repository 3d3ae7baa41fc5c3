//! The clause arena and its two watched literals.
//!
//! The first two literals of a clause are watched. Once propagation has settled, a watched literal is
//! false only if the clause holds. A watch carries the bound at which its literal turns false, so a
//! bound that moves without reaching it costs one comparison.

use icpsat_num::Rank;
use icpsat_term::{Id, IdVec, id};

use super::trail::{Reason, Trail};
use crate::lit::{Lit, Side};
use crate::proof::StepId;

id!(
    /// The position of a clause's header in the arena.
    pub(crate) ClauseId
);

/// What is known of a clause. It is stored in the space of one literal, in front of the others.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    /// The step that proves it, if proofs are logged.
    pub(crate) step: StepId,
    /// The number of levels in a learned clause; zero for one that must be kept.
    pub(crate) glue: u16,
    /// How many more reductions it survives without being used again.
    pub(crate) lives: u8,
}

impl Header {
    fn pack(self, len: usize) -> Lit {
        Lit::from_raw(
            len,
            self.step.index() as u64 | u64::from(self.glue) << 32 | u64::from(self.lives) << 48,
        )
    }

    fn unpack(slot: Lit) -> Self {
        let word = slot.into_raw().1;
        Self {
            step: StepId::from_index(word as u32 as usize),
            glue: (word >> 32) as u16,
            lives: (word >> 48) as u8,
        }
    }
}

#[derive(Clone, Copy)]
struct Watch {
    /// The watched literal is false once the side of this list is at most this.
    threshold: Rank,
    /// Another literal of the clause; if it is true, the clause need not be read.
    blocker: Lit,
    /// The clause's id, doubled, plus one if the blocker is its only other literal.
    tagged_clause: u32,
}

const _: () = assert!(size_of::<Watch>() == 24);

#[derive(Default)]
pub(crate) struct Clauses {
    arena: Vec<Lit>,
    watches: IdVec<Side, Vec<Watch>>,
    /// The bound of each side when its watches were last visited.
    visited_bounds: IdVec<Side, Rank>,
}

/// The cost of passing a watch, and of reading its clause.
const TICKS_PER_WATCH: u64 = 1;
const TICKS_PER_VISIT: u64 = 20;

impl Clauses {
    pub(crate) fn add_side(&mut self, bound: Rank) {
        self.watches.push(Vec::new());
        self.visited_bounds.push(bound);
    }

    /// Stores a clause and watches its first two literals, if it has two.
    pub(crate) fn add(&mut self, lits: &[Lit], header: Header) -> ClauseId {
        let id = ClauseId::from_index(self.arena.len());
        self.arena.push(header.pack(lits.len()));
        self.arena.extend_from_slice(lits);
        if let [first, second, ..] = *lits {
            let tagged_clause =
                id.0.checked_mul(2).expect("fewer than 2^31 literals") + u32::from(lits.len() == 2);
            for (lit, blocker) in [(first, second), (second, first)] {
                self.watches[!lit.side()].push(Watch { threshold: (!lit).bound(), blocker, tagged_clause });
            }
        }
        id
    }

    #[inline]
    pub(crate) fn lits(&self, id: ClauseId) -> &[Lit] {
        &self.arena[id.index() + 1..][..self.arena[id.index()].into_raw().0]
    }

    #[inline]
    pub(crate) fn header(&self, id: ClauseId) -> Header {
        Header::unpack(self.arena[id.index()])
    }

    #[inline]
    pub(crate) fn set_header(&mut self, id: ClauseId, header: Header) {
        self.arena[id.index()] = header.pack(self.lits(id).len());
    }

    /// The memory of the literals, and about as much for their watches.
    pub(crate) fn bytes(&self) -> usize {
        2 * size_of_val(&*self.arena)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ClauseId> {
        let at = |index| (index < self.arena.len()).then(|| ClauseId::from_index(index));
        std::iter::successors(at(0), move |&id| at(id.index() + 1 + self.lits(id).len()))
    }

    /// Removes all clauses, and returns them to be read and added again.
    pub(crate) fn take(&mut self) -> Self {
        self.watches.iter_mut().for_each(Vec::clear);
        let arena = Vec::with_capacity(self.arena.len());
        Self { arena: std::mem::replace(&mut self.arena, arena), ..Self::default() }
    }

    /// Notes that a side's bound was taken back.
    #[inline]
    pub(crate) fn restore(&mut self, side: Side, bound: Rank) {
        self.visited_bounds[side] = bound;
    }

    /// Visits the watches that the side's bound has reached since the last visit. Fails with a false clause.
    #[inline]
    pub(crate) fn propagate(
        &mut self,
        side: Side,
        trail: &mut Trail,
        ticks: &mut u64,
    ) -> Result<(), ClauseId> {
        let bound = trail.bound(side);
        let visited = std::mem::replace(&mut self.visited_bounds[side], bound);
        if visited == bound || self.watches[side].is_empty() {
            return Ok(());
        }
        let mut watches = std::mem::take(&mut self.watches[side]);
        *ticks += TICKS_PER_WATCH * watches.len() as u64;
        let mut outcome = Ok(());
        let mut next = 0;
        while let Some(watch) = watches.get_mut(next) {
            next += 1;
            // One comparison for `bound <= threshold < visited`.
            let reached = (watch.threshold.0.wrapping_sub(bound.0) as u64) < visited.distance(bound);
            if !reached || trail.is_true(watch.blocker) {
                continue;
            }
            let id = ClauseId(watch.tagged_clause >> 1);
            if watch.tagged_clause & 1 == 0 {
                *ticks += TICKS_PER_VISIT;
                if self.move_watch(watch, !side, trail) {
                    next -= 1;
                    watches.swap_remove(next);
                    continue;
                }
                if trail.is_true(watch.blocker) {
                    continue;
                }
            }
            if trail.is_false(watch.blocker) {
                outcome = Err(id);
                break;
            }
            trail.push(watch.blocker, Reason::Clause(id));
        }
        self.watches[side] = watches;
        outcome
    }

    /// Tries to watch another literal in place of the false one on `side`, and makes the other watched
    /// literal the blocker.
    #[inline]
    fn move_watch(&mut self, watch: &mut Watch, side: Side, trail: &Trail) -> bool {
        let start = (watch.tagged_clause >> 1) as usize;
        let len = self.arena[start].into_raw().0;
        let lits = &mut self.arena[start + 1..][..len];
        if lits[0].side() == side {
            lits.swap(0, 1);
        }
        watch.blocker = lits[0];
        if trail.is_true(lits[0]) {
            return false;
        }
        let Some(open) = lits[2..].iter().position(|&lit| !trail.is_false(lit)) else { return false };
        lits.swap(1, open + 2);
        self.watches[!lits[1].side()].push(Watch { threshold: (!lits[1]).bound(), ..*watch });
        true
    }
}
