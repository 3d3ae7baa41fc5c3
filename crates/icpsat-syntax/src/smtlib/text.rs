//! Sorts, values, symbols and strings as SMT-LIB.

use icpsat_num::{BitVec, Float, Format, IBig, RBig, Real, RoundingMode, Sort, Value};

use super::array::{array_sort_text, array_text};
use super::lexer::{Cursor, Token};
use super::literal::MODE_NAMES;

/// The reserved words, the names of commands among them.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "BINARY", "DECIMAL", "HEXADECIMAL", "NUMERAL", "STRING",
    "!", "_", "as", "let", "exists", "forall", "lambda", "match", "par",
    "assert", "check-sat", "check-sat-assuming", "declare-const", "declare-datatype", "declare-datatypes",
    "declare-fun", "declare-sort", "define-const", "define-fun", "define-fun-rec", "define-funs-rec",
    "define-sort", "echo", "exit", "get-assertions", "get-assignment", "get-info", "get-model", "get-option",
    "get-proof", "get-unsat-assumptions", "get-unsat-core", "get-value", "pop", "push", "reset",
    "reset-assertions", "set-info", "set-logic", "set-option",
];

/// A sort.
pub fn sort_text(sort: Sort) -> String {
    match sort {
        Sort::Bool => "Bool".to_owned(),
        Sort::Mode => "RoundingMode".to_owned(),
        Sort::Int => "Int".to_owned(),
        Sort::Real => "Real".to_owned(),
        Sort::BitVec(width) => format!("(_ BitVec {width})"),
        Sort::Float(format) => with_format("FloatingPoint", format),
        Sort::Array(sort) => array_sort_text(&sort_text(sort.index()), &sort_text(sort.element())),
    }
}

/// A value. A vector is hexadecimal if its width allows.
pub fn value_text(value: &Value) -> String {
    match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Mode(mode) => mode_text(*mode).to_owned(),
        Value::BitVec(vector) if vector.width() % 4 == 0 => {
            padded("#x", format!("{:x}", vector.unsigned()), vector.width() / 4)
        }
        Value::BitVec(vector) => binary(vector),
        Value::Float(float) => float_text(float),
        Value::Array(array) => array_text(array, &sort_text(value.sort()), value_text, value_text),
        Value::Int(integer) if *integer < IBig::ZERO => format!("(- {})", -integer),
        Value::Int(integer) => integer.to_string(),
        Value::Real(real) => real_text(real),
        Value::Unknown(_) => "?".to_owned(),
    }
}

/// The standard has no literal for an irrational number, so that is written `(between lo hi)`.
fn real_text(real: &Real) -> String {
    let Some(value) = real.as_ratio() else {
        let ends = [real.enclosure().lower(), real.enclosure().upper()];
        let [lo, hi] =
            ends.map(|end| RBig::try_from(end.value).map_or("?".to_owned(), |it| real_text(&it.into())));
        return format!("(between {lo} {hi})");
    };
    let magnitude = if *value < RBig::ZERO { real.neg() } else { real.clone() }.to_string();
    let magnitude = magnitude
        .split_once('/')
        .map_or(magnitude.clone(), |(above, below)| format!("(/ {above}.0 {below}.0)"));
    if *value < RBig::ZERO { format!("(- {magnitude})") } else { magnitude }
}

/// A symbol, in quotes if it needs them. SMT-LIB cannot spell a name that has `|` in it.
pub fn symbol_text(name: &str) -> String {
    let mut cursor = Cursor::new(name, 0);
    let is_simple = cursor.token == Token::Symbol && cursor.take().text == name;
    // Some solvers read `-1` as a number.
    let looks_negative =
        name.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if is_simple && !looks_negative && !is_reserved(name) { name.to_owned() } else { format!("|{name}|") }
}

/// A string literal.
pub fn string_text(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

pub(super) fn mode_text(mode: RoundingMode) -> &'static str {
    MODE_NAMES[mode as usize][0]
}

/// An identifier that is indexed by a format.
pub(super) fn with_format(name: &str, format: Format) -> String {
    format!("(_ {name} {} {})", format.exponent_bits(), format.significand_bits())
}

fn float_text(float: &Float) -> String {
    let format = float.format();
    if float.is_nan() {
        return with_format("NaN", format);
    }
    let (bits, sign, exponent) = (float.to_bits(), format.width() - 1, format.significand_bits() - 1);
    let fields = [bits.extract(sign, sign), bits.extract(sign - 1, exponent), bits.extract(exponent - 1, 0)];
    format!("(fp {})", fields.each_ref().map(binary).join(" "))
}

fn binary(vector: &BitVec) -> String {
    padded("#b", format!("{:b}", vector.unsigned()), vector.width())
}

/// `format!` pads to 65,535 places at most, and vectors can be wider.
fn padded(prefix: &str, digits: String, places: u32) -> String {
    [prefix, &"0".repeat(places as usize - digits.len()), &digits].concat()
}
