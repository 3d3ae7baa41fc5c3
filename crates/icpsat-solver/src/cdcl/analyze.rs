//! Conflict analysis: resolution back along the trail to the first unique implication point.
//!
//! Each open event carries the loosest bound that its uses still need, and only that is explained.
//! Weakened premises may all lie below the current level, so the conflict's level is not known in
//! advance; the youngest open event decides it.

use std::collections::BinaryHeap;

use icpsat_term::IdVec;

use super::Engine;
use super::reduce::refreshed;
use super::trail::{EventId, Level, Reason};
use crate::lit::Lit;
use crate::proof::{Chain, StepId};

/// Scratch space of the analysis, empty between conflicts.
#[derive(Default)]
pub(super) struct Analysis {
    /// The events that the clause under construction depends on.
    open: BinaryHeap<EventId>,
    /// What is needed of each open event.
    needed: IdVec<EventId, Option<Lit>>,
    premises: Vec<Lit>,
    pub(super) chain: Chain,
}

/// A true literal with the event that made it true.
#[derive(Clone, Copy)]
pub(super) struct Premise {
    pub(super) event: EventId,
    pub(super) lit: Lit,
}

/// Premises that cannot all hold, youngest first, and the step that proves it.
pub(crate) struct Nogood {
    pub(super) premises: Vec<Premise>,
    pub(super) step: StepId,
}

impl Engine {
    /// Derives a nogood with one premise on its highest level, or with none if the formula is refuted.
    pub(super) fn analyze(&mut self, conflict: Reason) -> Nogood {
        let first = self.open_reason(conflict, None);
        self.derive_nogood(first)
    }

    /// Like [`Self::analyze`], for true literals that `step` proves cannot all hold.
    pub(super) fn analyze_lemma(&mut self, premises: &[Lit], step: StepId) -> Nogood {
        premises.iter().for_each(|&premise| self.open(premise));
        self.derive_nogood(step)
    }

    fn derive_nogood(&mut self, first: StepId) -> Nogood {
        let mut premises = Vec::new();
        while let Some(premise) = self.close_youngest() {
            let level = |event| self.trail.events[event].level;
            if premises.is_empty()
                && self.analysis.open.peek().is_some_and(|&next| level(next) == level(premise.event))
            {
                self.resolve(premise);
            } else {
                premises.push(premise);
            }
        }
        self.minimize(&mut premises);
        Nogood { premises, step: self.proof.chain(first, &mut self.analysis.chain) }
    }

    /// Derives the decisions, all assumptions, that make the assumption `failed` false.
    ///
    /// The nogood's step resolves `assumed`, which proves `failed`, with what made it false.
    pub(super) fn analyze_failure(&mut self, failed: Lit, assumed: StepId) -> Nogood {
        self.open(!failed);
        let mut premises = Vec::new();
        while let Some(premise) = self.close_youngest() {
            if self.trail.events[premise.event].reason == Reason::Decision {
                let step = self.proof.leaf(self.partition, [self.trail.events[premise.event].lit]);
                self.log_link(premise, step);
                premises.push(premise);
            } else {
                self.resolve(premise);
            }
        }
        Nogood { premises, step: self.proof.chain(assumed, &mut self.analysis.chain) }
    }

    fn resolve(&mut self, premise: Premise) {
        let step =
            self.open_reason(self.trail.events[premise.event].reason, Some((premise.event, premise.lit)));
        self.log_link(premise, step);
    }

    pub(super) fn log_link(&mut self, premise: Premise, step: StepId) {
        if self.proof.is_logging() {
            self.analysis.chain.links.push((premise.event, premise.lit.side(), step));
        }
    }

    fn open_reason(&mut self, reason: Reason, conclusion: Option<(EventId, Lit)>) -> StepId {
        if let Reason::Clause(id) = reason {
            self.clauses.set_header(id, refreshed(self.clauses.header(id)));
        }
        let mut premises = std::mem::take(&mut self.analysis.premises);
        let step = self.explain_reason(reason, conclusion, &mut premises);
        premises.iter().for_each(|&premise| self.open(premise));
        self.analysis.premises = premises;
        step
    }

    #[inline]
    fn open(&mut self, lit: Lit) {
        if self.holds_at_root(lit) {
            return;
        }
        let event = self.trail.event_of(lit);
        match self.analysis.needed.grow_to(event) {
            Some(needed) => *needed = lit.min(*needed),
            unopened => {
                *unopened = Some(lit);
                self.analysis.open.push(event);
                self.brancher.bump(lit);
            }
        }
    }

    /// Whether a true literal holds at the root; if so, the proof under construction may use it.
    #[inline]
    pub(super) fn holds_at_root(&mut self, lit: Lit) -> bool {
        let holds = self.trail.is_true_at_root(lit);
        if holds && self.proof.is_logging() {
            self.analysis.chain.roots.push(lit);
        }
        holds
    }

    fn close_youngest(&mut self) -> Option<Premise> {
        let event = self.analysis.open.pop()?;
        Some(Premise { event, lit: self.analysis.needed[event].take().expect("an open event has a need") })
    }

    pub(super) fn level_of(&self, premise: &Premise) -> Level {
        self.trail.events[premise.event].level
    }
}
