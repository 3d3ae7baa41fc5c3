//! Conflict-driven search over bounds, with proofs and Craig interpolants.
