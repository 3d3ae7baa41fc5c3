//! The options of `set-option` and `get-option`.
//!
//! Any option may be set at any time. Those that ask for models, cores and the like are only remembered:
//! what they produce is always available, and costs nothing until it is asked for.

use std::collections::BTreeMap;

use icpsat_solver::Strength;

use super::Response;

const INTERPOLANT_STRENGTH: &str = ":interpolant-strength";
const PRINT_SUCCESS: &str = ":print-success";
const RANDOM_SEED: &str = ":random-seed";

/// The values that an option takes.
#[derive(Clone, Copy)]
enum Kind {
    /// `true` or `false`, at first `false`.
    Switch,
    /// A numeral, at first zero.
    Numeral,
    /// Of the values that the standard allows only these, at first the first.
    Only(&'static [&'static str]),
}

fn kind(keyword: &str) -> Option<Kind> {
    Some(match keyword {
        PRINT_SUCCESS
        | ":global-declarations"
        | ":interactive-mode"
        | ":produce-assertions"
        | ":produce-assignments"
        | ":produce-interpolants"
        | ":produce-models"
        | ":produce-unsat-assumptions"
        | ":produce-unsat-cores" => Kind::Switch,
        RANDOM_SEED | ":verbosity" => Kind::Numeral,
        INTERPOLANT_STRENGTH => Kind::Only(&["simplest", "strong", "weak"]),
        ":produce-proofs" => Kind::Only(&["false"]),
        ":reproducible-resource-limit" => Kind::Only(&["0"]),
        ":regular-output-channel" => Kind::Only(&["\"stdout\""]),
        // No command has diagnostic output, so either stream will do.
        ":diagnostic-output-channel" => Kind::Only(&["\"stderr\"", "\"stdout\""]),
        _ => return None,
    })
}

/// The options that were set, with their values as written.
#[derive(Default)]
pub(super) struct Settings(BTreeMap<String, String>);

impl Settings {
    pub(super) fn set(&mut self, keyword: &str, value: &str) -> Response {
        match kind(keyword) {
            None => Response::Unsupported,
            Some(Kind::Only(values)) if !values.contains(&value) => Response::Unsupported,
            Some(Kind::Switch) if value.parse::<bool>().is_err() => {
                Response::Refused(format!("`{keyword}` expects `true` or `false`"))
            }
            Some(Kind::Numeral) if value.parse::<u64>().is_err() => {
                Response::Refused(format!("`{keyword}` expects a numeral of at most 64 bits"))
            }
            Some(_) => {
                self.0.insert(keyword.to_owned(), value.to_owned());
                Response::Success
            }
        }
    }

    pub(super) fn get(&self, keyword: &str) -> Response {
        let default = match kind(keyword) {
            None => return Response::Unsupported,
            Some(Kind::Switch) => "false",
            Some(Kind::Numeral) => "0",
            Some(Kind::Only(values)) => values[0],
        };
        Response::Text(self.0.get(keyword).map_or(default, String::as_str).to_owned())
    }

    pub(super) fn prints_success(&self) -> bool {
        self.0.get(PRINT_SUCCESS).is_some_and(|value| value == "true")
    }

    pub(super) fn strength(&self) -> Strength {
        match self.0.get(INTERPOLANT_STRENGTH).map(String::as_str) {
            Some("strong") => Strength::Strong,
            Some("weak") => Strength::Weak,
            _ => Strength::Simplest,
        }
    }

    /// The seed, if the script has chosen one.
    pub(super) fn seed(&self) -> Option<u64> {
        self.0.get(RANDOM_SEED)?.parse().ok()
    }
}
