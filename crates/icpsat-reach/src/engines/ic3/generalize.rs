//! Growing a cube that has been blocked: drop its bounds one by one, and stretch those that must stay.
//!
//! A cube stays outside the initial states, and no step from the frame below enters it from outside. A
//! question that takes too long just counts as a failed attempt.

use icpsat_num::{Interval, Rank};
use icpsat_solver::Bound;

use super::frames::{Cube, Entry, Frames};
use crate::Open;
use crate::engines::Context;

/// The effort for one attempt.
const TICKS_PER_ATTEMPT: u64 = 5_000_000;
/// The states in the way of one attempt that are blocked before it is given up.
const MAX_COUNTEREXAMPLES: usize = 2;
/// The attempts to stretch one bound.
const MAX_STRETCHES: usize = 8;

impl Frames {
    /// A cube that includes `blocked` and can be blocked at `level` too. `core` is a guess at one.
    pub(super) fn generalize(
        &mut self,
        context: &mut Context<'_>,
        level: usize,
        blocked: Cube,
        core: Cube,
    ) -> Cube {
        let mut cube = self.attempt(context, level, core, 0).unwrap_or(blocked);
        for bound in cube.clone() {
            let without: Cube = cube.iter().copied().filter(|other| !bound.implies(*other)).collect();
            if without.len() < cube.len()
                && let Some(larger) = self.attempt(context, level, without, MAX_COUNTEREXAMPLES)
            {
                cube = larger;
            }
        }
        for bound in cube.clone() {
            self.stretch(context, level, &mut cube, bound);
        }
        cube
    }

    /// Moves one bound outward, by bisection over the constants of the model and then over all ranks.
    fn stretch(&mut self, context: &mut Context<'_>, level: usize, cube: &mut Cube, start: Bound) {
        let orient = |rank: Rank| if start.at_most { rank } else { !rank };
        let range = start.scale.range();
        let constants = self
            .constants
            .entry(start.scale)
            .or_insert_with(|| context.cone.constants(start.scale))
            .iter()
            .flat_map(|&rank| [rank, Rank(rank.0.saturating_sub(1))]);
        let mut landmarks: Vec<Rank> = constants.map(orient).collect();
        landmarks.sort_unstable();
        let mut last = orient(if start.at_most { range.hi.previous() } else { range.lo });
        for _ in 0..MAX_STRETCHES {
            let Some(index) = cube.iter().position(|&bound| start.implies(bound)) else { return };
            let Some(open) = Some(orient(cube[index].limit))
                .filter(|&limit| limit < last)
                .map(|limit| Interval::new(limit.next(), last))
            else {
                return;
            };
            landmarks.retain(|&rank| open.contains(rank));
            let guess = landmarks.get(landmarks.len() / 2).copied().unwrap_or(open.middle());
            let mut candidate = cube.clone();
            candidate[index].limit = orient(guess);
            match self.attempt(context, level, candidate, 0) {
                Some(larger) => *cube = larger,
                None => last = guess.previous(),
            }
        }
    }

    /// A cube that includes `candidate` and can be blocked at `level`, if that is shown quickly.
    fn attempt(
        &mut self,
        context: &mut Context<'_>,
        level: usize,
        candidate: Cube,
        counterexamples: usize,
    ) -> Option<Cube> {
        context
            .overdraw(TICKS_PER_ATTEMPT, |context| {
                for remaining in (0..=counterexamples).rev() {
                    let model = match self.try_blocking(context, level, &candidate)? {
                        None => break,
                        Some(Entry::Never(cube)) => return Ok::<_, Open>(Some(cube)),
                        Some(Entry::By(_)) if remaining == 0 || level == 1 => break,
                        Some(Entry::By(model)) => model,
                    };
                    // The state in the way may itself be unreachable.
                    let goal = self.next_in(&mut context.cone.terms, &candidate);
                    let obstacle = self.lift(context, &model, &goal, true)?;
                    let Some(Entry::Never(cube)) = self.try_blocking(context, level - 1, &obstacle)? else {
                        break;
                    };
                    self.block(&mut context.cone.terms, level - 1, cube);
                }
                Ok(None)
            })
            .ok()?
    }

    /// Like [`Self::entry`] from the frame below `level`, but only for cubes without an initial state.
    fn try_blocking(
        &mut self,
        context: &mut Context<'_>,
        level: usize,
        cube: &Cube,
    ) -> Result<Option<Entry>, Open> {
        if self.initial_state(context, cube)?.is_some() {
            return Ok(None);
        }
        Ok(Some(match self.entry(context, level - 1, cube)? {
            Entry::Never(larger) if self.initial_state(context, &larger)?.is_some() => {
                Entry::Never(cube.clone())
            }
            entry => entry,
        }))
    }
}
