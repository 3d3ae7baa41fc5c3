//! Minimisation of learned clauses.
//!
//! A premise goes if another one bounds the same side more tightly, or if its explanation follows from
//! the others. In the second case only older premises may help, which rules out circular arguments and
//! lets the proof resolve in the order of the trail.

use icpsat_term::IdVec;

use super::Engine;
use super::analyze::Premise;
use super::trail::{EventId, Reason};
use crate::lit::{Lit, Side};

/// How many explanations deep the search for a premise's support goes.
const MAX_DEPTH: usize = 24;

/// Scratch space of the minimisation, empty between conflicts.
#[derive(Default)]
pub(super) struct Minimization {
    /// The tightest premise of each side.
    tightest: IdVec<Side, Option<Premise>>,
    /// For each event that was tried, the literal that was asked of it and whether it follows.
    verdicts: IdVec<EventId, Option<(Lit, bool)>>,
    tried: Vec<EventId>,
    /// For each level, its oldest premise.
    oldest: Vec<Option<EventId>>,
    spare_buffers: Vec<Vec<Lit>>,
}

impl Engine {
    /// Removes redundant premises but the first. They come and stay youngest first.
    pub(super) fn minimize(&mut self, premises: &mut Vec<Premise>) {
        let scratch = &mut self.minimization;
        premises.retain(|&premise| {
            scratch.tightest.grow_to(premise.lit.side()).get_or_insert(premise).event == premise.event
        });
        scratch.oldest.resize(self.trail.level().index() + 1, None);
        for premise in &*premises {
            scratch.oldest[self.trail.events[premise.event].level.index()] = Some(premise.event);
        }

        let all = premises.clone();
        premises.retain(|&premise| premise.event == all[0].event || !self.follows(premise, 0));

        let scratch = &mut self.minimization;
        for premise in all {
            scratch.tightest[premise.lit.side()] = None;
            scratch.oldest[self.trail.events[premise.event].level.index()] = None;
        }
        scratch.tried.drain(..).for_each(|event| scratch.verdicts[event] = None);
    }

    /// Whether a true literal follows from premises that are older than its event.
    fn follows(&mut self, goal: Premise, depth: usize) -> bool {
        let event = self.trail.events[goal.event];
        match *self.minimization.verdicts.grow_to(goal.event) {
            Some((tried, true)) if tried.implies(goal.lit) => return true,
            Some(_) => return false,
            None => {}
        }
        // With no older premise on its level, it rests on that level's decision.
        let supported =
            self.minimization.oldest[event.level.index()].is_some_and(|oldest| oldest < goal.event);
        if !supported || depth == MAX_DEPTH || event.reason == Reason::Decision {
            return false;
        }

        let mut premises = self.minimization.spare_buffers.pop().unwrap_or_default();
        let step = self.explain(goal.event, goal.lit, &mut premises);
        let follows = premises.iter().all(|&lit| {
            let tightest = *self.minimization.tightest.grow_to(lit.side());
            self.holds_at_root(lit)
                || tightest.is_some_and(|premise| premise.lit.implies(lit) && premise.event < goal.event)
                || self.follows(Premise { event: self.trail.event_of(lit), lit }, depth + 1)
        });
        if follows {
            self.log_link(goal, step);
        }
        self.minimization.spare_buffers.push(premises);
        self.minimization.verdicts[goal.event] = Some((goal.lit, follows));
        self.minimization.tried.push(goal.event);
        follows
    }
}
