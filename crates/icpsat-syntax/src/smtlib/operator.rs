//! The operators of the theories: their names, the operands that they take, and what they expand to.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{BitVec, Elementary, Format, Op, RoundingMode, Signedness, Sort};
use icpsat_term::{Term, Terms};

use super::lexer::Cursor;
use super::number::{self, Division};
use super::{Result, bitvec, float};

/// The most operands of `distinct`, which compares each pair.
pub(super) const MAX_DISTINCT: usize = 2000;

/// A family of sorts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Class {
    Bool,
    Vector,
    Float,
    Number,
}

impl Class {
    pub(super) fn contains(self, sort: Sort) -> bool {
        matches!(
            (self, sort),
            (Self::Bool, Sort::Bool)
                | (Self::Vector, Sort::BitVec(_))
                | (Self::Float, Sort::Float(_))
                | (Self::Number, Sort::Int | Sort::Real)
        )
    }

    fn one(self) -> &'static str {
        match self {
            Self::Bool => "a formula",
            Self::Vector => "a bit-vector",
            Self::Float => "a float",
            Self::Number => "a number",
        }
    }

    fn several(self) -> &'static str {
        match self {
            Self::Bool => "formulas",
            Self::Vector => "bit-vectors of one width",
            Self::Float => "floats of one format",
            Self::Number => "numbers",
        }
    }
}

type Combine = fn(&mut Terms, Term, Term) -> Term;

/// An operator with its indices. The functions are called only on operands of one sort, in the class.
#[derive(Clone, Copy, Debug)]
pub(super) enum Operator {
    Unary(Class, fn(&mut Terms, Term) -> Term),
    Binary(Class, Combine),
    LeftAssociative(Class, Combine),
    Chainable(Class, Combine),
    Junction(fn(&mut Terms, &[Term]) -> Term),
    Implies,
    Equal,
    Distinct,
    Ite,

    Concat,
    Extract {
        high: u32,
        low: u32,
    },
    Extend(Signedness, u32),
    Repeat(u32),
    Rotate(i64),
    ProductOverflows(Signedness),

    Fields,
    /// It takes a rounding mode and this many floats.
    Rounded(usize, fn(RoundingMode) -> Op),
    Extremum(Op),
    ToFloat(Format),
    UnsignedToFloat(Format),
    ToInteger(Signedness, u32),
    Encoding,

    Select,
    Store,

    /// The sum or the product of one or more numbers.
    Series(Op),
    Minus,
    Divide(Division),
    Function(Elementary),
    ToReal,
}

impl Operator {
    /// The operator that has this name and no indices.
    pub(super) fn named(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_prefix("bv") {
            return Self::on_vectors(name);
        }
        if let Some(name) = name.strip_prefix("fp.") {
            return Self::on_floats(name);
        }
        Some(match name {
            "not" => Self::Unary(Class::Bool, Terms::not),
            "and" => Self::Junction(Terms::all),
            "or" => Self::Junction(Terms::any),
            "xor" => Self::LeftAssociative(Class::Bool, Terms::differ),
            "=>" => Self::Implies,
            "=" => Self::Equal,
            "distinct" => Self::Distinct,
            "ite" => Self::Ite,
            "concat" => Self::Concat,
            "fp" => Self::Fields,
            "select" => Self::Select,
            "store" => Self::Store,
            _ => return number::named(name),
        })
    }

