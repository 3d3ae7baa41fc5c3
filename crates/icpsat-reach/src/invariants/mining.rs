//! The search for relations among the latches near a condition that no sample has met.

use icpsat_solver::Budget;
use icpsat_term::{Term, Terms};

use super::Invariants;
use super::guesses::{Column, guesses};
use super::houdini::without_redundancy;
use super::window::Outline;

/// The operators around a condition whose latches are mined, and the most latches, in the first round that mines.
const NEIGHBOURHOOD: usize = 48;
const LATCHES: usize = 4;
const MAX_LATCHES: usize = 16;
/// The effort for the guesses around one condition, in the first round that mines.
const TICKS: u64 = 10_000_000;
const TICKS_PER_SAMPLE: u64 = 3;

impl Invariants {
    /// Finds the inductive relations among the latches near a condition, and what they say of it.
    pub(super) fn mine_around(&mut self, terms: &mut Terms, condition: Term, budget: &mut Budget) {
        let (size, room) = (NEIGHBOURHOOD * self.scale(), MAX_LATCHES.min(LATCHES * self.scale()));
        let mut latches = Vec::new();
        let follow = |term| {
            let latch = self.known.latches.get(&term).filter(|_| latches.len() < room)?;
            latches.push(term);
            Some(latch.next)
        };
        let outline = Outline::new(terms, &self.known.ranges, &[condition], |_| false, follow, size);
        latches.sort_unstable();
        if latches.is_empty() || self.samples.count() == 0 || !self.mined.insert(latches.clone()) {
            return;
        }
        let roots = Vec::from_iter(latches.iter().map(|it| self.known.latches[it].next).chain([condition]));
        let mut window = self.known.window(terms, &roots, &outline, budget);
        window.patience = self.scale().pow(2) as u64;
        let columns = Vec::from_iter(latches.iter().filter_map(|&term| {
            let (scale, known) = self.known.ranges.get(term)?;
            Some(Column { term, scale, known, ranks: self.samples.ranks(term, scale)? })
        }));
        let guesses = guesses(terms, &window, &columns);
        budget
            .spend(TICKS_PER_SAMPLE * (self.samples.count() * (columns.len().pow(2) + guesses.len())) as u64);

        let effort = TICKS * self.scale().pow(2) as u64;
        let confirmed = budget.slice(effort, |budget| self.confirm(terms, &mut window, guesses, budget));
        let facts = budget.slice(effort, |budget| without_redundancy(terms, &mut window, confirmed, budget));
        facts.iter().for_each(|&fact| self.known.relate(terms, fact));
        self.statistics += window.solver.statistics();
        if !facts.is_empty() {
            self.tighten(terms, condition, size, budget);
        }
    }
}
