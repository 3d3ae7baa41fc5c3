//! Guesses at where a series of blocked cubes is going.
//!
//! Around a loop over numbers, the same bounds are blocked again and again with other constants. Two such cubes lie
//! on a line, and the guess is the union of all cubes on it: from `x > 1, y <= 1` and `x > 2, y <= 2` it is `x > y`.
//! A guess is blocked like an obligation, but given up where that fails.

use hashbrown::HashMap;
use icpsat_num::RBig;
use icpsat_term::{Term, Terms};

use super::Ic3;
use super::frames::{Cube, Entry};
use super::projection::Comparison;
use crate::Open;
use crate::engines::Context;

/// The effort for one guess, and the steps.
const TICKS_PER_GUESS: u64 = 200_000_000;
const STEPS_PER_GUESS: usize = 100;

/// The last cube with each list of bounded numbers, and how often each guess has come up.
#[derive(Default)]
pub(super) struct Series {
    last: HashMap<Vec<(Term, bool)>, Cube>,
    guesses: HashMap<Cube, u32>,
}

impl Series {
    /// The guess from a cube and the last one like it. One that keeps coming up is made less and less often.
    pub(super) fn guess(&mut self, terms: &mut Terms, cube: &Cube) -> Option<Cube> {
        let (mut numbers, mut guess): (Cube, Cube) = cube.iter().partition(|bound| bound.scale.is_number());
        numbers.sort_unstable_by_key(|bound| (bound.term, bound.at_most));
        let pattern = numbers.iter().map(|bound| (bound.term, bound.at_most)).collect();
        let earlier = self.last.insert(pattern, numbers.clone()).filter(|earlier| *earlier != numbers)?;
        let (mut tightening, mut loosening) = (Vec::new(), Vec::new());
        for (now, before) in numbers.into_iter().zip(earlier) {
            let comparison = Comparison::of(terms, now)?;
            match comparison.constant() - Comparison::of(terms, before)?.constant() {
                step if step.is_zero() => guess.push(now),
                step if step > RBig::ZERO => tightening.push((comparison, step)),
                step => loosening.push((comparison, -step)),
            }
        }
        for ((first, own), (second, other)) in
            tightening.iter().flat_map(|it| loosening.iter().map(move |other| (it, other)))
        {
            guess.extend(first.plus(terms, &(own / other), second).bounds(terms));
        }
        guess.sort_unstable_by_key(|bound| (bound.term, bound.at_most));
        let count = self.guesses.entry(guess.clone()).or_default();
        *count += 1;
        count.is_power_of_two().then_some(guess)
    }
}

impl Ic3 {
    /// Tries to block a guess at a level, after the cubes that lead into it.
    pub(super) fn pursue(&mut self, context: &mut Context<'_>, level: usize, guess: Cube) {
        let mut cubes = vec![guess];
        // A question that takes too long ends the attempt, and all that was blocked so far stands.
        let _: Result<(), Open> = context.overdraw(TICKS_PER_GUESS, |context| {
            for _ in 0..STEPS_PER_GUESS {
                let (Some(cube), level @ 1..) = (cubes.last().cloned(), level + 1 - cubes.len()) else {
                    break;
                };
                if self.frames.is_blocked(level, &cube) {
                    cubes.pop();
                    continue;
                } else if self.frames.initial_state(context, &cube)?.is_some() {
                    break;
                }
                self.frames.refresh(context);
                match self.frames.entry(context, level - 1, &cube)? {
                    Entry::By(model) => {
                        cubes.push(self.frames.lift(context, &model, Some(&cube))?);
                    }
                    Entry::Never(core) => {
                        self.block(context, level, cube, core);
                        cubes.pop();
                    }
                }
            }
            Ok(())
        });
    }
}
