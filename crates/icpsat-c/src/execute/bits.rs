//! Reading and writing pieces of objects, whether or not they are their cells.
//!
//! Bytes are in little-endian order. The bits of a pointer or a `long double` are not modelled: looking at
//! them gives no value, and only zeros can be written as them.

use icpsat_num::{BitVec, Float, Op, Sort};
use icpsat_term::Term;

use super::paths::PathId;
use super::{Executor, Memory, Slot};
use crate::Hazard;
use crate::cells::{Kind, Piece};
use crate::ir::ObjectId;
use crate::source::Site;

/// The runs that make an access, and its place in the program.
pub(super) type Occasion = (PathId, Site);

/// The bits from `low` up to `end`, which is at most 64.
fn mask(low: u32, end: u32) -> u64 {
    (u64::MAX >> (64 - (end - low))) << low
}

impl Executor<'_> {
    pub(super) fn read(
        &mut self,
        memory: &Memory,
        object: ObjectId,
        piece: Piece,
        occasion: Occasion,
    ) -> Slot {
        let (cells, mut parts) = (self.context.cells, Vec::new());
        for id in cells.overlapping(object, piece.offset..piece.end()) {
            let own = cells.all[id].piece;
            if own == piece {
                return memory.get(id);
            }
            let bits = self.as_bits(memory.get(id), own, occasion);
            parts.push(self.slice(bits, own, piece.offset, piece.end()));
        }
        let bits = self.concatenate(&parts);
        self.as_piece(bits, piece)
    }

    /// Writes a piece where a condition holds.
    pub(super) fn write(
        &mut self,
        memory: &mut Memory,
        (object, condition): (ObjectId, Term),
        piece: Piece,
        slot: Slot,
        occasion: Occasion,
    ) {
        let (cells, mut bits) = (self.context.cells, None);
        for id in cells.overlapping(object, piece.offset..piece.end()) {
            let (own, old) = (cells.all[id].piece, memory.get(id));
            let mut new = slot;
            if own != piece {
                let bits = *bits.get_or_insert_with(|| self.as_bits(slot, piece, occasion));
                let part = self.slice(bits, piece, own.offset, own.end());
                let is_whole = piece.offset <= own.offset && own.end() <= piece.end();
                let whole = if is_whole { part } else { self.splice((old, own), (part, piece), occasion) };
                new = self.as_piece(whole, own);
            }
            memory.set(
                id,
                if condition == Term::TRUE { new } else { Slot::choose(self.terms, condition, new, old) },
            );
            self.result.written.insert(id);
        }
    }

    /// The bits of a cell, with those that another piece has in it replaced.
    fn splice(
        &mut self,
        (old, own): (Slot, Piece),
        (part, piece): (Slot, Piece),
        occasion: Occasion,
    ) -> Slot {
        let mut kept = self.as_bits(old, own, occasion);
        kept.value = kept.value.or_else(|| Some(self.integer(own.width as u32, 0)));
        let mut parts =
            Vec::from_iter((own.offset < piece.offset).then(|| self.slice(kept, own, 0, piece.offset)));
        parts.push(part);
        parts.extend((piece.end() < own.end()).then(|| self.slice(kept, own, piece.end(), u64::MAX)));
        let mut whole = self.concatenate(&parts);
        if whole.is_defined != Term::TRUE && part.is_defined == Term::TRUE && own.width <= 64 {
            let [low, end] =
                [piece.offset.max(own.offset), piece.end().min(own.end())].map(|it| (it - own.offset) as u32);
            whole.written_bits = kept.written_bits | mask(low, end);
        }
        whole
    }

    /// Those bits of a piece that lie between two offsets in its object.
    fn slice(&mut self, bits: Slot, piece: Piece, start: u64, end: u64) -> Slot {
        let [low, end] = [start.max(piece.offset), end.min(piece.end())].map(|it| (it - piece.offset) as u32);
        let is_written = bits.written_bits != 0 && mask(low, end) & !bits.written_bits == 0;
        Slot {
            value: bits.value.map(|it| self.apply(Op::Extract { high: end - 1, low }, &[it])),
            is_defined: if is_written { Term::TRUE } else { bits.is_defined },
            written_bits: 0,
        }
    }

    /// The parts, of which the first is the lowest.
    fn concatenate(&mut self, parts: &[Slot]) -> Slot {
        let Some(values) = parts.iter().map(|part| part.value).collect::<Option<Vec<Term>>>() else {
            return Slot::EMPTY;
        };
        Slot {
            value: values.into_iter().reduce(|low, high| self.apply(Op::Concat, &[high, low])),
            is_defined: self.apply(Op::And, &Vec::from_iter(parts.iter().map(|part| part.is_defined))),
            written_bits: 0,
        }
    }

    fn as_bits(&mut self, slot: Slot, piece: Piece, occasion: Occasion) -> Slot {
        match piece.kind {
            Kind::Bits => slot,
            Kind::Float(format) if u64::from(format.width()) == piece.width => {
                Slot { value: slot.value.map(|float| self.encoding(float, occasion)), ..slot }
            }
            _ => Slot::EMPTY,
        }
    }

    fn as_piece(&mut self, bits: Slot, piece: Piece) -> Slot {
        let Some(value) = bits.value else { return Slot::EMPTY };
        let constant = self.terms.value(value).and_then(|it| it.as_bitvec());
        let value = match piece.kind {
            Kind::Bits => value,
            Kind::Float(format) if u64::from(format.width()) == piece.width => {
                // Folding would lose the bits of a NaN.
                let is_number = constant.is_some_and(|bits| !Float::from_bits(format, bits).is_nan());
                if is_number {
                    self.apply(Op::FromBits(format), &[value])
                } else {
                    self.terms.apply(Op::FromBits(format), &[value])
                }
            }
            _ if constant.is_some_and(BitVec::is_zero) => self.terms.constant(piece.sort().default_value()),
            _ => return Slot::EMPTY,
        };
        Slot { value: Some(value), ..bits }
    }

    /// Whether a float is a signalling NaN. No operation gives one, and no test or trace has one as an input.
    pub(super) fn signals(&mut self, float: Term, (path, site): Occasion) -> Term {
        let (terms, format) = (&*self.terms, self.terms.format(float));
        let is_quiet = |term: Term| match terms.application(term) {
            _ if terms.sort(term) != Sort::Float(format) => true,
            Some((op, _)) => !matches!(op, Op::Ite | Op::FpNeg | Op::FpAbs | Op::FromBits(_)),
            None => terms.value(term).is_some(),
        };
        let mut sources = terms.cone_until(&[float], is_quiet);
        sources.retain(|&term| matches!(terms.application(term), None | Some((Op::FromBits(_), _))));
        if sources.is_empty() {
            return Term::FALSE;
        }
        let nan = self.terms.constant(Float::nan(format));
        let is_nan = self.apply(Op::Eq, &[float, nan]);
        if !sources.iter().all(|source| self.unsettled.contains_key(source)) {
            self.hazard(path, is_nan, Hazard::NanBits, site);
        }
        let signals = self.doubt(Hazard::NanBits, site);
        self.apply(Op::And, &[is_nan, signals])
    }

    /// The bits of a float. The sign and the payload of a NaN are open, but arithmetic gives only quiet ones.
    fn encoding(&mut self, float: Term, (path, site): Occasion) -> Term {
        let (format, head) = (self.terms.format(float), self.terms.application(float));
        if let Some((Op::FromBits(_), &[bits])) = head {
            return bits;
        }
        let is_quiet = self.terms.value(float).is_some()
            || matches!(head, Some((Op::FpAdd(_) | Op::FpSub(_) | Op::FpMul(_) | Op::FpDiv(_), _)));
        let (nan, bits) = (self.terms.constant(Float::nan(format)), self.apply(Op::ToBits, &[float]));
        let is_nan = self.apply(Op::Eq, &[float, nan]);
        if self.hazard(path, is_nan, Hazard::NanBits, site).is_none() {
            return bits;
        }
        let fraction = format.significand_bits() - 1;
        let (sign, payload) = (self.unknown(Sort::BitVec(1)), self.unknown(Sort::BitVec(fraction - 1)));
        let mut quiet = self.integer(1, 1);
        if !is_quiet {
            let (zero, either) = (self.integer(fraction - 1, 0), self.unknown(Sort::BitVec(1)));
            let is_empty = self.apply(Op::Eq, &[payload, zero]);
            quiet = self.apply(Op::Ite, &[is_empty, quiet, either]);
        }
        let fields = [payload, quiet, self.integer(format.exponent_bits(), -1), sign].map(Slot::of);
        let pattern = self.concatenate(&fields).value.expect("each field has a value");
        self.apply(Op::Ite, &[is_nan, pattern, bits])
    }
}
