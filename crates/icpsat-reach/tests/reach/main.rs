//! The engines against explicit-state search, and on deep goals.

mod deep;
mod explicit;
mod support;
