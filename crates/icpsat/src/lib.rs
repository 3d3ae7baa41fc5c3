//! A floating-point SMT solver and model checker.
