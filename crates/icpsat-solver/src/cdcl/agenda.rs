//! The constraints that wait to be run, served like a lift.
//!
//! Constraints are numbered in the order of evaluation. Sweeping up and then down carries a bound
//! through a whole chain of operators in one pass, where a queue would run each of them many times.

use icpsat_term::Id;

use super::constraints::ConstraintId;

const WORD: usize = u64::BITS as usize;

#[derive(Default)]
pub(crate) struct Agenda {
    /// A bit for each constraint.
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
    waiting: usize,
    cursor: usize,
    descending: bool,
}

impl Agenda {
    pub(crate) fn make_room_for(&mut self, id: ConstraintId) {
        self.words.resize(id.index() / WORD + 1, 0);
        self.summary.resize(id.index() / WORD / WORD + 1, 0);
    }

    #[inline]
    pub(crate) fn insert(&mut self, id: ConstraintId) {
        let (word, bit) = (id.index() / WORD, 1 << (id.index() % WORD));
        self.waiting += usize::from(self.words[word] & bit == 0);
        self.words[word] |= bit;
        self.summary[word / WORD] |= 1 << (word % WORD);
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<ConstraintId> {
        if self.waiting == 0 {
            (self.cursor, self.descending) = (0, false);
            return None;
        }
        self.cursor = loop {
            match self.ahead() {
                Some(index) => break index,
                None => self.descending = !self.descending,
            }
        };
        let word = self.cursor / WORD;
        self.words[word] &= !(1 << (self.cursor % WORD));
        self.summary[word / WORD] &= !(u64::from(self.words[word] == 0) << (word % WORD));
        self.waiting -= 1;
        Some(ConstraintId::from_index(self.cursor))
    }

    pub(crate) fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    /// The nearest waiting constraint at or beyond the cursor.
    #[inline]
    fn ahead(&self) -> Option<usize> {
        let first = |bits: u64| (if self.descending { bits.ilog2() } else { bits.trailing_zeros() }) as usize;
        let from = |bit: usize| if self.descending { u64::MAX >> (WORD - 1 - bit) } else { u64::MAX << bit };
        let word = self.cursor / WORD;
        let bits = self.words[word] & from(self.cursor % WORD);
        if bits != 0 {
            return Some(word * WORD + first(bits));
        }
        let mut group = word / WORD;
        let mut words = self.summary[group] & from(word % WORD) & !(1 << (word % WORD));
        while words == 0 {
            group = if self.descending { group.checked_sub(1)? } else { group + 1 };
            words = *self.summary.get(group)?;
        }
        let word = group * WORD + first(words);
        Some(word * WORD + first(self.words[word]))
    }
}