    fn on_vectors(name: &str) -> Option<Self> {
        let unary = |make| Self::Unary(Class::Vector, make);
        let binary = |make| Self::Binary(Class::Vector, make);
        let left = |make| Self::LeftAssociative(Class::Vector, make);
        Some(match name {
            "not" => unary(|t, a| t.apply(Op::BvNot, &[a])),
            "neg" => unary(Terms::bv_neg),
            "redor" => unary(bitvec::any_bit),
            "redand" => unary(bitvec::every_bit),
            "and" => left(|t, a, b| t.apply(Op::BvAnd, &[a, b])),
            "or" => left(|t, a, b| t.apply(Op::BvOr, &[a, b])),
            "xor" => left(|t, a, b| t.apply(Op::BvXor, &[a, b])),
            "nand" => binary(|t, a, b| bitvec::complemented(t, Op::BvAnd, a, b)),
            "nor" => binary(|t, a, b| bitvec::complemented(t, Op::BvOr, a, b)),
            "xnor" => left(|t, a, b| bitvec::complemented(t, Op::BvXor, a, b)),
            "add" => left(|t, a, b| t.apply(Op::BvAdd, &[a, b])),
            "sub" => left(|t, a, b| t.apply(Op::BvSub, &[a, b])),
            "mul" => left(|t, a, b| t.apply(Op::BvMul, &[a, b])),
            "udiv" => binary(|t, a, b| t.apply(Op::BvDiv(Unsigned), &[a, b])),
            "sdiv" => binary(|t, a, b| t.apply(Op::BvDiv(Signed), &[a, b])),
            "urem" => binary(|t, a, b| t.apply(Op::BvRem(Unsigned), &[a, b])),
            "srem" => binary(|t, a, b| t.apply(Op::BvRem(Signed), &[a, b])),
            "smod" => binary(bitvec::modulo),
            "shl" => binary(|t, a, b| t.apply(Op::BvShl, &[a, b])),
            "lshr" => binary(|t, a, b| t.apply(Op::BvShr(Unsigned), &[a, b])),
            "ashr" => binary(|t, a, b| t.apply(Op::BvShr(Signed), &[a, b])),
            "comp" => binary(bitvec::compare),
            "ule" => binary(|t, a, b| t.apply(Op::BvLe(Unsigned), &[a, b])),
            "uge" => binary(|t, a, b| t.apply(Op::BvLe(Unsigned), &[b, a])),
            "sle" => binary(|t, a, b| t.apply(Op::BvLe(Signed), &[a, b])),
            "sge" => binary(|t, a, b| t.apply(Op::BvLe(Signed), &[b, a])),
            "ult" | "usubo" => binary(|t, a, b| bitvec::less(t, Unsigned, a, b)),
            "ugt" => binary(|t, a, b| bitvec::less(t, Unsigned, b, a)),
            "slt" => binary(|t, a, b| bitvec::less(t, Signed, a, b)),
            "sgt" => binary(|t, a, b| bitvec::less(t, Signed, b, a)),
            "nego" => unary(bitvec::negation_overflows),
            "uaddo" => binary(bitvec::sum_carries),
            "saddo" => binary(bitvec::sum_overflows),
            "ssubo" => binary(bitvec::difference_overflows),
            "sdivo" => binary(bitvec::quotient_overflows),
            "umulo" => Self::ProductOverflows(Unsigned),
            "smulo" => Self::ProductOverflows(Signed),
            _ => return None,
        })
    }

    fn on_floats(name: &str) -> Option<Self> {
        let unary = |make| Self::Unary(Class::Float, make);
        let chain = |make| Self::Chainable(Class::Float, make);
        Some(match name {
            "abs" => unary(|t, x| t.apply(Op::FpAbs, &[x])),
            "neg" => unary(|t, x| t.apply(Op::FpNeg, &[x])),
            "add" => Self::Rounded(2, Op::FpAdd),
            "sub" => Self::Rounded(2, Op::FpSub),
            "mul" => Self::Rounded(2, Op::FpMul),
            "div" => Self::Rounded(2, Op::FpDiv),
            "fma" => Self::Rounded(3, Op::FpFma),
            "sqrt" => Self::Rounded(1, Op::FpSqrt),
            "roundToIntegral" => Self::Rounded(1, Op::FpRound),
            "rem" => Self::Binary(Class::Float, |t, x, y| t.apply(Op::FpRem, &[x, y])),
            "min" => Self::Extremum(Op::FpMin),
            "max" => Self::Extremum(Op::FpMax),
            "leq" => chain(|t, x, y| t.apply(Op::FpLe, &[x, y])),
            "geq" => chain(|t, x, y| t.apply(Op::FpLe, &[y, x])),
            "lt" => chain(|t, x, y| t.apply(Op::FpLt, &[x, y])),
            "gt" => chain(|t, x, y| t.apply(Op::FpLt, &[y, x])),
            "eq" => chain(|t, x, y| t.apply(Op::FpEq, &[x, y])),
            "isNormal" => unary(Terms::is_normal),
            "isSubnormal" => unary(float::is_subnormal),
            "isZero" => unary(float::is_zero),
            "isInfinite" => unary(Terms::is_infinite),
            "isNaN" => unary(Terms::is_nan),
            "isNegative" => unary(|t, x| t.apply(Op::FpIsNegative, &[x])),
            "isPositive" => unary(float::is_positive),
            "to_real" => Self::ToReal,
            "to_ieee_bv" => Self::Encoding,
            _ => return None,
        })
    }

