//! The values and types of numbers, characters and strings.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{Float, Format, RBig, RoundingMode, UBig};
use lang_c::ast::{self, Constant, FloatBase, FloatFormat, IntegerBase, IntegerSize};

use super::Lowerer;
use super::operands::Operand;
use crate::ir::Expr;
use crate::source::{Result, SUBSTITUTE, Site};
use crate::types::Type;

/// The longest number, in characters, and an exponent that takes any such number out of every range.
const MAX_LENGTH: usize = 4096;
const MAX_EXPONENT: i64 = 40_000;

/// The float nearest to a decimal or hexadecimal number without sign or suffix.
pub(super) fn nearest_float(number: &str, format: Format) -> Option<Float> {
    let (text, radix, base, marks, step) = match number.strip_prefix("0x") {
        Some(text) => (text, 16, 2u8, ['p', 'P'], 4),
        None => (number, 10, 10, ['e', 'E'], 1),
    };
    let (digits, exponent) = text.split_once(marks).unwrap_or((text, "0"));
    let (whole, fraction) =
        digits.split_once('.').filter(|_| text.len() <= MAX_LENGTH).unwrap_or((digits, ""));
    let mantissa = UBig::from_str_radix(&[whole, fraction].concat(), radix).ok()?;
    let exponent =
        exponent.parse::<i64>().ok()?.clamp(-MAX_EXPONENT, MAX_EXPONENT) - step * fraction.len() as i64;
    let power = |exponent: i64| UBig::from(base).pow(exponent.max(0) as usize);
    let exact = RBig::from_parts((mantissa * power(exponent)).into(), power(-exponent));
    (text.len() <= MAX_LENGTH).then(|| Float::from_ratio(format, RoundingMode::NearestEven, &exact))
}

impl Lowerer<'_> {
    pub(super) fn literal(&self, constant: &Constant, site: Site) -> Result<Operand> {
        match constant {
            Constant::Integer(integer) if !integer.suffix.imaginary => self.integer_literal(integer, site),
            Constant::Float(ast::Float { base, number, suffix }) if !suffix.imaginary => {
                let ty = match suffix.format {
                    FloatFormat::Float => Type::FLOAT,
                    FloatFormat::Double => Type::DOUBLE,
                    FloatFormat::LongDouble => Type::long_double(),
                    FloatFormat::TS18661Format(_) => return site.refuse("this suffix is not supported"),
                };
                let Type::Float(format) = ty else { unreachable!("a floating type") };
                let prefix = if *base == FloatBase::Hexadecimal { "0x" } else { "" };
                match nearest_float(&format!("{prefix}{number}"), format) {
                    Some(float) => Ok(Operand::value(ty, Expr::Constant(float.into()), site)),
                    None => site.refuse("this number is too long"),
                }
            }
            Constant::Character(text) => match unescape(text, site)?[..] {
                [byte] => Ok(Operand::integer(Type::INT, (byte as i8).into(), site)),
                _ => site.refuse("a character constant must have one byte"),
            },
            _ => site.refuse("complex numbers are not supported"),
        }
    }

    /// An integer has the first type that holds it, from the size of its suffix up.
    fn integer_literal(&self, integer: &ast::Integer, site: Site) -> Result<Operand> {
        let radix = match integer.base {
            IntegerBase::Decimal => 10,
            IntegerBase::Octal => 8,
            IntegerBase::Hexadecimal => 16,
            IntegerBase::Binary => 2,
        };
        let least_width = match integer.suffix.size {
            IntegerSize::Int => 32,
            IntegerSize::Long => self.program.types.model.word_bits(),
            IntegerSize::LongLong => 64,
        };
        let value = u64::from_str_radix(&integer.number, radix).ok();
        let fits = |&(signedness, width): &(_, u32)| {
            let is_allowed = if signedness == Signed {
                !integer.suffix.unsigned
            } else {
                integer.suffix.unsigned || radix != 10
            };
            let bits = width - u32::from(signedness == Signed);
            is_allowed && width >= least_width && value.is_some_and(|value| u128::from(value) >> bits == 0)
        };
        match ([(Signed, 32), (Unsigned, 32), (Signed, 64), (Unsigned, 64)].into_iter().find(fits), value) {
            (Some((signedness, width)), Some(value)) => {
                Ok(Operand::integer(Type::Integer(signedness, width), value.into(), site))
            }
            _ => site.refuse("this integer is too large for its type"),
        }
    }
}

/// The bytes of adjacent string literals, with the final zero.
pub(super) fn string_bytes(pieces: &[String], site: Site) -> Result<Vec<u8>> {
    let pieces = pieces.iter().map(|piece| unescape(piece, site)).collect::<Result<Vec<_>>>()?;
    Ok(pieces.into_iter().flatten().chain([0]).collect())
}

/// The bytes between the quotes of a literal.
fn unescape(literal: &str, site: Site) -> Result<Vec<u8>> {
    let [b'"' | b'\'', text @ .., _] = literal.as_bytes() else {
        return site.refuse("wide characters and strings are not supported");
    };
    if literal.contains(SUBSTITUTE) {
        return site
            .refuse("this literal has a byte that is not UTF-8: write it as an escape, such as `\\260`");
    }
    let (mut bytes, mut rest) = (Vec::new(), text);
    let number = |digits: &[u8], radix, most| {
        let values = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        values.fold((0u8, 0), |(value, count), digit| {
            (value.wrapping_mul(radix as u8) | digit as u8, count + 1)
        })
    };
    while !rest.is_empty() {
        let (byte, length) = match rest {
            [b'\\', b'x', digits @ ..] => {
                (number(digits, 16, usize::MAX).0, 2 + number(digits, 16, usize::MAX).1)
            }
            [b'\\', b'0'..=b'7', ..] => (number(&rest[1..], 8, 3).0, 1 + number(&rest[1..], 8, 3).1),
            [b'\\', b'u' | b'U', ..] => return site.refuse("universal character names are not supported"),
            [b'\\', letter, ..] => {
                let code = b"abtnvfr".iter().position(|known| known == letter);
                (code.map_or(if *letter == b'e' { 27 } else { *letter }, |code| 7 + code as u8), 2)
            }
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Ok(bytes)
}
