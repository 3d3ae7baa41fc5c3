//! Closing a proof: deriving the root bounds that its steps take for granted.
//!
//! Root events are explained only now, youngest first, each once and for the tightest bound that any
//! needed step asks of it. Events that the refutation does not need cost nothing.

use icpsat_term::{Id, IdVec};

use super::Engine;
use super::trail::{EventId, Level};
use crate::lit::Lit;
use crate::proof::{Chain, Proof, StepId};

/// The step that proves what is needed of each root event.
pub(crate) type Units = IdVec<EventId, Option<StepId>>;

impl Engine {
    /// The part of the log that `goal` rests on, as a proof that stands alone.
    pub(crate) fn close_proof(&mut self, goal: StepId) -> Proof {
        let units = self.derive_units(goal);
        self.proof.extract(goal, |root| self.unit(&units, root))
    }

    /// The step for a root bound, unless that is trivial.
    #[inline]
    pub(crate) fn unit(&self, units: &Units, root: Lit) -> Option<StepId> {
        units[self.roots.event_of(&self.trail, root)]
    }

    /// Logs steps for the root bounds that `goal` rests on.
    pub(crate) fn derive_units(&mut self, goal: StepId) -> Units {
        self.roots.catch_up(&self.trail);
        let count = self.trail.end_of(Level::ROOT).index();
        let mut needs: IdVec<EventId, Option<Lit>> = vec![None; count].into();
        let mut units: Units = vec![None; count].into();
        let mut seen = IdVec::<StepId, bool>::default();
        let mut unvisited = vec![goal];
        for event in (1..count).rev().map(EventId::from_index) {
            while let Some(step) = unvisited.pop() {
                self.ticks += TICKS_PER_STEP;
                let is_new = |&antecedent: &StepId| !std::mem::replace(seen.grow_to(antecedent), true);
                unvisited.extend(self.proof.antecedents(step).filter(is_new));
                for &root in self.proof.roots(step) {
                    let need = needs[self.roots.event_of(&self.trail, root)].get_or_insert(root);
                    *need = root.min(*need);
                }
            }
            if let Some(needed) = needs[event] {
                let mut chain = Chain::default();
                let reason = self.explain(event, needed, &mut chain.roots);
                units[event] = Some(self.proof.chain(reason, &mut chain));
                unvisited.extend(units[event]);
            }
        }
        units
    }
}

/// The cost of visiting a step, of copying it and of interpolating over it.
const TICKS_PER_STEP: u64 = 200;
