//! Readers and writers for HYS, SMT-LIB and VMT, and writers for Horn clauses, AIGER and DIMACS.

mod diagnostic;
pub mod export;
pub mod hys;
pub mod smtlib;
pub mod vmt;

pub use diagnostic::{Diagnostic, Span};
