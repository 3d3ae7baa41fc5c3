//! Each operator as HYS.
//!
//! A vector has no sign, but a `cl_` integer has. An operator that reads one sign casts its operands to
//! it; any other works in the type of its first operand that is not a constant.

use icpsat_num::RoundingMode::{self, NearestEven};

use icpsat_num::{BitVec, Elementary, Enclosure, Op, Signedness};

use super::Inexpressible;
use super::phrase::{Level, Operand, Phrase};
use crate::hys::types::Type;

/// An operator on its operands. `result` has the sort of the result.
pub(super) fn application(op: Op, result: Type, operands: &[&Operand]) -> Result<Phrase, Inexpressible> {
    use Op::*;
    let values = if op == Ite { &operands[1..] } else { operands };
    let of =
        values.iter().find(|operand| !operand.is_constant()).or(values.first()).map_or(result, |it| it.of());
    let infix = |of, operator, level| Phrase::infix(of, operator, level, operands);
    let call = |of, name| Phrase::call(of, name, operands);
    Ok(match op {
        Not => match operands[0].typed(of) {
            Phrase { text, level, negation: Some(negation), .. } => {
                Phrase { text: negation, of, level, negation: Some(text) }
            }
            phrase => phrase.prefixed("not ", Level::Primary),
        },
        And | Or if operands.is_empty() => Phrase::primary((op == And).to_string(), of),
        And => infix(of, "and", Level::Conjunction),
        Or => infix(of, "or", Level::Disjunction),
        Ite => {
            let branches = Vec::from_iter(Operand::together(of, values).map(|branch| branch.text));
            Phrase::primary(
                format!("ite({}, {})", operands[0].typed(Type::Boole).text, branches.join(", ")),
                of,
            )
        }

        Eq if of == Type::Boole => infix(of, "<->", Level::Implication),
        Eq if of.is_float() => relation(of, ["=", "="], None, operands),
        Eq => relation(of, ["=", "="], Some(["!=", "!="]), operands),
        BvLe(signedness) => relation(read_as(of, signedness), ["<=", ">="], Some([">", "<"]), operands),
        FpEq => relation(of, ["==", "=="], Some(["!=", "!="]), operands),
        FpLe => relation(of, ["<=", ">="], None, operands),
        FpLt => relation(of, ["<", ">"], None, operands),

        NumLe => relation(of, ["<=", ">="], Some([">", "<"]), operands),
        ToReal => Phrase { of: result, ..operands[0].typed(of) },
        NumPow(exponent) => Phrase::primary(format!("pow({}, {exponent})", operands[0].typed(of).text), of),
        RealDiv => {
            let quotient = infix(of, "/", Level::Product).text;
            Phrase::primary(format!("ite({} = 0, 0, {quotient})", operands[1].typed(of).text), of)
        }
        Elementary(function) => Phrase::primary(total_function(function, &operands[0].typed(of).text), of),
        Floor | FpToReal | RealToFp(..) => {
            return Err(Inexpressible("the rounding of a real, or a float as a real".to_owned()));
        }

        NumAdd | BvAdd | FpAdd(NearestEven) => infix(of, "+", Level::Sum),
        BvSub | FpSub(NearestEven) => infix(of, "-", Level::Sum),
        NumMul | BvMul | FpMul(NearestEven) => infix(of, "*", Level::Product),
        FpDiv(NearestEven) => infix(of, "/", Level::Product),
        BvDiv(signedness) => infix(read_as(of, signedness), "/", Level::Product),
        BvRem(signedness) => infix(read_as(of, signedness), "%", Level::Product),
        FpNeg => operands[0].typed(of).prefixed("-", Level::Signed),

        BvNot => call(of, "not"),
        BvAnd => call(of, "and"),
        BvOr => call(of, "or"),
        BvXor => call(of, "xor"),
        BvShl => call(of, "shl"),
        BvShr(signedness) => call(read_as(of, signedness), "shr"),
        FpAbs => call(of, "abs"),
        FpMin => call(of, "min"),
        FpMax => call(of, "max"),
        FpFma(NearestEven) => call(of, "fma"),
        FpSqrt(NearestEven) => call(of, "sqrt"),
        FpRound(mode) => call(of, rounding_function(mode)?),
        FpIsNegative => Phrase { of: result, ..call(of, "signbit") },
        ToBits => Phrase { of: result, ..call(of, "to_bits") },
        FromBits(_) => {
            Phrase::primary(format!("{result}_from_bits({})", operands[0].typed(result.bits()).text), result)
        }

        Concat | Extract { .. } | Extend(..) | FpToFp(..) | IntToFp(..) | FpToInt(..) => {
            conversion(op, result, operands)?
        }
        FpAdd(_) | FpSub(_) | FpMul(_) | FpDiv(_) | FpFma(_) | FpSqrt(_) => return Err(other_rounding()),
        FpRem => return Err(Inexpressible("the IEEE remainder".to_owned())),
        Select | Store | ConstArray(_) => return Err(Inexpressible("an array".to_owned())),
    })
}

