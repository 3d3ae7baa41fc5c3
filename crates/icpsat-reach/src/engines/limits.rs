//! Guessed limits for the engines that interpolate.
//!
//! Explanations are weakened to what each conflict needs, so an interpolant's bounds lie as far out as the
//! target allows and do not creep up from the initial states. Where that is too far, as for a counter
//! that stops at a limit, an engine guesses limits for the latches and has the solver confirm them.

use icpsat_solver::Statistics;

use super::Context;
use crate::cone::Cone;
use crate::invariants::Invariants;
use crate::{Engine, Open, Settings};

/// Interpolants after which an engine stops waiting for its bounds to settle.
const PATIENCE: usize = 6;

pub(super) struct Limits {
    /// Whether limits are still to be guessed. Under [`Engine::Auto`] they come as facts instead.
    is_wanted: bool,
    analysis: Option<Invariants>,
    pub(super) interpolants: usize,
    pub(super) statistics: Statistics,
}

impl Limits {
    pub(super) fn new(settings: &Settings) -> Self {
        let is_wanted = settings.engine != Engine::Auto;
        Self { is_wanted, analysis: None, interpolants: 0, statistics: Statistics::default() }
    }

    /// Adds limits to the cone's facts if it is time for that, and says whether it did.
    pub(super) fn guess(&mut self, context: &mut Context<'_>) -> Result<bool, Open> {
        if !self.is_wanted || self.interpolants < PATIENCE {
            return Ok(false);
        }
        let Cone { terms, machine, roots, .. } = context.cone;
        let analysis = self.analysis.get_or_insert_with(|| Invariants::new(terms, machine, roots));
        machine.facts.extend(analysis.advance(terms, context.budget).ok_or(Open::Budget)?);
        (self.statistics, self.is_wanted, self.analysis) = (analysis.statistics, false, None);
        Ok(true)
    }
}
