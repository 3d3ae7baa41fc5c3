//! The live clauses, and resolution over bounds.
//!
//! Resolving on a side drops the literal that the other clause's bound on that side contradicts, and adds
//! the rest of the other clause. The result follows from the two whatever the side is.

use icpsat_num::Rank;
use icpsat_term::{Id, IdVec};

use crate::Fault;
use crate::format::{Literal, Side, Slot};

#[derive(Default)]
pub(crate) struct Clauses {
    slots: IdVec<Slot, Box<[Literal]>>,
    /// The weakest bound of each side in the clause under construction, and the sides that have had one.
    bounds: IdVec<Side, Option<Rank>>,
    sides: Vec<Side>,
}

impl Clauses {
    pub(crate) fn count(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn get(&self, slot: Slot) -> Result<&[Literal], Fault> {
        self.slots.get(slot.index()).map(|clause| &**clause).ok_or(NO_CLAUSE)
    }

    /// Stores a clause in an old slot or in the next one. A gap would hold empty clauses.
    pub(crate) fn set(&mut self, slot: Slot, clause: Vec<Literal>) {
        match self.slots.get_mut(slot.index()) {
            Some(old) => *old = clause.into(),
            None => drop(self.slots.push(clause.into())),
        }
    }

    pub(crate) fn resolve(&mut self, first: Slot, links: &[(Side, Slot)]) -> Result<Vec<Literal>, Fault> {
        self.merge(first, None)?;
        for &(side, other) in links {
            self.merge(other, Some(side))?;
        }
        Ok(self.sides.drain(..).filter_map(|side| Some(Literal(side, self.bounds[side].take()?))).collect())
    }

    fn merge(&mut self, slot: Slot, pivot: Option<Side>) -> Result<(), Fault> {
        let clause = self.slots.get(slot.index()).ok_or(NO_CLAUSE)?;
        if let Some(pivot) = pivot {
            let contradicts = |mirrored: &mut Rank| {
                clause.iter().all(|&Literal(side, bound)| side != pivot || bound < !*mirrored)
            };
            self.bounds.grow_to(pivot.opposite()).take_if(contradicts);
        }
        for &Literal(side, bound) in clause.iter().filter(|literal| Some(literal.0) != pivot) {
            let weakest = self.bounds.grow_to(side);
            if weakest.is_none() {
                self.sides.push(side);
            }
            *weakest = Some(bound).max(*weakest);
        }
        Ok(())
    }
}

const NO_CLAUSE: Fault = "the slot has no clause";
