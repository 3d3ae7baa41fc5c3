//! A store of gates in which equal structure gives the same wire.
//!
//! A node is younger than its operands, and nodes are never freed. No gate has a constant operand, or two
//! operands from the same node. All ways to write a gate with other signs or in another order give one node.

mod rules;

use std::hash::BuildHasher;
use std::ops::Not;

use hashbrown::{DefaultHashBuilder, HashTable};
use icpsat_num::Sort;

use super::Gates;
use crate::{Id, IdVec, id};

id!(
    /// A node of some [`Network`]. Nodes are numbered from zero in order of creation.
    pub NodeId
);

/// The output of a node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    /// The constant false, in every network.
    pub const FALSE: Self = Self(0);
    /// The constant true, in every network.
    pub const TRUE: Self = Self(1);

    /// The node.
    #[inline]
    pub fn node(self) -> NodeId {
        NodeId(self.0 >> 1)
    }

    /// Whether this is the negation of the node's output.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The wire's value, given the value of its node.
    #[inline]
    pub fn read<B: Not<Output = B>>(self, of_node: B) -> B {
        if self.is_negated() { !of_node } else { of_node }
    }

    fn negated_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }

    fn positive(self) -> Self {
        self.negated_if(self.is_negated())
    }
}

/// The output of the node.
impl From<NodeId> for Wire {
    #[inline]
    fn from(node: NodeId) -> Self {
        Self(node.0.checked_mul(2).expect("fewer than 2^31 nodes"))
    }
}

impl Not for Wire {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// What a node computes from its [operands](Network::operands).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The constant false: the first node, and no other.
    False,
    /// A free bit.
    Input,
    /// Whether all hold, of two or more.
    And,
    /// Whether exactly one of two holds.
    Xor,
    /// Whether an odd number of three hold.
    Xor3,
    /// The second if the first holds, and otherwise the third.
    Choose,
    /// Whether at least two of three hold.
    Majority,
}

/// A node, and where its operands lie in the pool.
#[derive(Clone, Copy, Debug)]
struct Entry {
    node: Node,
    start: u32,
    end: u32,
}

impl Entry {
    fn operands(self, pool: &[Wire]) -> &[Wire] {
        &pool[self.start as usize..self.end as usize]
    }
}

/// Structurally hashed gates, simplified as they are made.
#[derive(Clone, Debug)]
pub struct Network {
    entries: IdVec<NodeId, Entry>,
    pool: Vec<Wire>,
    gates: HashTable<NodeId>,
    hasher: DefaultHashBuilder,
}

impl Default for Network {
    fn default() -> Self {
        let entries = vec![Entry { node: Node::False, start: 0, end: 0 }].into();
        Self { entries, pool: Vec::new(), gates: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl Network {
    /// A new free bit.
    pub fn input(&mut self) -> Wire {
        self.entries.push(Entry { node: Node::Input, start: 0, end: 0 }).into()
    }

    /// A new free word of the sort's width, which need not be [valid](super::is_valid).
    pub fn inputs(&mut self, sort: Sort) -> Vec<Wire> {
        (0..sort.width()).map(|_| self.input()).collect()
    }

    /// The number of nodes, with the constant and the inputs.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The nodes in order of creation, without the first `skipped`.
    pub fn nodes_from(&self, skipped: usize) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (skipped..self.count()).map(NodeId::from_index)
    }

    /// What the node computes.
    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        self.entries[id].node
    }

    /// The operands; none for the constant or an input.
    #[inline]
    pub fn operands(&self, id: NodeId) -> &[Wire] {
        self.entries[id].operands(&self.pool)
    }

    /// Makes every node again with other gates, which may evaluate or translate them. The inputs are asked
    /// for in order of creation. [`Wire::read`] gives a wire's bit from that of its node.
    pub fn replay<G: Gates>(
        &self,
        gates: &mut G,
        mut input: impl FnMut(NodeId) -> G::Bit,
    ) -> IdVec<NodeId, G::Bit> {
        let (mut bits, mut operands) = (IdVec::<NodeId, G::Bit>::default(), Vec::new());
        for id in self.entries.ids() {
            operands.clear();
            operands.extend(self.operands(id).iter().map(|wire| wire.read(bits[wire.node()])));
            bits.push(match self.node(id) {
                Node::False => gates.constant(false),
                Node::Input => input(id),
                Node::And => gates.all(&operands),
                Node::Xor => gates.xor(operands[0], operands[1]),
                Node::Xor3 => gates.xor3(operands[0], operands[1], operands[2]),
                Node::Choose => gates.choose(operands[0], operands[1], operands[2]),
                Node::Majority => gates.majority(operands[0], operands[1], operands[2]),
            });
        }
        bits
    }

    /// The gate with exactly these operands.
    fn intern(&mut self, node: Node, operands: &[Wire]) -> Wire {
        let Self { entries, pool, gates, hasher } = self;
        let slot = gates.entry(
            hasher.hash_one((node, operands)),
            |&id| entries[id].node == node && entries[id].operands(pool) == operands,
            |&id| hasher.hash_one((entries[id].node, entries[id].operands(pool))),
        );
        let create = || {
            let position = |length: usize| u32::try_from(length).expect("fewer than 2^32 operands");
            let start = position(pool.len());
            pool.extend_from_slice(operands);
            entries.push(Entry { node, start, end: position(pool.len()) })
        };
        Wire::from(*slot.or_insert_with(create).get())
    }
}
