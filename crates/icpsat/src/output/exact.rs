//! Values in files that are read again: each has a text from which [`read_value`] gets exactly it.

use icpsat_num::{BitVec, Float, Format, IBig, RBig, RoundingMode, Signedness, Sort, UBig, Value};
use icpsat_syntax::smtlib::{Command, Reader, value_text};
use icpsat_term::Terms;

use super::value::text;

/// A float with a wider exponent has no decimal of a workable size, and is written as in SMT-LIB.
const MAX_EXPONENT_BITS: u32 = 19;
/// More than the power of ten of any float that is written as a decimal.
const MAX_POWER: u32 = 200_000;

/// The text of a value.
pub(crate) fn exact_text(value: &Value, signedness: Signedness) -> String {
    match value.sort().format() {
        Some(format) if format.exponent_bits() > MAX_EXPONENT_BITS => value_text(value),
        _ => text(value, signedness, false),
    }
}

/// The value of a text, which may also be a literal of SMT-LIB. A decimal is rounded once, to nearest-even.
pub(crate) fn read_value(text: &str, sort: Sort, signedness: Signedness) -> Option<Value> {
    let text = text.trim();
    let number = match sort {
        // Spreadsheets save these in capitals.
        Sort::Bool => text.to_ascii_lowercase().parse().ok().map(Value::Bool),
        Sort::BitVec(width) => text.parse::<IBig>().ok().and_then(|integer| {
            let vector = BitVec::wrapping(width, &integer);
            (vector.integer(signedness) == integer).then(|| vector.into())
        }),
        Sort::Float(format) => float(text, format).map(Value::Float),
        Sort::Int => text.parse().ok().map(Value::Int),
        Sort::Real => ratio(text).map(Value::from),
        Sort::Mode | Sort::Array(_) => None,
    };
    number.or_else(|| literal(text)).filter(|value| value.sort() == sort)
}

fn float(text: &str, format: Format) -> Option<Float> {
    let (negative, unsigned) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let magnitude = match unsigned {
        "nan" | "NaN" => Float::nan(format),
        "inf" => Float::infinity(format, false),
        _ => Float::from_ratio(format, RoundingMode::NearestEven, &decimal(unsigned)?),
    };
    Some(if negative { magnitude.neg() } else { magnitude })
}

/// A decimal or a quotient of two, with a sign.
fn ratio(text: &str) -> Option<RBig> {
    let (above, below) =
        text.trim_start_matches('-').split_once('/').unwrap_or((text.trim_start_matches('-'), "1"));
    let magnitude = decimal(above)? / decimal(below).filter(|it| !it.is_zero())?;
    (!text.starts_with("--")).then(|| if text.starts_with('-') { -magnitude } else { magnitude })
}

fn decimal(text: &str) -> Option<RBig> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits =
        Some([whole, fraction].concat()).filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()))?;
    let exponent = exponent.parse::<i32>().ok().filter(|it| it.unsigned_abs() <= MAX_POWER)?;
    let power = i64::from(exponent) - fraction.len() as i64;
    let [up, down] = [power, -power].map(|power| UBig::from(10u8).pow(power.max(0) as usize));
    Some(RBig::from_parts((digits.parse::<UBig>().ok()? * up).into(), down))
}

fn literal(text: &str) -> Option<Value> {
    let (mut terms, source, mut position) = (Terms::default(), format!("(get-value ({text}))"), 0);
    match Reader::default().read(&mut terms, &source, &mut position).ok()?? {
        Command::GetValue(values) if values.len() == 1 && position == source.len() => {
            terms.value(values[0].term).cloned()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use icpsat_term::random::{Generator, value};

    use super::*;

    #[test]
    fn values_read_back_exactly() {
        let mut rng = Generator::new(1, &[Sort::Bool]).rng;
        let formats = [(2, 2), (5, 11), (8, 24), (11, 53), (15, 113), (24, 8)];
        let floats = formats.map(|(exponent, digits)| Sort::Float(Format::new(exponent, digits).unwrap()));
        for sort in [Sort::Bool, Sort::Mode, Sort::BitVec(1), Sort::BitVec(70)].into_iter().chain(floats) {
            for signedness in [Signedness::Signed, Signedness::Unsigned].repeat(100) {
                let value = value(&mut rng, sort);
                assert_eq!(read_value(&exact_text(&value, signedness), sort, signedness), Some(value));
            }
        }
    }

    #[test]
    fn other_texts_are_refused() {
        let (byte, single) = (Sort::BitVec(8), Sort::Float(Format::SINGLE));
        let floats = ["", ".", "1e", "--1", "1,5", "1e999999999", "#x00"].map(|text| (text, single));
        for (text, sort) in
            [("256", byte), ("-1", byte), ("#x0", byte), ("2", Sort::Bool)].into_iter().chain(floats)
        {
            assert_eq!(read_value(text, sort, Signedness::Unsigned), None, "{text}");
        }
    }
}