    /// The operands that it takes, in words.
    pub(super) fn expectation(self) -> String {
        let fitting = format!("for a result of 1 to {} bits", BitVec::MAX_WIDTH);
        match self {
            Self::Unary(class, _) => class.one().to_owned(),
            Self::Binary(class, _) => format!("two {}", class.several()),
            Self::LeftAssociative(class, _) | Self::Chainable(class, _) => {
                format!("two or more {}", class.several())
            }
            Self::Junction(_) => "formulas".to_owned(),
            Self::Implies => "two or more formulas".to_owned(),
            Self::Equal => "two or more terms of one sort".to_owned(),
            Self::Distinct => format!("2 to {MAX_DISTINCT} terms of one sort"),
            Self::Ite => "a formula and two terms of one sort".to_owned(),
            Self::Concat => format!("two or more bit-vectors, {fitting}"),
            Self::Extract { high, low } if high < low => "the higher index first".to_owned(),
            Self::Extract { high, .. } => format!("a bit-vector of more than {high} bits"),
            Self::Extend(..) | Self::Repeat(_) => format!("a bit-vector, {fitting}"),
            Self::Rotate(_) => Class::Vector.one().to_owned(),
            Self::ProductOverflows(_) => {
                format!("two {}, up to {} bits", Class::Vector.several(), BitVec::MAX_WIDTH / 2)
            }
            Self::Fields => "a sign bit, an exponent and a fraction, as bit-vectors".to_owned(),
            Self::Rounded(1, _) | Self::ToInteger(..) => "a rounding mode and a float".to_owned(),
            Self::Rounded(count, _) => format!("a rounding mode and {count} {}", Class::Float.several()),
            Self::Extremum(_) => format!("two {}", Class::Float.several()),
            Self::ToFloat(format) => format!(
                "a vector of {} bits, or a rounding mode and a float, a bit-vector or a number",
                format.width()
            ),
            Self::UnsignedToFloat(_) => "a rounding mode and a bit-vector".to_owned(),
            Self::Encoding | Self::ToReal => Class::Float.one().to_owned(),
            Self::Select => "an array and an index of its sort".to_owned(),
            Self::Store => "an array, and an index and an element of its sorts".to_owned(),
            Self::Series(_) | Self::Minus => Class::Number.several().to_owned(),
            Self::Divide(Division::Real) => "two or more numbers".to_owned(),
            Self::Divide(_) => "two or more integers".to_owned(),
            Self::Function(_) => Class::Number.one().to_owned(),
        }
    }
}

impl Cursor<'_> {
    /// What follows `(_` at the head of an application.
    pub(super) fn indexed_operator(&mut self) -> Result<Operator> {
        let word = self.symbol("an indexed operator")?;
        let operator = match word.text {
            "extract" => Operator::Extract { high: self.index()?, low: self.index()? },
            "zero_extend" => Operator::Extend(Unsigned, self.index()?),
            "sign_extend" => Operator::Extend(Signed, self.index()?),
            "repeat" => Operator::Repeat(self.index()?),
            "rotate_left" => Operator::Rotate(self.index()?.into()),
            "rotate_right" => Operator::Rotate(-i64::from(self.index()?)),
            "root" => match u16::try_from(self.index()?) {
                Ok(degree @ 2..) => Operator::Function(Elementary::Root(degree)),
                _ => return Err(word.error(format!("expects a degree from 2 to {}", u16::MAX))),
            },
            "to_fp" => Operator::ToFloat(self.format()?),
            "to_fp_unsigned" => Operator::UnsignedToFloat(self.format()?),
            "fp.to_ubv" => Operator::ToInteger(Unsigned, self.width()?),
            "fp.to_sbv" => Operator::ToInteger(Signed, self.width()?),
            _ => return Err(word.error("is not a known indexed operator")),
        };
        self.close()?;
        Ok(operator)
    }
}
