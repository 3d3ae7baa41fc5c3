//! The register file.
//!
//! A register holds a narrow value in its row of words, and any other in a row of [`Value`]s that is
//! allocated on first use. The program knows which of the two is current.

use icpsat_num::{Sort, Value};

use super::{LANES, Row, word};
use crate::{Id, IdVec, id};

id!(pub(super) Register);

/// A row that starts on a cache line, so that no vector access straddles two.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Aligned(Row);

#[derive(Clone, Debug)]
pub(super) struct Registers {
    rows: IdVec<Register, Aligned>,
    /// A missing or empty row has the default value in every lane.
    wide: IdVec<Register, Vec<Value>>,
}

impl Registers {
    /// `count` registers, each with the default value of whatever sort it is read as.
    pub(super) fn new(count: usize) -> Self {
        Self { rows: vec![Aligned([0; LANES]); count].into(), wide: IdVec::default() }
    }

    #[inline(always)]
    pub(super) fn row(&self, register: Register) -> &Row {
        &self.rows[register].0
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, register: Register) -> &mut Row {
        &mut self.rows[register].0
    }

    pub(super) fn get(&self, register: Register, sort: Sort, lane: usize) -> Value {
        if sort.is_narrow() {
            return word::to_value(sort, self.row(register)[lane]);
        }
        let stored = self.wide.get(register.index()).and_then(|row| row.get(lane));
        stored.cloned().unwrap_or_else(|| sort.default_value())
    }

    pub(super) fn set(&mut self, register: Register, lane: usize, value: &Value) {
        if let Value::Unknown(sort) = value {
            self.set(register, lane, &sort.default_value());
        } else if value.sort().is_narrow() {
            self.row_mut(register)[lane] = word::from_value(value);
        } else {
            let row = self.wide.grow_to(register);
            row.resize_with(LANES, || value.sort().default_value());
            row[lane] = value.clone();
        }
    }

    pub(super) fn fill(&mut self, register: Register, value: &Value) {
        if value.sort().is_narrow() {
            self.row_mut(register).fill(word::from_value(value));
        } else {
            *self.wide.grow_to(register) = vec![value.clone(); LANES];
        }
    }

    #[inline]
    pub(super) fn copy(&mut self, from: Register, to: Register, sort: Sort) {
        if sort.is_narrow() {
            self.rows[to] = self.rows[from];
        } else {
            *self.wide.grow_to(to) = self.wide.grow_to(from).clone();
        }
    }
}
