//! Acceleration: steps without bookkeeping, while a long trip waits for a counter or an integrator.
//!
//! Every lane holds its inputs, and the machine is only evaluated, until some lane is about to meet a watched
//! condition or to be refused by the guard. The steps are real, so nothing has to be guessed or undone, and
//! they cost about as much as their replay will.

use icpsat_term::Functions;
use icpsat_term::lanes::{LANES, word};

use super::notes::any;
use super::program::{GUARD, Program};
use super::simulator::Simulator;
use super::trips::Trip;

/// The most ticks of one stretch, which cannot be paused.
const MAX_TICKS: u64 = 5_000_000;
/// The factor of saving at which coasting gets as much time as ordinary steps, and the most that counts.
const EVEN_SAVING: u64 = 16;
const MAX_SAVING: u64 = 64;
/// The cost of copying or testing one row.
const TICKS_PER_ROW: u64 = 12;

impl Program {
    /// The cost of one step of coasting.
    pub(super) fn coasting_ticks(&self) -> u64 {
        let rows = 1 + self.latches.len() + self.roots.len() + self.conditions.len();
        self.evaluator.ticks() + TICKS_PER_ROW * rows as u64
    }

    /// Whether the last run has found something that an ordinary step must deal with.
    fn is_eventful(&self) -> bool {
        let shows = |output, wanted| any(self.evaluator.output(output), wanted, &[word::TRUE; LANES]);
        shows(GUARD, false)
            || self.roots.iter().any(|&(_, output)| shows(output, true))
            || self.conditions.iter().any(|&(condition, output)| shows(output, condition.wanted))
    }
}

impl Simulator {
    /// Follows an ordinary step: coasts for the longest trip that is closing in, if there is one.
    pub(super) fn coast(&mut self) -> Option<()> {
        let cost = self.program.coasting_ticks();
        // The more it saves against the ordinary step, the more time it gets.
        self.coast_credit += (self.ticks * (self.ticks / cost).min(MAX_SAVING) / EVEN_SAVING) as i64;
        let waits = self.trips.iter().enumerate().filter_map(|(lane, trip)| Some((trip.waiting()?, lane)));
        let ((wanted, objective), lane) = waits.max()?;
        (self.coast_credit > 0 && self.trips.iter().all(Trip::is_under_way)).then_some(())?;
        let &(_, distance) = self.program.objectives.iter().find(|(id, _)| *id == objective)?;
        let deepest = self.trips.iter().map(|trip| trip.depth as usize).max()?;
        let room = self.depths.end().saturating_sub(deepest).min((MAX_TICKS / cost) as usize);

        let (trip, mut steps) = (&mut self.trips[lane], 0);
        while steps < wanted.min(room as u32) {
            self.program.evaluator.run(&Functions::default());
            if self.program.is_eventful() {
                break;
            }
            let Program { evaluator, latches, .. } = &mut self.program;
            let toll = self.toll * f64::from(trip.depth + steps);
            trip.note_score(steps, f64::from_bits(evaluator.output(distance)[lane]) + toll);
            latches.iter().for_each(|&(position, output)| evaluator.feed(output, position));
            steps += 1;
        }
        self.trips.iter_mut().for_each(|trip| trip.coast(steps));
        self.steps += u64::from(steps);
        self.ticks += cost * u64::from(steps + 1);
        self.coast_credit -= (cost * u64::from(steps + 1)) as i64;
        Some(())
    }
}
