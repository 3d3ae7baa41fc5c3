//! Growing a cube that has been blocked: drop its bounds one by one, and stretch those that must stay.
//!
//! A cube stays outside the initial states, and no step from the frame below enters it from outside. A
//! question that takes too long just counts as a failed attempt.

use icpsat_num::{Interval, RBig, Rank, Scale};
use icpsat_solver::Bound;

use super::frames::{Cube, Entry, Frames};
use super::projection::Comparison;
use crate::Open;
use crate::engines::Context;

/// The effort for one attempt.
const TICKS_PER_ATTEMPT: u64 = 5_000_000;
/// The states in the way of one attempt that are blocked before it is given up.
const MAX_COUNTEREXAMPLES: usize = 2;
/// The attempts to stretch one bound.
const MAX_STRETCHES: usize = 8;
/// The pairs of bounds that are tried for one merger.
const MAX_MERGES: usize = 10;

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
        // Among numbers, the states in the way are so many that blocking them only costs time.
        let counterexamples = if context.cone.terms.has_numbers() { 0 } else { MAX_COUNTEREXAMPLES };
        cube = self.merged(context, level, cube);
        for bound in cube.clone() {
            let without: Cube = cube.iter().copied().filter(|other| !bound.implies(*other)).collect();
            if without.len() < cube.len()
                && let Some(larger) = self.attempt(context, level, without, counterexamples)
            {
                cube = larger;
            }
        }
        cube = self.merged(context, level, cube);
        for bound in cube.clone() {
            self.stretch(context, level, &mut cube, bound);
        }
        cube
    }

    fn merged(&mut self, context: &mut Context<'_>, level: usize, mut cube: Cube) -> Cube {
        while let Some(larger) = self.merge(context, level, &cube) {
            cube = larger;
        }
        cube
    }

    /// A cube with the sum of two bounds on numbers in their place. That is how `x > 5` and `y < 5` become `x > y`.
    fn merge(&mut self, context: &mut Context<'_>, level: usize, cube: &Cube) -> Option<Cube> {
        let terms = &context.cone.terms;
        let numbers =
            Vec::from_iter(cube.iter().filter_map(|&bound| Some((bound, Comparison::of(terms, bound)?))));
        let pairs = (0..numbers.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
        pairs.take(MAX_MERGES).find_map(|pair| {
            let ([(a, first), (b, second)], terms) = (pair.map(|it| &numbers[it]), &mut context.cone.terms);
            let mut candidate =
                Some(first.plus(terms, &RBig::ONE, second).bounds(terms)).filter(|it| !it.is_empty())?;
            candidate.extend(cube.iter().filter(|&bound| bound != a && bound != b));
            self.attempt(context, level, candidate, 0)
        })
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
        for round in 0..MAX_STRETCHES {
            let Some(index) = cube.iter().position(|&bound| start.implies(bound)) else { return };
            let Some(open) = Some(orient(cube[index].limit))
                .filter(|&limit| limit < last)
                .map(|limit| Interval::new(limit.next(), last))
            else {
                return;
            };
            landmarks.retain(|&rank| open.contains(rank));
            // The middle of all numbers is no guess, and most bounds on them cannot move at all.
            let guess = match (start.scale, landmarks.get(landmarks.len() / 2)) {
                (Scale::Whole, _) if round == 0 => open.lo,
                (Scale::Real, Some(_)) if round == 0 => landmarks[0],
                (_, Some(&landmark)) => landmark,
                (Scale::Whole, None) => {
                    open.clamp(Rank(open.lo.0 + (open.width() / 2).min(1 << round) as i64))
                }
                (Scale::Real, None) => return,
                (_, None) => open.middle(),
            };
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
                    let obstacle = self.lift(context, &model, Some(&candidate))?;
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
