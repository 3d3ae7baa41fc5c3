//! Counters of the search.

use std::ops::{Add, AddAssign};

/// What a solver has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Queries answered or given up.
    pub checks: u64,
    /// Variables of the search.
    pub variables: u64,
    /// Decisions, assumptions included.
    pub decisions: u64,
    /// Bounds whose consequences were drawn.
    pub propagations: u64,
    /// Conflicts, each of which gave a clause.
    pub conflicts: u64,
    /// Restarts.
    pub restarts: u64,
    /// Conflicts that an order or difference cycle gave.
    pub cycles: u64,
    /// Conflicts that an affine form gave.
    pub affine_forms: u64,
    /// Conflicts that the simplex method gave.
    pub linear_conflicts: u64,
    /// Conflicts that a mean-value form gave.
    pub mean_values: u64,
    /// Gates of circuits that became clauses.
    pub gates: u64,
    /// Models that local search found.
    pub local_models: u64,
    /// Interpolants computed.
    pub interpolants: u64,
}

impl Statistics {
    fn counters(&mut self) -> [(&'static str, &mut u64); 13] {
        [
            ("checks", &mut self.checks),
            ("variables", &mut self.variables),
            ("decisions", &mut self.decisions),
            ("propagations", &mut self.propagations),
            ("conflicts", &mut self.conflicts),
            ("restarts", &mut self.restarts),
            ("cycles", &mut self.cycles),
            ("affine-forms", &mut self.affine_forms),
            ("linear-conflicts", &mut self.linear_conflicts),
            ("mean-values", &mut self.mean_values),
            ("gates", &mut self.gates),
            ("local-models", &mut self.local_models),
            ("interpolants", &mut self.interpolants),
        ]
    }

    /// Each counter with its name.
    pub fn entries(mut self) -> Vec<(&'static str, u64)> {
        self.counters().into_iter().map(|(name, count)| (name, *count)).collect()
    }
}

impl AddAssign for Statistics {
    fn add_assign(&mut self, mut other: Self) {
        for ((_, total), (_, count)) in self.counters().into_iter().zip(other.counters()) {
            *total += *count;
        }
    }
}

impl Add for Statistics {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}
