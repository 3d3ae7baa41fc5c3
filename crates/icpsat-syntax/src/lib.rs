//! Readers and writers for HYS, SMT-LIB and VMT.

mod diagnostic;
pub mod hys;
pub mod smtlib;
pub mod vmt;

pub use diagnostic::{Diagnostic, Span};
