//! The gates that circuits are made of.

use std::ops::Not;

/// A way to make gates, or to evaluate them.
///
/// Circuits compare bits, with each other and with the constants, to pick a smaller design: equal bits
/// must have equal values. They leave it to the implementation to fold single gates and to share them.
pub trait Gates {
    /// The output of a gate. Any order will do: it makes the order of commutative operands canonical.
    type Bit: Copy + Ord + Not<Output = Self::Bit>;

    /// False or true. Each is the negation of the other.
    fn constant(&self, value: bool) -> Self::Bit;

    /// Whether both hold.
    fn and(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit;

    /// Whether exactly one holds.
    fn xor(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit;

    /// If, then, else.
    fn choose(&mut self, condition: Self::Bit, then: Self::Bit, otherwise: Self::Bit) -> Self::Bit;

    /// Whether at least two hold: the carry of a full adder.
    fn majority(&mut self, a: Self::Bit, b: Self::Bit, c: Self::Bit) -> Self::Bit;

    /// Whether an odd number hold: the sum of a full adder.
    fn xor3(&mut self, a: Self::Bit, b: Self::Bit, c: Self::Bit) -> Self::Bit {
        let partial = self.xor(a, b);
        self.xor(partial, c)
    }

    /// Whether all hold.
    fn all(&mut self, bits: &[Self::Bit]) -> Self::Bit {
        bits.iter().fold(self.constant(true), |so_far, &bit| self.and(so_far, bit))
    }
}
