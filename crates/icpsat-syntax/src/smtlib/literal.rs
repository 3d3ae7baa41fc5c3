//! Constants: vectors, special floats, rounding modes, and numbers.

use icpsat_num::{BitVec, Float, RBig, RoundingMode, UBig, Value};

use super::Result;
use super::lexer::{Cursor, Token, Word};

/// The most digits in a decimal number. The exact expansion of any Float128 has a sixth of them.
pub(super) const MAX_DIGITS: usize = 100_000;

/// The short and the long name of each of [`RoundingMode::ALL`].
pub(super) const MODE_NAMES: [[&str; 2]; 5] = [
    ["RNE", "roundNearestTiesToEven"],
    ["RNA", "roundNearestTiesToAway"],
    ["RTP", "roundTowardPositive"],
    ["RTN", "roundTowardNegative"],
    ["RTZ", "roundTowardZero"],
];

/// The value that a theory gives this symbol.
pub(super) fn named_constant(name: &str) -> Option<Value> {
    let mode = || RoundingMode::ALL.into_iter().find(|&mode| MODE_NAMES[mode as usize].contains(&name));
    name.parse().ok().map(Value::Bool).or_else(|| mode().map(Value::Mode))
}

/// The value of a `#b` or `#x` token.
pub(super) fn vector(word: &Word, bits_per_digit: u32) -> Result<BitVec> {
    let digits = &word.text["#b".len()..];
    if digits.len() > (BitVec::MAX_WIDTH / bits_per_digit) as usize {
        return Err(word.error(format!("is too wide: the limit is {} bits", BitVec::MAX_WIDTH)));
    }
    let value = UBig::from_str_radix(digits, 1 << bits_per_digit).expect("the lexer has checked the digits");
    Ok(BitVec::new(digits.len() as u32 * bits_per_digit, value))
}

/// Whether a symbol is a number with a minus sign, as many scripts write `(- 1.5)`.
pub(super) fn is_negative_number(symbol: &str) -> bool {
    symbol.strip_prefix('-').is_some_and(|magnitude| {
        let mut cursor = Cursor::new(magnitude, 0);
        matches!(cursor.token, Token::Numeral | Token::Decimal) && cursor.take().text == magnitude
    })
}

/// The value of a numeral or a decimal, with or without a minus sign.
pub(super) fn number(word: &Word) -> Result<RBig> {
    let magnitude = word.text.trim_start_matches('-');
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let numerator = natural(word, &[whole, fraction].concat())?;
    let value = RBig::from_parts(numerator.into(), UBig::from(10u8).pow(fraction.len()));
    Ok(if word.text.starts_with('-') { -value } else { value })
}

fn natural(word: &Word, digits: &str) -> Result<UBig> {
    if digits.len() > MAX_DIGITS {
        return Err(word.error(format!("is too long: the limit is {MAX_DIGITS} digits")));
    }
    Ok(digits.parse().expect("the digits were checked"))
}

impl Cursor<'_> {
    /// What follows `(_` in a term.
    pub(super) fn indexed_constant(&mut self) -> Result<Value> {
        const EXPECTED: &str = "`bv` with a numeral, `+zero`, `-zero`, `+oo`, `-oo` or `NaN`";
        let is_numeral = |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let word = self.symbol(EXPECTED)?;
        let value = match word.text {
            "+zero" | "-zero" => Float::zero(self.format()?, word.text == "-zero").into(),
            "+oo" | "-oo" => Float::infinity(self.format()?, word.text == "-oo").into(),
            "NaN" => Float::nan(self.format()?).into(),
            name => match name.strip_prefix("bv").filter(is_numeral) {
                Some(digits) => BitVec::new(self.width()?, natural(&word, digits)?).into(),
                None => return Err(word.error(format!("is not a constant: expected {EXPECTED}"))),
            },
        };
        self.close()?;
        Ok(value)
    }
}
