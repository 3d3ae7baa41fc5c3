//! A floating-point SMT solver and model checker.
//!
//! | to | use |
//! |---|---|
//! | do what the command does | [`Run`] |
//! | answer SMT-LIB commands | [`Script`] |
//! | push, pop, assume and optimise over terms | [`Stack`] |
//! | decide the targets of a system | [`reach::decide`] |
//!
//! Every model that this crate gives out has been evaluated on the formulas as they were given.
//!
//! ```
//! use icpsat::{Limits, Script};
//!
//! let mut script = Script::new(Default::default(), Limits::default());
//! let responses = script.answer(
//!     "(declare-const x Float32)
//!      (assert (not (fp.eq x x)))
//!      (check-sat)
//!      (get-value (x))",
//! )?;
//! assert_eq!(responses, ["sat", "((x (_ NaN 8 24)))"]);
//! # Ok::<(), icpsat::Error>(())
//! ```

mod check;
mod convert;
mod cover;
mod error;
mod evidence;
mod extremum;
mod formula;
mod input;
mod limits;
mod merge;
mod options;
mod output;
mod program;
mod proof;
mod queries;
mod run;
mod script;
mod stack;
mod system;

pub use convert::{Conversion, Format};
pub use error::Error;
pub use extremum::Aim;
pub use input::{Input, Language};
pub use limits::{Limits, Reason};
pub use merge::merge;
pub use options::Options;
pub use output::Style;
pub use program::Program;
pub use proof::solve_checked;
pub use run::Run;
pub use script::Script;
pub use stack::{Core, Objective, Optimum, Stack};
pub use system::Shard;
pub use {
    icpsat_c as c, icpsat_num as num, icpsat_reach as reach, icpsat_solver as solver,
    icpsat_syntax as syntax, icpsat_term as term,
};
