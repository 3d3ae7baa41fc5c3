//! What ends a search early, and how an undecided question is explained.

use std::fmt;
use std::time::Instant;

use icpsat_reach::Open;
use icpsat_solver::{Budget, Interrupt, Unknown};

/// The limits that all searches of a run share. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// When searches end.
    pub deadline: Option<Instant>,
    /// Ends them sooner.
    pub interrupt: Interrupt,
}

impl Limits {
    /// A budget for one search.
    pub fn budget(&self) -> Budget {
        let budget = Budget::default().with_interrupt(self.interrupt.clone());
        self.deadline.into_iter().fold(budget, Budget::with_deadline)
    }

    /// Why a budget from these limits has run out.
    pub fn exhaustion(&self) -> Reason {
        if self.interrupt.is_raised() { Reason::Interrupted } else { Reason::Timeout }
    }

    /// Why a query is open.
    pub fn explain_query(&self, unknown: Unknown) -> Reason {
        match unknown {
            Unknown::Budget => self.exhaustion(),
            Unknown::Incomplete => Reason::Incomplete,
        }
    }

    /// Why a target is open.
    pub fn explain_target(&self, open: Open) -> Reason {
        match open {
            Open::Budget => self.exhaustion(),
            Open::Incomplete => Reason::Incomplete,
            Open::Depth => Reason::Depth,
            Open::Size => Reason::Size,
        }
    }
}

/// Why a question was not decided. It displays as a phrase for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The deadline passed.
    Timeout,
    /// The interrupt was raised.
    Interrupted,
    /// No trace has one of the depths that were asked for, and no proof was found.
    Depth,
    /// An unrolling grew past its limit.
    Size,
    /// The question needs reasoning that the solver lacks.
    Incomplete,
}

impl Reason {
    /// The word for programs, in JSON and in SMT-LIB.
    pub fn name(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Interrupted => "interrupted",
            Self::Depth => "max-depth",
            Self::Size => "size",
            Self::Incomplete => "incomplete",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Timeout | Self::Interrupted => self.name(),
            Self::Depth => "no trace at the depths asked for, and no proof",
            Self::Size => "the unrolling grew too large",
            Self::Incomplete => "needs reasoning that the solver lacks",
        })
    }
}
