//! Products, as arrays of shifted rows.
//!
//! The order of the factors never matters to the gates made. A constant factor costs one row for each of
//! its signed digits, so a power of two is wiring, and a square needs half the rows' bits.

use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word};

impl<G: Gates> Builder<'_, G> {
    /// The low `width` bits of `a * b`. The operands may have any widths.
    pub(crate) fn multiply(&self, a: &[G::Bit], b: &[G::Bit], width: usize) -> Word<G> {
        let mut factors = [a, b].map(|word| self.trimmed(&word[..word.len().min(width)]));
        factors.sort_by_key(|&word| (word.iter().filter(|&&bit| self.known(bit).is_none()).count(), word));
        let [multiplier, multiplicand] = factors;
        if let Some(bits) = multiplier.iter().map(|&bit| self.known(bit)).collect::<Option<Vec<bool>>>() {
            let [added, subtracted] = signed_digits(&bits, width).map(|places| {
                self.sum_of_rows(places.into_iter().map(|place| (place, multiplicand.to_vec())), width)
            });
            return self.subtract(&added, &subtracted);
        }
        let row = |factor: G::Bit, bits: &[G::Bit], place: usize| {
            self.only_if(factor, &bits[..bits.len().min(width.saturating_sub(place))])
        };
        let digits = multiplier.iter().copied().enumerate().filter(|&(_, bit)| bit != self.zero);
        if multiplier == multiplicand {
            // Each product of two different bits occurs twice, which is once in the next place.
            let rows = digits.take_while(|(index, _)| 2 * index < width).map(|(index, bit)| {
                let mixed = row(bit, &multiplicand[index + 1..], 2 * index + 2);
                (2 * index, [&[bit, self.zero], &mixed[..]].concat())
            });
            return self.sum_of_rows(rows, width);
        }
        self.sum_of_rows(digits.map(|(place, bit)| (place, row(bit, multiplicand, place))), width)
    }

    /// The low `width` bits of the sum of words, each shifted to its place.
    fn sum_of_rows(&self, rows: impl Iterator<Item = (usize, Word<G>)>, width: usize) -> Word<G> {
        let mut total = vec![self.zero; width];
        for (place, row) in rows {
            let sum = self.add(&total[place..], &row, self.zero, width - place);
            total[place..].copy_from_slice(&sum);
        }
        total
    }
}

/// The places of the digits 1 and of the digits -1 that make a number modulo `2^width`, as few as possible.
fn signed_digits(bits: &[bool], width: usize) -> [Vec<usize>; 2] {
    let bit = |place: usize| bits.get(place) == Some(&true);
    let (mut added, mut subtracted, mut carry) = (Vec::new(), Vec::new(), false);
    for place in 0..width {
        if bit(place) != carry {
            carry = bit(place + 1);
            if carry { &mut subtracted } else { &mut added }.push(place);
        }
    }
    let plain: Vec<usize> = (0..width).filter(|&place| bit(place)).collect();
    if plain.len() <= added.len() + subtracted.len() { [plain, Vec::new()] } else { [added, subtracted] }
}
