//! Resolution proofs over bounds.
//!
//! A leaf is a clause that its partition implies: an assertion, an assumption, a part of a connective's
//! definition or a lemma about one operator. Resolving on a side removes from the clause so far the
//! literals that the antecedent's bound on that side contradicts, and adds the antecedent's other
//! literals. While logging is off, nothing is stored.

mod file;

use std::ops::Range;

use hashbrown::HashMap;
use icpsat_term::circuit::NodeId;
use icpsat_term::{IdVec, Term, id};

pub(crate) use self::file::Origin;
pub use self::file::Refutation;
use crate::cdcl::EventId;
use crate::lit::{Lit, Side, Var};
use crate::relations::Outline;
use crate::simplex::Farkas;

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
    /// The leaves that are linear conflicts. Each of their limits has a partition of its own.
    pub(crate) sums: HashMap<StepId, Farkas>,
}

/// The resolutions that lead to one clause, in any order, and the root bounds that they rely on.
#[derive(Default)]
pub(crate) struct Chain {
    pub(crate) links: Vec<(EventId, Side, StepId)>,
    pub(crate) roots: Vec<Lit>,
}

id!(pub(crate) ArgumentId);
id!(pub(crate) FarkasId);

/// Why a leaf holds, for a checker.
#[derive(Clone, Copy)]
pub(crate) enum Basis {
    /// No reason that a checker could follow. A proof that needs such a leaf is not written.
    Unstated,
    /// The operator or the gate of a variable.
    Definition(Var),
    /// The operator of a formula, or that it is asserted.
    Formula(Term),
    /// That the output of a gate is required.
    Gate(NodeId),
    /// That a bit of a term is what its circuit computes.
    Bit(Term, u32),
    Argument(ArgumentId),
    /// That an equation of numbers is the conjunction of two comparisons.
    Equation(Term, [Term; 2]),
    Farkas(FarkasId),
    /// The mean-value form of a comparison.
    MeanValue(Term),
}

enum Entry {
    Leaf { basis: Basis, partition: Partition, lits: Range<u32> },
    Chain { first: StepId, links: Range<u32>, roots: Range<u32> },
}

/// Every step since the solver was made.
pub(crate) struct ProofLog {
    is_logging: bool,
    entries: IdVec<StepId, Entry>,
    lits: Vec<Lit>,
    links: Vec<(Side, StepId)>,
    arguments: IdVec<ArgumentId, Outline>,
    sums: IdVec<FarkasId, Farkas>,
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
        Self {
            is_logging,
            entries: IdVec::default(),
            lits: Vec::new(),
            links: Vec::new(),
            arguments: IdVec::default(),
            sums: IdVec::default(),
        }
    }

    #[inline]
    pub(crate) fn is_logging(&self) -> bool {
        self.is_logging
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.lits) + size_of_val(&*self.links)
    }

    pub(crate) fn argument(&mut self, outline: Outline) -> Basis {
        if self.is_logging { Basis::Argument(self.arguments.push(outline)) } else { Basis::Unstated }
    }

    pub(crate) fn farkas(&mut self, farkas: Farkas) -> Basis {
        if self.is_logging { Basis::Farkas(self.sums.push(farkas)) } else { Basis::Unstated }
    }

    /// Logs an assumption.
    pub(crate) fn leaf(&mut self, partition: Partition, clause: impl IntoIterator<Item = Lit>) -> StepId {
        self.leaf_by(Basis::Unstated, partition, clause)
    }

    #[inline]
    pub(crate) fn leaf_by(
        &mut self,
        basis: Basis,
        partition: Partition,
        clause: impl IntoIterator<Item = Lit>,
    ) -> StepId {
        if !self.is_logging {
            return StepId(0);
        }
        self.entries.push(Entry::Leaf { basis, partition, lits: append(&mut self.lits, clause) })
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

    /// The step that a chain starts from.
    fn first(&self, step: StepId) -> Option<StepId> {
        if let Entry::Chain { first, .. } = self.entries[step] { Some(first) } else { None }
    }

    /// The resolutions of a chain. `unit` gives the step for a root bound, unless that is trivial.
    fn links(
        &self,
        step: StepId,
        unit: impl Fn(Lit) -> Option<StepId>,
    ) -> impl Iterator<Item = (Side, StepId)> {
        let links = match &self.entries[step] {
            Entry::Leaf { .. } => &[],
            Entry::Chain { links, .. } => slice(&self.links, links),
        };
        links
            .iter()
            .copied()
            .chain(self.roots(step).iter().filter_map(move |&root| Some((root.side(), unit(root)?))))
    }

    /// The steps that a step resolves, apart from those for its root bounds.
    pub(crate) fn antecedents(&self, step: StepId) -> impl Iterator<Item = StepId> {
        self.first(step).into_iter().chain(self.links(step, |_| None).map(|(_, step)| step))
    }

    /// The root bounds that a step relies on.
    pub(crate) fn roots(&self, step: StepId) -> &[Lit] {
        match &self.entries[step] {
            Entry::Leaf { .. } => &[],
            Entry::Chain { roots, .. } => slice(&self.lits, roots),
        }
    }

    /// The steps that `goal` needs, each after those that it resolves, and how often each is resolved.
    fn needed(
        &self,
        goal: StepId,
        unit: impl Fn(Lit) -> Option<StepId>,
    ) -> (Vec<StepId>, IdVec<StepId, u32>) {
        let mut readers: IdVec<StepId, u32> = vec![0; self.entries.len()].into();
        let mut is_entered: IdVec<StepId, bool> = vec![false; self.entries.len()].into();
        let (mut order, mut stack) = (Vec::new(), vec![(goal, false)]);
        while let Some((step, is_ready)) = stack.pop() {
            if is_ready {
                order.push(step);
            } else if !std::mem::replace(&mut is_entered[step], true) {
                stack.push((step, true));
                for other in self.first(step).into_iter().chain(self.links(step, &unit).map(|(_, step)| step))
                {
                    readers[other] += 1;
                    stack.extend((!is_entered[other]).then_some((other, false)));
                }
            }
        }
        (order, readers)
    }

    /// Copies what `goal` needs.
    pub(crate) fn extract(&self, goal: StepId, unit: impl Fn(Lit) -> Option<StepId>) -> Proof {
        let (mut steps, mut sums) = (IdVec::default(), HashMap::new());
        let mut copies = HashMap::<StepId, StepId>::new();
        for step in self.needed(goal, &unit).0 {
            let copy = match &self.entries[step] {
                Entry::Leaf { basis, partition, lits } => {
                    if let Basis::Farkas(id) = *basis {
                        sums.insert(steps.next_id(), self.sums[id].clone());
                    }
                    Step::Leaf(*partition, slice(&self.lits, lits).to_vec())
                }
                Entry::Chain { first, .. } => {
                    let links = self.links(step, &unit).map(|(side, step)| (side, copies[&step]));
                    Step::Resolution(copies[first], links.collect())
                }
            };
            copies.insert(step, steps.push(copy));
        }
        Proof { steps, sums }
    }
}
