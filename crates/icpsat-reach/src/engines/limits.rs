//! Guessed limits for the engines that interpolate.
//!
//! Explanations are weakened to what each conflict needs, so an interpolant's bounds lie as far out as the
//! target allows and do not creep up from the initial states. Where that is too far, as for a counter
//! that stops at a limit, an engine guesses limits for the latches and has the solver confirm them.

use icpsat_solver::Statistics;

use super::Context;
use crate::cone::Cone;
use crate::ranges::RangeAnalysis;
use crate::{Engine, Open, Settings};

/// Interpolants after which an engine stops waiting for its bounds to settle.
const PATIENCE: usize = 6;

pub(super) struct Limits {
    /// The analysis, until it has run. Under [`Engine::Auto`] its results come as facts instead.
    analysis: Option<RangeAnalysis>,
    pub(super) interpolants: usize,
    pub(super) statistics: Statistics,
}

impl Limits {
    pub(super) fn new(settings: &Settings) -> Self {
        let analysis = (settings.engine != Engine::Auto).then(RangeAnalysis::default);
        Self { analysis, interpolants: 0, statistics: Statistics::default() }
    }

    /// Adds limits to the cone's facts if it is time for that, and says whether it did.
    pub(super) fn guess(&mut self, context: &mut Context<'_>) -> Result<bool, Open> {
        let Some(analysis) = self.analysis.as_mut().filter(|_| self.interpolants >= PATIENCE) else {
            return Ok(false);
        };
        let Cone { terms, machine, .. } = context.cone;
        let facts = analysis.advance(terms, machine, context.budget).ok_or(Open::Budget)?;
        machine.facts.extend(facts.into_iter().map(|fact| fact.formula));
        self.statistics = analysis.statistics;
        self.analysis = None;
        Ok(true)
    }
}
