//! Resolution proofs over bounds.
//!
//! A leaf is a clause that its partition implies: an assertion, an assumption, a part of a connective's
//! definition or a lemma about one operator. Resolving on a side removes from the clause so far the
//! literals that the antecedent's bound on that side contradicts, and adds the antecedent's other
//! literals. While logging is off, nothing is stored.

use std::ops::Range;

use hashbrown::HashMap;
use icpsat_term::{IdVec, id};

use crate::cdcl::EventId;
use crate::lit::{Lit, Side};

id!(
    /// A step of a proof.
    pub StepId
);

/// A part of a formula. An interpolant separates the partitions below some cut from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Partition(pub u32);

/// A step of a [`Proof`].
#[derive(Clone, Debug)]
pub enum Step {
    /// A clause that follows from one partition alone.
    Leaf(Partition, Vec<Lit>),
    /// The clause of an earlier step, resolved with each of some others in turn on the given side.
    Resolution(StepId, Vec<(Side, StepId)>),
}

/// A refutation: each step uses earlier ones only, and the last gives the empty clause.
#[derive(Clone, Debug)]
pub struct Proof {
    /// The steps, all of which the last one needs.
    pub steps: IdVec<StepId, Step>,
}

/// The resolutions that lead to one clause, in any order, and the root bounds that they rely on.
#[derive(Default)]
pub(crate) struct Chain {
    pub(crate) links: Vec<(EventId, Side, StepId)>,
    pub(crate) roots: Vec<Lit>,
}

enum Entry {
    Leaf { partition: Partition, lits: Range<u32> },
    Chain { first: StepId, links: Range<u32>, roots: Range<u32> },
}

/// Every step since the solver was made.
pub(crate) struct ProofLog {
    is_logging: bool,
    entries: IdVec<StepId, Entry>,
    lits: Vec<Lit>,
    links: Vec<(Side, StepId)>,
}

fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = pool.len() as u32;
    pool.extend(items);
    start..pool.len().try_into().expect("a proof has fewer than 2^32 literals")
}

fn slice<'a, T>(pool: &'a [T], range: &Range<u32>) -> &'a [T] {
    &pool[range.start as usize..range.end as usize]
}

impl ProofLog {
    pub(crate) fn new(is_logging: bool) -> Self {
        Self { is_logging, entries: IdVec::default(), lits: Vec::new(), links: Vec::new() }
    }

    #[inline]
    pub(crate) fn is_logging(&self) -> bool {
        self.is_logging
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.lits) + size_of_val(&*self.links)
    }

    #[inline]
    pub(crate) fn leaf(&mut self, partition: Partition, clause: impl IntoIterator<Item = Lit>) -> StepId {
        if !self.is_logging {
            return StepId(0);
        }
        self.entries.push(Entry::Leaf { partition, lits: append(&mut self.lits, clause) })
    }

    /// Logs the resolution of `first` along the chain, which is left empty.
    pub(crate) fn chain(&mut self, first: StepId, chain: &mut Chain) -> StepId {
        if chain.links.is_empty() && chain.roots.is_empty() {
            return first;
        }
        chain.links.sort_unstable_by_key(|&(event, ..)| std::cmp::Reverse(event));
        chain.roots.sort_unstable();
        chain.roots.dedup_by_key(|root| root.side());
        let links = append(&mut self.links, chain.links.drain(..).map(|(_, side, step)| (side, step)));
        self.entries.push(Entry::Chain { first, links, roots: append(&mut self.lits, chain.roots.drain(..)) })
    }

    /// The steps that a step resolves, apart from those for its root bounds.
    pub(crate) fn antecedents(&self, step: StepId) -> impl Iterator<Item = StepId> {
        let (first, links) = match &self.entries[step] {
            Entry::Leaf { .. } => (None, &[][..]),
            Entry::Chain { first, links, .. } => (Some(*first), slice(&self.links, links)),
        };
        first.into_iter().chain(links.iter().map(|&(_, step)| step))
    }

    /// The root bounds that a step relies on.
    pub(crate) fn roots(&self, step: StepId) -> &[Lit] {
        match &self.entries[step] {
            Entry::Leaf { .. } => &[],
            Entry::Chain { roots, .. } => slice(&self.lits, roots),
        }
    }

    /// Copies what `goal` needs. `unit` gives the step for a root bound, unless that is trivial.
    pub(crate) fn extract(&self, goal: StepId, unit: impl Fn(Lit) -> Option<StepId>) -> Proof {
        let mut steps = IdVec::default();
        let mut copies = HashMap::<StepId, StepId>::new();
        let mut stack = vec![(goal, false)];
        while let Some((step, is_ready)) = stack.pop() {
            let units = self.roots(step).iter().filter_map(|&root| Some((root.side(), unit(root)?)));
            if copies.contains_key(&step) {
                continue;
            } else if !is_ready {
                stack.push((step, true));
                stack.extend(
                    self.antecedents(step).chain(units.map(|(_, unit)| unit)).map(|step| (step, false)),
                );
                continue;
            }
            let copy = match &self.entries[step] {
                Entry::Leaf { partition, lits } => Step::Leaf(*partition, slice(&self.lits, lits).to_vec()),
                Entry::Chain { first, links, .. } => {
                    let links = slice(&self.links, links).iter().copied().chain(units);
                    Step::Resolution(copies[first], links.map(|(side, step)| (side, copies[&step])).collect())
                }
            };
            copies.insert(step, steps.push(copy));
        }
        Proof { steps }
    }
}
