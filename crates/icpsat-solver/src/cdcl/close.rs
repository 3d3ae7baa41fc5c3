//! Closing a proof: deriving the root bounds that its steps take for granted.
//!
//! Root events are explained only now, youngest first, each once and for the tightest bound that any
//! needed step asks of it. Events that the refutation does not need cost nothing.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::Engine;
use super::trail::EventId;
use crate::lit::Lit;
use crate::proof::{Chain, Proof, StepId};

impl Engine {
    /// The part of the log that `goal` rests on, as a proof that stands alone.
    pub(crate) fn close_proof(&mut self, goal: StepId) -> Proof {
        let mut needs = BTreeMap::<EventId, Lit>::new();
        let mut units = HashMap::<EventId, StepId>::new();
        let mut seen = HashSet::new();
        let mut unvisited = vec![goal];
        loop {
            while let Some(step) = unvisited.pop() {
                self.ticks += TICKS_PER_STEP;
                unvisited.extend(self.proof.antecedents(step).filter(|&antecedent| seen.insert(antecedent)));
                for &root in self.proof.roots(step) {
                    let need = needs.entry(self.trail.event_of(root)).or_insert(root);
                    *need = root.min(*need);
                }
            }
            let Some((event, needed)) = needs.pop_last().filter(|&(event, _)| event != EventId::INITIAL)
            else {
                break;
            };
            let mut chain = Chain::default();
            let reason = self.explain(event, needed, &mut chain.roots);
            let unit = self.proof.chain(reason, &mut chain);
            units.insert(event, unit);
            unvisited.push(unit);
        }
        self.proof.extract(goal, |root| units.get(&self.trail.event_of(root)).copied())
    }
}

/// The cost of visiting a step, of copying it and of interpolating over it.
const TICKS_PER_STEP: u64 = 200;
