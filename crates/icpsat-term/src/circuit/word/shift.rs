//! Barrel shifters.
//!
//! The lowest bit of a sticky word stands for itself and for all that was dropped below it: it is set if
//! any of those was. Such a word rounds as the exact one does, to any place two or more above that bit.

use crate::circuit::Gates;
use crate::circuit::builder::{Builder, Word, bit_length};

impl<G: Gates> Builder<'_, G> {
    /// Shifts by any amount, with zeros coming in.
    pub(crate) fn shift_left(&self, word: &[G::Bit], amount: &[G::Bit]) -> Word<G> {
        self.barrel(word, amount, word.len(), |word, distance| {
            self.raised(&word[..word.len() - distance], distance)
        })
    }

    /// Shifts by any amount, with `fill` coming in.
    pub(crate) fn shift_right(&self, word: &[G::Bit], amount: &[G::Bit], fill: G::Bit) -> Word<G> {
        self.barrel(word, amount, word.len(), |word, distance| {
            [&word[distance..], &vec![fill; distance]].concat()
        })
    }

    /// Shifts by any amount, and makes the lowest bit sticky.
    pub(crate) fn shift_right_sticky(&self, word: &[G::Bit], amount: &[G::Bit]) -> Word<G> {
        self.barrel(word, amount, word.len() - 1, |word, distance| {
            self.resized(&self.sticky(word, word.len() - distance), word.len())
        })
    }

    /// One stage for each bit of the amount. Shifting further than `reach` must change nothing more.
    fn barrel(
        &self,
        word: &[G::Bit],
        amount: &[G::Bit],
        reach: usize,
        shifted: impl Fn(&[G::Bit], usize) -> Word<G>,
    ) -> Word<G> {
        let (stages, beyond) = amount.split_at(amount.len().min(bit_length(reach as u128)));
        let too_far = self.any(beyond);
        let mut word = word.to_vec();
        for (stage, &bit) in stages.iter().enumerate() {
            // Too long a shift takes all stages, or only the last if that goes the whole way.
            let needed = !reach.is_power_of_two() || 1 << stage == reach;
            let taken = if needed { self.or(bit, too_far) } else { bit };
            if taken != self.zero {
                word = self.select(taken, &shifted(&word, 1 << stage), &word);
            }
        }
        word
    }

    /// The top `width` bits with the lowest made sticky, or the word with zeros below it if it is shorter.
    pub(crate) fn sticky(&self, word: &[G::Bit], width: usize) -> Word<G> {
        match word.len().checked_sub(width) {
            Some(dropped) => [&[self.any(&word[..=dropped])], &word[dropped + 1..]].concat(),
            None => self.raised(word, width - word.len()),
        }
    }

    /// Shifts left until the top bit is set, but no further than `limit`. Gives the result as a sticky word
    /// of `width` bits, and the distance.
    pub(crate) fn normalize(&self, word: &[G::Bit], limit: &[G::Bit], width: usize) -> (Word<G>, Word<G>) {
        let (mut word, mut count) = (word.to_vec(), limit.to_vec());
        // Once a stage that the limit allows is left out, no sum of the later ones can pass the limit.
        let mut below_limit = self.zero;
        for stage in (0..limit.len()).rev() {
            let distance = 1 << stage;
            let (low, high) = word.split_at(word.len().saturating_sub(distance));
            let taken = self.and(!self.any(high), self.or(below_limit, limit[stage]));
            if limit[..stage].iter().any(|&bit| bit != self.one) {
                below_limit = self.or(below_limit, self.and(limit[stage], !taken));
            }
            // Bits that the later stages cannot bring into the result are only sticky.
            let kept = word.len().min(width + distance - 1);
            let shifted = self.sticky(&self.raised(low, high.len()), kept);
            word = self.select(taken, &shifted, &self.sticky(&word, kept));
            count[stage] = taken;
        }
        (self.sticky(&word, width), count)
    }
}
