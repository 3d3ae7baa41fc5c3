//! Values as words, and the link between words and ranks.

use icpsat_num::{BitVec, Float, Rank, RoundingMode, Scale, Signedness, Sort, UBig, Value};

use super::{Builder, Gates};

const NO_WORD: &str = "arrays and numbers have no words";

/// The word of a value.
///
/// # Panics
/// On arrays and numbers.
pub fn constant<G: Gates>(gates: &G, value: &Value) -> Vec<G::Bit> {
    let width = value.sort().width();
    let vector = match value {
        Value::Bool(truth) => BitVec::new(width, *truth),
        Value::Mode(mode) => BitVec::new(width, *mode as u8),
        Value::BitVec(vector) => vector.clone(),
        Value::Float(float) => float.to_bits(),
        Value::Array(_) | Value::Int(_) | Value::Real(_) | Value::Unknown(_) => panic!("{NO_WORD}"),
    };
    (0..width).map(|index| gates.constant(vector.bit(index))).collect()
}

/// The value of a word. Every encoding of NaN gives NaN.
///
/// # Panics
/// On arrays and numbers, and if the word has the wrong width or is past the last rounding mode.
pub fn decode(sort: Sort, bits: &[bool]) -> Value {
    assert_eq!(bits.len(), sort.width() as usize, "the word does not fit {sort:?}");
    let mut number = UBig::ZERO;
    (0..bits.len()).rev().filter(|&index| bits[index]).for_each(|index| number.set_bit(index));
    let vector = BitVec::new(sort.width(), number);
    match sort {
        Sort::Bool => bits[0].into(),
        Sort::Mode => RoundingMode::ALL[vector.to_u64() as usize].into(),
        Sort::BitVec(_) => vector.into(),
        Sort::Float(format) => Float::from_bits(format, &vector).into(),
        Sort::Array(_) | Sort::Int | Sort::Real => panic!("{NO_WORD}"),
    }
}

/// Whether a word is the [`constant`] of some value of the sort. Free words must be constrained so.
///
/// # Panics
/// On arrays and numbers.
pub fn is_valid<G: Gates>(gates: &mut G, sort: Sort, bits: &[G::Bit]) -> G::Bit {
    let c = Builder::new(gates);
    match sort {
        Sort::Bool | Sort::BitVec(_) => c.one,
        Sort::Mode => c.less(bits, &c.literal(RoundingMode::ALL.len() as i128, bits.len()), c.zero),
        Sort::Float(format) => c.is_canonical(format, bits),
        Sort::Array(_) | Sort::Int | Sort::Real => panic!("{NO_WORD}"),
    }
}

/// Whether the rank of a valid word's value is at most `limit`, which may lie outside the scale.
pub fn at_most<G: Gates>(gates: &mut G, scale: Scale, bits: &[G::Bit], limit: Rank) -> G::Bit {
    let range = scale.range();
    if limit < range.lo || limit >= range.hi {
        return gates.constant(limit >= range.hi);
    }
    let limit = constant(gates, &scale.value(limit));
    let c = Builder::new(gates);
    !match scale {
        Scale::Bool | Scale::Mode => c.integer_less(Signedness::Unsigned, &limit, bits),
        Scale::Integer(signedness, _) => c.integer_less(signedness, &limit, bits),
        Scale::Float(_) => c.precedes(&limit, bits),
        Scale::Whole | Scale::Real => panic!("{NO_WORD}"),
    }
}
