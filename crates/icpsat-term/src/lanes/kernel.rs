//! The operations on rows of words, and the operators that they compute exactly.

use icpsat_num::{Format, Op, RoundingMode, Signedness, Sort};

/// The widest integer that moves into or out of an `f64` by one addition; see `execute::INTEGER_BIAS`.
const SHORT_INTEGER_BITS: u8 = 51;

/// A loop over the lanes of up to three rows. A lone number is the width of the vectors.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kernel {
    Copy,
    Not(u8),
    And,
    Or,
    Xor,
    Select,
    Same,

    Add(u8),
    Sub(u8),
    Mul(u8),
    UnsignedDiv(u8),
    SignedDiv(u8),
    UnsignedRem,
    SignedRem(u8),
    Shl(u8),
    UnsignedShr,
    SignedShr(u8),
    UnsignedLe,
    SignedLe(u8),
    Concat { low_width: u8 },
    Extract { low: u8, width: u8 },
    SignExtend { from: u8, to: u8 },

    FloatSame,
    FloatNeg,
    FloatAbs,
    FloatMin,
    FloatMax,
    FloatLe,
    FloatLt,
    FloatEq,
    FloatIsNegative,
    FloatRound(RoundingMode),
    DoubleAdd,
    DoubleSub,
    DoubleMul,
    DoubleDiv,
    DoubleFma,
    DoubleSqrt,
    SingleAdd,
    SingleSub,
    SingleMul,
    SingleDiv,
    SingleFma,
    SingleSqrt,

    DoubleToSingle,
    ShortToDouble(Signedness, u8),
    LongToDouble(Signedness, u8),
    LongToSingle(Signedness, u8),
    IntegralToShort(Signedness, u8),
    IntegralToLong(Signedness, u8),
    SingleFromBits,
    SingleToBits,
    DoubleToBits,
}

impl Kernel {
    /// The kernel that computes `op`, whose last operand has the sort `operand`, and possibly a second
    /// one to apply to its result.
    pub(super) fn select(op: Op, operand: Sort, result: Sort) -> Option<(Self, Option<Self>)> {
        if !(operand.is_narrow() && result.is_narrow()) {
            return None;
        }
        let (from, to) = (operand.width() as u8, result.width() as u8);
        match op {
            Op::IntToFp(signedness, format @ (Format::SINGLE | Format::DOUBLE), mode) => {
                let exact = u32::from(from) <= format.significand_bits();
                let single = format == Format::SINGLE;
                (exact || mode == RoundingMode::NearestEven).then_some(match from {
                    ..=SHORT_INTEGER_BITS => {
                        let rounding = (single && !exact).then_some(Self::DoubleToSingle);
                        (Self::ShortToDouble(signedness, from), rounding)
                    }
                    _ if single => (Self::LongToSingle(signedness, from), None),
                    _ => (Self::LongToDouble(signedness, from), None),
                })
            }
            Op::FpToInt(signedness, _, mode) => {
                let saturate =
                    if to <= SHORT_INTEGER_BITS { Self::IntegralToShort } else { Self::IntegralToLong };
                Some((Self::FloatRound(mode), Some(saturate(signedness, to))))
            }
            _ => {
                let on_floats = || Self::on_floats(op, operand.format()?);
                Some((Self::on_words(op, operand, from, to).or_else(on_floats)?, None))
            }
        }
    }

    fn on_words(op: Op, operand: Sort, from: u8, to: u8) -> Option<Self> {
        use Signedness::{Signed, Unsigned};
        Some(match op {
            Op::Not => Self::Not(u64::BITS as u8),
            Op::BvNot => Self::Not(from),
            Op::BvAnd => Self::And,
            Op::BvOr => Self::Or,
            Op::BvXor => Self::Xor,
            Op::Ite => Self::Select,
            Op::Eq if operand.format().is_none() => Self::Same,
            Op::BvAdd => Self::Add(from),
            Op::BvSub => Self::Sub(from),
            Op::BvMul => Self::Mul(from),
            Op::BvDiv(Unsigned) => Self::UnsignedDiv(from),
            Op::BvDiv(Signed) => Self::SignedDiv(from),
            Op::BvRem(Unsigned) => Self::UnsignedRem,
            Op::BvRem(Signed) => Self::SignedRem(from),
            Op::BvShl => Self::Shl(from),
            Op::BvShr(Unsigned) => Self::UnsignedShr,
            Op::BvShr(Signed) => Self::SignedShr(from),
            Op::BvLe(Unsigned) => Self::UnsignedLe,
            Op::BvLe(Signed) => Self::SignedLe(from),
            Op::Concat => Self::Concat { low_width: from },
            Op::Extract { low, .. } => Self::Extract { low: low as u8, width: to },
            Op::Extend(Signed, _) => Self::SignExtend { from, to },
            Op::Extend(Unsigned, _) | Op::FromBits(Format::DOUBLE) => Self::Copy,
            Op::FromBits(Format::SINGLE) => Self::SingleFromBits,
            _ => return None,
        })
    }

    fn on_floats(op: Op, format: Format) -> Option<Self> {
        use RoundingMode::NearestEven;
        let by_format = |single, double| match format {
            Format::SINGLE => Some(single),
            Format::DOUBLE => Some(double),
            _ => None,
        };
        match op {
            Op::Eq => Some(Self::FloatSame),
            Op::FpNeg => Some(Self::FloatNeg),
            Op::FpAbs => Some(Self::FloatAbs),
            Op::FpMin => Some(Self::FloatMin),
            Op::FpMax => Some(Self::FloatMax),
            Op::FpLe => Some(Self::FloatLe),
            Op::FpLt => Some(Self::FloatLt),
            Op::FpEq => Some(Self::FloatEq),
            Op::FpIsNegative => Some(Self::FloatIsNegative),
            // In a format with a tiny exponent, rounding to an integer can overflow.
            Op::FpRound(mode) => by_format(Self::FloatRound(mode), Self::FloatRound(mode)),
            Op::FpAdd(NearestEven) => by_format(Self::SingleAdd, Self::DoubleAdd),
            Op::FpSub(NearestEven) => by_format(Self::SingleSub, Self::DoubleSub),
            Op::FpMul(NearestEven) => by_format(Self::SingleMul, Self::DoubleMul),
            Op::FpDiv(NearestEven) => by_format(Self::SingleDiv, Self::DoubleDiv),
            Op::FpFma(NearestEven) => by_format(Self::SingleFma, Self::DoubleFma),
            Op::FpSqrt(NearestEven) => by_format(Self::SingleSqrt, Self::DoubleSqrt),
            Op::FpToFp(to, _) if to.includes(format) => Some(Self::Copy),
            Op::FpToFp(Format::SINGLE, NearestEven) => Some(Self::DoubleToSingle),
            Op::ToBits => by_format(Self::SingleToBits, Self::DoubleToBits),
            _ => None,
        }
    }

    /// The work of one row, roughly in nanoseconds.
    pub(super) fn ticks(self) -> u64 {
        use Kernel::*;
        match self {
            UnsignedDiv(_) | SignedDiv(_) | UnsignedRem | SignedRem(_) => 80,
            LongToDouble(..) | LongToSingle(..) | IntegralToLong(..) => 40,
            DoubleDiv | DoubleSqrt | SingleDiv | SingleSqrt => 16,
            SingleAdd | SingleSub | SingleMul | SingleFma => 9,
            _ => 5,
        }
    }
}
