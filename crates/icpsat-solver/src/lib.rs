//! Conflict-driven search over bounds, with proofs and Craig interpolants.

mod local_search;

pub use local_search::LocalSearch;