fn conversion(op: Op, result: Type, operands: &[&Operand]) -> Result<Phrase, Inexpressible> {
    let (x, of) = (operands[0], operands[0].of());
    let widened = |x: &Operand| Operand::Phrase(x.typed(x.of().bits()).cast(result));
    Ok(match op {
        Op::Concat => {
            let high = shift("shl", result, &widened(x), operands[1].of().sort().width());
            Phrase::call(result, "or", &[&Operand::Phrase(high), &widened(operands[1])])
        }
        Op::Extract { low: 0, .. } => x.typed(of).cast(read_as(result, of.signedness())),
        Op::Extract { low, .. } => shift("shr", of.bits(), x, low).cast(result),
        Op::Extend(signedness, _) => x.typed(read_as(of, signedness)).cast(read_as(result, signedness)),
        // The mode of a conversion that is exact does not matter.
        Op::FpToFp(_, mode) if mode == NearestEven || of.sort().width() <= result.sort().width() => {
            x.typed(of).cast(result)
        }
        Op::IntToFp(signedness, format, mode)
            if mode == NearestEven || of.sort().width() <= format.significand_bits() =>
        {
            x.typed(read_as(of, signedness)).cast(result)
        }
        Op::FpToInt(signedness, _, RoundingMode::TowardZero) => x.typed(of).cast(read_as(result, signedness)),
        Op::FpToInt(signedness, _, mode) => {
            Phrase::call(of, rounding_function(mode)?, operands).cast(read_as(result, signedness))
        }
        _ => return Err(other_rounding()),
    })
}

/// A comparison with any constant on the right. Each operator comes with its mirror image.
fn relation(of: Type, operator: [&str; 2], negation: Option<[&str; 2]>, operands: &[&Operand]) -> Phrase {
    let mirrored = usize::from(operands[0].is_constant());
    let sides = [operands[mirrored], operands[1 - mirrored]];
    let text = |operator: [&str; 2]| Phrase::infix(of, operator[mirrored], Level::Relation, &sides).text;
    Phrase { text: text(operator), of: Type::Boole, level: Level::Relation, negation: negation.map(text) }
}

/// A function, which in HYS is undefined where the operator is zero.
fn total_function(function: Elementary, argument: &str) -> String {
    let call = match function.name() {
        Ok(name) => format!("{name}({argument})"),
        Err(degree) => format!("nrt({argument}, {degree})"),
    };
    if function.domain() == Enclosure::ALL { call } else { format!("ite({argument} > 0, {call}, 0)") }
}

fn shift(name: &str, of: Type, x: &Operand, distance: u32) -> Phrase {
    let distance = BitVec::new(of.sort().width(), distance).into();
    Phrase::call(of, name, &[x, &Operand::Constant(&distance, of)])
}

fn read_as(integer: Type, signedness: Signedness) -> Type {
    Type::Integer(signedness, integer.sort().width())
}

fn rounding_function(mode: RoundingMode) -> Result<&'static str, Inexpressible> {
    match mode {
        RoundingMode::Down => Ok("floor"),
        RoundingMode::Up => Ok("ceil"),
        RoundingMode::TowardZero => Ok("trunc"),
        RoundingMode::NearestAway => Ok("round"),
        NearestEven => Err(Inexpressible("rounding to an integer with ties to even".to_owned())),
    }
}

fn other_rounding() -> Inexpressible {
    Inexpressible("arithmetic in a rounding mode other than nearest-even".to_owned())
}
