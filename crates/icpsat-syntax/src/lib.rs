//! Readers and writers for HYS, SMT-LIB and VMT.

mod diagnostic;

pub use diagnostic::{Diagnostic, Span};
