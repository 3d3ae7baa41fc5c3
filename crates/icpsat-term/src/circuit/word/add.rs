//! Sums, differences and order.
//!
//! Carries ripple. Depth costs a solver nothing, and a full adder is two gates that propagate well.

use std::iter::zip;

use icpsat_num::Signedness;

use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word, complement};

impl<G: Gates> Builder<'_, G> {
    /// The low `width` bits of `a + b + carry`. The operands may have any widths.
    pub(crate) fn add(&self, a: &[G::Bit], b: &[G::Bit], mut carry: G::Bit, width: usize) -> Word<G> {
        let mut sum = Vec::with_capacity(width);
        for (a, b) in zip(self.resized(a, width), self.resized(b, width)) {
            sum.push(self.xor3(a, b, carry));
            if sum.len() < width {
                carry = self.majority(a, b, carry);
            }
        }
        sum
    }

    /// The wrapping difference.
    pub(crate) fn subtract(&self, a: &[G::Bit], b: &[G::Bit]) -> Word<G> {
        self.add(a, &complement(b), self.one, a.len())
    }

    /// The wrapping `a - b` if `minus` holds and `a + b` otherwise, and the carry out of it. The carry of
    /// a difference says that it is not negative.
    pub(crate) fn add_or_subtract(&self, a: &[G::Bit], minus: G::Bit, b: &[G::Bit]) -> (Word<G>, G::Bit) {
        let b: Word<G> = b.iter().map(|&bit| self.xor(bit, minus)).collect();
        let mut sum = self.add(a, &b, minus, a.len() + 1);
        let carry = sum.remove(a.len());
        (sum, carry)
    }

    /// The wrapping negation if the condition holds: the bits above the lowest set one are flipped.
    pub(crate) fn negate_if(&self, condition: G::Bit, word: &[G::Bit]) -> Word<G> {
        let (mut result, mut flip) = (word.to_vec(), self.zero);
        for index in 1..word.len() {
            flip = self.choose(word[index - 1], condition, flip);
            result[index] = self.xor(word[index], flip);
        }
        result
    }

    /// Whether the integer is negative.
    pub(crate) fn sign(&self, signedness: Signedness, word: &[G::Bit]) -> G::Bit {
        if signedness == Signedness::Signed { word[word.len() - 1] } else { self.zero }
    }

    /// The absolute value of the integer.
    pub(crate) fn magnitude(&self, signedness: Signedness, word: &[G::Bit]) -> Word<G> {
        self.negate_if(self.sign(signedness, word), word)
    }

    /// Whether `a < b`, or `if_equal` if they are equal. This is the carry chain of `b - a`, in which a
    /// run of equal constant bits is a single gate.
    pub(crate) fn less(&self, a: &[G::Bit], b: &[G::Bit], if_equal: G::Bit) -> G::Bit {
        debug_assert_eq!(a.len(), b.len());
        let constant_first = |(&a, &b): (&G::Bit, &G::Bit)| match self.known(b) {
            Some(_) => (b, !a),
            None => (!a, b),
        };
        let columns: Vec<_> = zip(a, b).map(constant_first).collect();
        let runs = columns.chunk_by(|low, high| low.0 == high.0 && self.known(low.0).is_some());
        runs.fold(if_equal, |carry, run| {
            let inputs = || Vec::from_iter(run.iter().map(|column| column.1).chain([carry]));
            match self.known(run[0].0) {
                Some(true) => self.any(&inputs()),
                Some(false) => self.all(&inputs()),
                None => self.majority(run[0].0, run[0].1, carry),
            }
        })
    }

    /// Whether `a < b` as integers.
    pub(crate) fn integer_less(&self, signedness: Signedness, a: &[G::Bit], b: &[G::Bit]) -> G::Bit {
        let [a, b] = [a, b].map(|word| {
            let (&top, low) = word.split_last().expect("a vector has a bit");
            [low, &[if signedness == Signedness::Signed { !top } else { top }]].concat()
        });
        self.less(&a, &b, self.zero)
    }
}
