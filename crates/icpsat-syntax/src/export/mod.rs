//! Whole problems in the formats of other tools. See `docs/convert.md`.
//!
//! A written formula is satisfiable, and a written target is reached at a depth, exactly if the original is.

mod aiger;
mod blast;
mod dimacs;
mod horn;
mod steps;
mod text;

use std::fmt;

pub use aiger::aiger;
pub use dimacs::dimacs;
pub use horn::horn;
use icpsat_term::{Function, Terms};
pub use steps::{Queries, Steps};
pub use text::{script, vmt};

/// Why a problem cannot be written in a format. It displays as a whole sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(String);

impl Refusal {
    fn of_function(format: &str, terms: &Terms, function: Function) -> Self {
        let name = &terms.signature(function).name;
        Self(format!("{format} cannot express the uninterpreted function `{name}`"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

/// A symbol applied to arguments, of which there may be none.
fn application(symbol: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { symbol.to_owned() } else { format!("({symbol} {})", arguments.join(" ")) }
}
