//! Reachability engines for transition systems.
