//! The symbols under which variables and functions are written.
//!
//! No two things get the same symbol, and none gets one that a theory has. Otherwise each keeps its name.

use hashbrown::HashSet;

use super::literal::named_constant;
use super::number;
use super::operator::Operator;
use super::spelling::OUTER_LOCAL;
use super::symbol_text;
use super::text::is_reserved;

/// Symbols of sorts, of indexed identifiers and of extensions, which some solver will not see declared.
#[rustfmt::skip]
const TAKEN_ELSEWHERE: &[&str] = &[
    "BitVec", "Bool", "Float16", "Float32", "Float64", "Float128", "FloatingPoint", "RoundingMode",
    "+oo", "-oo", "+zero", "-zero", "NaN", "extract", "repeat", "rotate_left", "rotate_right", "sign_extend",
    "zero_extend", "to_fp", "to_fp_unsigned", "fp.to_real", "fp.to_sbv", "fp.to_ubv", "bvdec", "bvinc", "bvite",
    "bvredxor", "bvrol", "bvror", "get-interpolant", "get-interpolants",
];

/// Likewise, in a logic with numbers.
#[rustfmt::skip]
const TAKEN_WITH_NUMBERS: &[&str] = &["Int", "Real", "^", "rem", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan"];

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    /// Whether a name may start with `.` or `@`, which the standard leaves to solvers.
    pub(super) allow_solver_prefixes: bool,
    /// Whether the logic has numbers, and with them more symbols.
    pub(super) has_numbers: bool,
    /// The symbols given so far, without quotes.
    given: HashSet<String>,
    suffixes: u64,
}

impl Names {
    /// A new symbol that is as close to the name as it can be, quoted if need be.
    pub(super) fn give(&mut self, name: &str) -> String {
        let mut stem = name.replace(|c: char| c == '|' || c == '\\' || c.is_control(), "_");
        if !self.allow_solver_prefixes && stem.starts_with(['.', '@']) {
            stem.insert(0, '_');
        }
        let mut symbol = stem.clone();
        while is_predefined(&symbol)
            || self.has_numbers && is_arithmetic(&symbol)
            || !self.given.insert(symbol.clone())
        {
            self.suffixes += 1;
            symbol = format!("{stem}!{}", self.suffixes);
        }
        symbol_text(&symbol)
    }

    /// Symbols for `let`, which shadow none given so far.
    pub(super) fn locals(&self) -> impl Iterator<Item = String> {
        (1u64..).map(|number| format!("?{number}")).filter(|symbol| !self.given.contains(symbol))
    }
}

fn is_arithmetic(symbol: &str) -> bool {
    number::named(symbol).is_some() || TAKEN_WITH_NUMBERS.contains(&symbol)
}

fn is_predefined(symbol: &str) -> bool {
    is_reserved(symbol)
        || symbol == OUTER_LOCAL
        || Operator::named(symbol).is_some() && number::named(symbol).is_none()
        || named_constant(symbol).is_some()
        || TAKEN_ELSEWHERE.contains(&symbol)
}
