//! The blocks of a program in weak topological order (Bourdoncle, 1993).
//!
//! Each loop is a run of blocks that starts with its head, and only edges to the head of a loop around them
//! go backward. This holds for any `goto`: a jump into the middle of a loop is just a forward edge.

use std::collections::BTreeMap;

use icpsat_term::{Id, IdVec};

use crate::ir::{Base, Block, BlockId, Exit, Instruction};

/// What must follow a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    /// The program halts, and nothing can go astray before.
    Halts,
    Fails,
    Open,
}

pub(crate) struct Graph {
    pub(crate) blocks: IdVec<BlockId, Block>,
    /// For the head of each loop, its last block.
    pub(crate) loops: BTreeMap<BlockId, BlockId>,
    pub(crate) fates: IdVec<BlockId, Fate>,
}

enum Task {
    /// Orders these blocks, in which no edge may lead to one that has its place already.
    Order(Vec<BlockId>),
    Component(Vec<BlockId>),
    CloseLoop(BlockId),
}

impl Graph {
    pub(crate) fn new(mut original: IdVec<BlockId, Block>) -> Self {
        let (mut order, mut loops) = (IdVec::<BlockId, BlockId>::default(), BTreeMap::new());
        let mut search = Search { blocks: &original, numbers: vec![UNSEEN; original.len()].into() };
        // What follows a call that never returns cannot be reached from the start, and is left out.
        let mut tasks = vec![Task::Order(vec![BlockId::from_index(0)])];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Order(blocks) => {
                    tasks.extend(search.components(&blocks).into_iter().map(Task::Component))
                }
                Task::Component(blocks) => {
                    let head = order.push(blocks[0]);
                    if blocks.len() > 1 || original[blocks[0]].exit.successors().contains(&blocks[0]) {
                        tasks.extend([Task::CloseLoop(head), Task::Order(blocks[1..].to_vec())]);
                    }
                }
                Task::CloseLoop(head) => drop(loops.insert(head, BlockId::from_index(order.len() - 1))),
            }
        }
        let mut places: IdVec<BlockId, BlockId> = original.ids().collect();
        order.entries().for_each(|(place, &block)| places[block] = place);
        let mut blocks: IdVec<BlockId, Block> =
            order.iter().map(|&block| std::mem::take(&mut original[block])).collect();
        for block in blocks.iter_mut() {
            match &mut block.exit {
                Exit::Goto(next) => *next = places[*next],
                Exit::Branch(_, both) => *both = both.map(|next| places[next]),
                _ => {}
            }
        }
        Self { fates: fates(&blocks), blocks, loops }
    }

    pub(crate) fn is_in_loop(&self, block: BlockId, head: BlockId) -> bool {
        (head..=self.loops[&head]).contains(&block)
    }

    /// The outermost loops that are not worth unrolling: those that never end but by an error, and those that take inputs
    /// and have something to be decided in each round.
    pub(crate) fn reactive_loops(&self) -> Vec<BlockId> {
        let (mut reactive, mut covered) = (Vec::new(), None);
        for (&head, &last) in &self.loops {
            if Some(head) <= covered {
                continue;
            }
            covered = Some(last);
            let blocks = &(*self.blocks)[head.index()..=last.index()];
            let exits = blocks.iter().flat_map(|block| block.exit.successors()).filter(|&&next| next > last);
            let fates = Vec::from_iter(exits.map(|&next| self.fates[next]));
            let has =
                |wanted: fn(&Instruction) -> bool| blocks.iter().flat_map(|it| &it.instructions).any(wanted);
            let decides = fates.contains(&Fate::Fails) || has(|it| matches!(it, Instruction::Mark(..)));
            let is_harness = blocks[0].site.is_none();
            if is_harness
                || fates.iter().all(|&fate| fate == Fate::Fails)
                || (decides && has(|it| matches!(it, Instruction::Read(..))))
            {
                reactive.push(head);
            }
        }
        reactive
    }
}

fn fates(blocks: &IdVec<BlockId, Block>) -> IdVec<BlockId, Fate> {
    let mut fates: IdVec<BlockId, Fate> = vec![Fate::Open; blocks.len()].into();
    for (id, block) in blocks.entries().rev() {
        let may_stray = block.instructions.iter().any(|instruction| match instruction {
            Instruction::Store(access, _) => {
                matches!(access.place.base, Base::Element { .. } | Base::Pointee { .. })
            }
            Instruction::Copy { to, .. } | Instruction::Fill { to, .. } => {
                matches!(to.base, Base::Element { .. } | Base::Pointee { .. })
            }
            _ => false,
        });
        fates[id] = match (&block.exit, block.exit.successors()) {
            _ if may_stray => Fate::Open,
            (Exit::Halt, _) => Fate::Halts,
            (Exit::Fail, _) => Fate::Fails,
            (_, &[next]) => fates[next],
            (_, &[a, b]) if fates[a] == fates[b] => fates[a],
            _ => Fate::Open,
        };
    }
    fates
}

const UNSEEN: usize = 0;
/// The number of the blocks that the search is to ignore.
const DONE: usize = usize::MAX;

/// Tarjan's search for strongly connected components.
struct Search<'a> {
    blocks: &'a IdVec<BlockId, Block>,
    /// The position of each block on the stack of open ones, from 1.
    numbers: IdVec<BlockId, usize>,
}

impl Search<'_> {
    /// The components of some blocks, successors first, each starting with the block that it was entered by.
    fn components(&mut self, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
        blocks.iter().for_each(|&block| self.numbers[block] = UNSEEN);
        let (mut components, mut open) = (Vec::new(), Vec::new());
        for &root in blocks {
            // Each block on the path, with the successors that it has taken and the least number in reach.
            let mut path = Vec::from_iter((self.numbers[root] == UNSEEN).then_some((root, 0, DONE)));
            while let Some((block, taken, mut low)) = path.pop() {
                if taken == 0 {
                    open.push(block);
                    (self.numbers[block], low) = (open.len(), open.len());
                }
                match self.blocks[block].exit.successors().iter().nth_back(taken) {
                    Some(&next) if self.numbers[next] == UNSEEN => {
                        path.extend([(block, taken + 1, low), (next, 0, DONE)])
                    }
                    Some(&next) => path.push((block, taken + 1, low.min(self.numbers[next]))),
                    None if low == self.numbers[block] => {
                        let component = open.split_off(low - 1);
                        component.iter().for_each(|&member| self.numbers[member] = DONE);
                        components.push(component);
                    }
                    None => path.last_mut().into_iter().for_each(|parent| parent.2 = parent.2.min(low)),
                }
            }
        }
        components
    }
}
