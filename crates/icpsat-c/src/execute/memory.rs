//! The contents of all cells. Copies share what they have not changed, so forks and joins are cheap.

use std::rc::Rc;

use icpsat_num::Op;
use icpsat_term::{Id, Term, Terms};

use crate::cells::CellId;

const CHUNK: usize = 32;

/// The content of a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot {
    /// Its value where it has one; none if it never has.
    pub(crate) value: Option<Term>,
    /// Whether it has a value.
    pub(crate) is_defined: Term,
    /// The bits that have been written one part at a time, while the whole has no value yet.
    pub(crate) written_bits: u64,
}

impl Slot {
    pub(crate) const EMPTY: Self = Self { value: None, is_defined: Term::FALSE, written_bits: 0 };

    pub(crate) fn of(value: Term) -> Self {
        Self { value: Some(value), is_defined: Term::TRUE, written_bits: 0 }
    }

    pub(crate) fn choose(terms: &mut Terms, condition: Term, then: Self, otherwise: Self) -> Self {
        let mut choose = |a, b| if a == b { a } else { terms.rewrite(Op::Ite, &[condition, a, b]) };
        Self {
            value: then
                .value
                .zip(otherwise.value)
                .map(|(a, b)| choose(a, b))
                .or(then.value)
                .or(otherwise.value),
            is_defined: choose(then.is_defined, otherwise.is_defined),
            written_bits: then.written_bits & otherwise.written_bits,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Memory(Vec<Rc<[Slot; CHUNK]>>);

impl Memory {
    pub(crate) fn empty(cells: usize) -> Self {
        Self(std::iter::repeat_n(Rc::new([Slot::EMPTY; CHUNK]), cells.div_ceil(CHUNK)).collect())
    }

    pub(crate) fn get(&self, cell: CellId) -> Slot {
        self.0[cell.index() / CHUNK][cell.index() % CHUNK]
    }

    pub(crate) fn set(&mut self, cell: CellId, slot: Slot) {
        if self.get(cell) != slot {
            Rc::make_mut(&mut self.0[cell.index() / CHUNK])[cell.index() % CHUNK] = slot;
        }
    }

    /// The cells in which two memories differ.
    pub(crate) fn differences(&self, other: &Self) -> Vec<CellId> {
        let chunks = self.0.iter().zip(&other.0).enumerate().filter(|(_, (a, b))| !Rc::ptr_eq(a, b));
        let cells = chunks.flat_map(|(chunk, (a, b))| {
            (0..CHUNK).filter(|&at| a[at] != b[at]).map(move |at| chunk * CHUNK + at)
        });
        cells.map(CellId::from_index).collect()
    }
}
