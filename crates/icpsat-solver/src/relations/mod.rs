//! Conflicts that bounds alone cannot see, found by relating variables to each other.
//!
//! Each method reads the trail and the constraints, and gives true literals that cannot all hold. While a
//! proof is logged, one argument uses the constraints of one partition only.

mod affine;
mod cycles;
mod edges;
mod outline;
#[cfg(test)]
mod tests;

pub(crate) use self::affine::AffineForms;
pub(crate) use self::cycles::negative_cycle;
pub(crate) use self::outline::Outline;
use crate::cdcl::{ConstraintId, Constraints, Trail};
use crate::lit::{Lit, Var};
use crate::proof::Partition;

/// An argument under construction.
pub(crate) struct Argument<'a> {
    trail: &'a Trail,
    constraints: &'a Constraints,
    is_partitioned: bool,
    /// The partition of the constraints that it has used.
    pub(crate) partition: Option<Partition>,
    pub(crate) premises: Vec<Lit>,
    pub(crate) outline: Outline,
    pub(crate) ticks: u64,
}

impl<'a> Argument<'a> {
    pub(crate) fn new(trail: &'a Trail, constraints: &'a Constraints, is_partitioned: bool) -> Self {
        Self {
            trail,
            constraints,
            is_partitioned,
            partition: None,
            premises: Vec::new(),
            outline: Outline::default(),
            ticks: 0,
        }
    }

    fn restart(&mut self) {
        self.partition = None;
        self.premises.clear();
        self.outline.expansions.clear();
    }

    /// Notes that a constraint is used, unless its partition forbids that.
    fn admit(&mut self, id: ConstraintId) -> Option<()> {
        let partition = self.constraints.list[id].partition;
        (*self.partition.get_or_insert(partition) == partition || !self.is_partitioned).then_some(())
    }

    /// Makes a literal a premise, if it is true.
    fn assume(&mut self, lit: Lit) -> Option<()> {
        self.trail.is_true(lit).then(|| self.premises.push(lit))
    }

    /// The value of a fixed Boolean, which becomes a premise.
    fn truth(&mut self, var: Var) -> Option<bool> {
        self.assume(Lit::holds(var)).map(|()| true).or_else(|| self.assume(!Lit::holds(var)).map(|()| false))
    }
}
