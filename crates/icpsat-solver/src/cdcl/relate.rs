//! When the search stops to reason about relations.
//!
//! Each method has an allowance that grows with the work of the search and with its own successes. So it
//! runs all the time where it pays, and costs a small share where it does not.

use super::Engine;
use super::analyze::Nogood;
use crate::proof::Basis;
use crate::relations::{AffineForms, Argument, negative_cycle};
use crate::{Lit, Options, Partition, Technique};

/// A method that always fails gets one part in this many of the search.
const SHARE: u64 = 16;
/// What a success earns beside its cost, in ticks.
const REWARD: u64 = 20_000;

/// What a method has spent, less what it has earned.
struct Allowance(i64);

impl Allowance {
    fn covers(&self, work: u64) -> bool {
        self.0 <= (work / SHARE) as i64
    }

    fn settle(&mut self, ticks: u64, succeeded: bool) {
        self.0 += if succeeded { -(REWARD as i64) } else { ticks as i64 };
    }
}

pub(super) struct Relations {
    cycles: Allowance,
    affine: Allowance,
    forms: AffineForms,
    /// The ticks of all searches so far.
    pub(super) work: u64,
}

impl Relations {
    pub(super) fn new(options: &Options) -> Self {
        let allowance = |technique, debt| match options.uses(technique) {
            true => Allowance(if options.hasty { i64::MIN / 2 } else { debt }),
            false => Allowance(i64::MAX),
        };
        Self {
            cycles: allowance(Technique::Cycles, -(REWARD as i64)),
            // Most queries are over before this is paid off.
            affine: allowance(Technique::AffineForms, 2000),
            forms: AffineForms::default(),
            work: 0,
        }
    }
}

impl Engine {
    /// Looks for a conflict in a state in which propagation has found none.
    pub(super) fn relate(&mut self) -> Option<Nogood> {
        let Relations { cycles, affine, forms, work } = &mut self.relations;
        let mut attempt =
            |allowance: &mut Allowance,
             count: &mut u64,
             method: &mut dyn FnMut(&mut Argument<'_>) -> Option<()>| {
                allowance.covers(*work).then_some(())?;
                let mut argument = Argument::new(&self.trail, &self.constraints, self.proof.is_logging());
                let succeeded = method(&mut argument).is_some();
                allowance.settle(argument.ticks, succeeded);
                self.ticks += argument.ticks;
                *count += u64::from(succeeded);
                succeeded.then_some((argument.partition?, argument.premises, argument.outline))
            };
        let (partition, premises, outline) = self
            .constraints
            .held_back
            .iter()
            .find_map(|&side| {
                attempt(cycles, &mut self.statistics.cycles, &mut |argument| negative_cycle(argument, side))
            })
            .or_else(|| {
                attempt(affine, &mut self.statistics.affine_forms, &mut |argument| forms.refute(argument))
            })?;

        let basis = self.proof.argument(outline);
        Some(self.refute_premises(premises, basis, partition))
    }

    /// The nogood from true literals that cannot all hold.
    pub(super) fn refute_premises(
        &mut self,
        mut premises: Vec<Lit>,
        basis: Basis,
        partition: Partition,
    ) -> Nogood {
        premises.retain(|&lit| self.trail.event_of(lit) != super::EventId::INITIAL);
        premises.sort_unstable();
        premises.dedup_by_key(|lit| lit.side());
        let step = self.proof.leaf_by(basis, partition, premises.iter().map(|&premise| !premise));
        self.analyze_lemma(&premises, step)
    }

    /// Learns from true literals that cannot all hold.
    pub(crate) fn learn_lemma(&mut self, premises: Vec<Lit>, basis: Basis, partition: Partition) {
        let nogood = self.refute_premises(premises, basis, partition);
        self.learn(nogood);
    }
}
