//! The values of variables, as text that reads back exactly. Of an irrational number that is an enclosure.

use icpsat_num::{Float, Signedness, Value};
use icpsat_syntax::smtlib::value_text;
use icpsat_term::{Term, Terms};

/// A variable of a model or a trace.
#[derive(Clone)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) signedness: Signedness,
    /// Whether it is an integer or a real.
    pub(crate) is_number: bool,
}

impl Column {
    pub(crate) fn new(terms: &Terms, variable: Term, signedness: Signedness) -> Self {
        Self {
            name: terms.name(variable).expect("a variable").to_owned(),
            signedness,
            is_number: terms.sort(variable).is_number(),
        }
    }

    /// A value of this variable.
    pub(crate) fn text(&self, value: &Value, hexadecimal: bool) -> String {
        text(value, self.signedness, hexadecimal)
    }

    /// Numbers are strings, so that they read back exactly.
    pub(crate) fn json(&self, value: &Value) -> serde_json::Value {
        if let Value::Bool(truth) = value { (*truth).into() } else { self.text(value, false).into() }
    }
}

/// Only floats are ever hexadecimal.
pub(super) fn text(value: &Value, signedness: Signedness, hexadecimal: bool) -> String {
    match value {
        Value::Float(float) if hexadecimal && !float.is_nan() && !float.is_infinite() => fields(float),
        Value::Float(float) => float.to_string(),
        Value::BitVec(vector) => vector.integer(signedness).to_string(),
        Value::Int(integer) => integer.to_string(),
        Value::Real(real) => real.to_string(),
        Value::Bool(_) | Value::Mode(_) | Value::Array(_) | Value::Unknown(_) => value_text(value),
    }
}

/// A finite float as C's `%a` shows it: the hidden bit, the fraction and the exponent.
fn fields(float: &Float) -> String {
    let (format, bits) = (float.format(), float.to_bits());
    let fraction_bits = format.significand_bits() - 1;
    let biased = bits.extract(format.width() - 2, fraction_bits).to_u64() as i64;
    let exponent = if float.is_zero() { 0 } else { biased.max(1) - format.bias() };
    let places = fraction_bits.div_ceil(4) as usize;
    let fraction = bits.extract(fraction_bits - 1, 0).unsigned() << (4 * places - fraction_bits as usize);
    let digits = format!("{}.{fraction:0places$x}", biased.min(1));
    let sign = if float.is_negative() { "-" } else { "" };
    format!("{sign}0x{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexadecimal_floats_show_their_fields() {
        let doubles =
            [(1.0, "0x1p+0"), (-0.0, "-0x0p+0"), (0.1, "0x1.999999999999ap-4"), (16.5, "0x1.08p+4")];
        for (double, text) in doubles {
            assert_eq!(fields(&Float::from(double)), text);
        }
        assert_eq!(fields(&Float::from(f32::MIN)), "-0x1.fffffep+127");
        assert_eq!(fields(&Float::from(f32::from_bits(1))), "0x0.000002p-126");
    }
}
