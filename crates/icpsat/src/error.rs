//! The ways in which a run fails. An undecided question is not one of them.

use std::io;
use std::path::Path;

use icpsat_reach::Fault;

/// Why a run ended without its verdicts. It displays as a whole message for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options do not fit each other or the input, or name a file that cannot be used.
    #[error("error: {0}")]
    Usage(String),
    /// The input is refused, with this rendered diagnostic.
    #[error("{}", .0.trim_end())]
    Input(String),
    /// Evidence does not show what it claims.
    #[error("error: {0}")]
    Rejected(String),
    /// The answers could not be written.
    #[error("error: cannot write the answers: {0}")]
    Output(#[source] io::Error),
    /// A fault of icpsat, caught before it became a verdict.
    #[error("internal error: {0}")]
    Internal(String),
}

impl Error {
    /// A failure to read or write a file.
    pub(crate) fn file(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::Usage(format!("cannot {action} {}: {error}", path.display()))
    }
}

impl From<icpsat_c::Refusal> for Error {
    fn from(refusal: icpsat_c::Refusal) -> Self {
        Self::Input(refusal.0)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Internal(fault.to_string())
    }
}
