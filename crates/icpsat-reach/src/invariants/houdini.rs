//! Houdini (Flanagan, Leino 2001): the largest inductive subset of some guesses.
//!
//! All guesses are assumed, and those that a step can break are dropped, until none can be broken. Many are
//! tried in one query, and where that is left open they are tried in halves.

use icpsat_solver::{Answer, Budget};
use icpsat_term::{Term, Terms};

use super::Invariants;
use super::window::Window;

/// The cost of evaluating one term in a model.
const TICKS_PER_VALUE: u64 = 100;

/// A guess, and its copies in a window for the present and the next state.
#[derive(Clone, Copy)]
struct Guess {
    formula: Term,
    now: Term,
    next: Term,
}

impl Invariants {
    /// The guesses, over latches of a window that has their next values, that hold at first and that a step
    /// keeps if it starts within all of them. None if the budget runs out.
    pub(super) fn confirm(
        &mut self,
        terms: &mut Terms,
        window: &mut Window,
        mut guesses: Vec<Term>,
        budget: &mut Budget,
    ) -> Vec<Term> {
        guesses.retain(|&guess| self.known.holds_at_first(terms, guess, budget));
        let mut alive = Vec::from_iter(guesses.into_iter().map(|formula| {
            let next = self.known.split_successor(terms, formula, |term| window.has(term));
            Guess { formula, now: window.copy(terms, formula), next: window.copy(terms, next) }
        }));
        // The guesses before `kept` have been shown to be kept, and `batch` more are tried at a time.
        let (mut kept, mut batch) = (0, alive.len());
        while kept < alive.len() {
            let tried = kept..alive.len().min(kept + batch);
            let all_kept = window.terms.all(&Vec::from_iter(alive[tried.clone()].iter().map(|it| it.next)));
            let mut assumptions = Vec::from_iter(alive.iter().map(|guess| guess.now));
            assumptions.push(window.terms.not(all_kept));
            match window.check(&assumptions, budget) {
                Answer::Unsat => kept = tried.end,
                Answer::Sat(model) => {
                    let values = model.values(&window.terms, &Vec::from_iter(alive.iter().map(|it| it.next)));
                    budget.spend(TICKS_PER_VALUE * values.len() as u64);
                    alive.retain(|guess| values[&guess.next].is_true());
                    kept = 0;
                }
                Answer::Unknown(_) if budget.is_exhausted() => return Vec::new(),
                Answer::Unknown(_) if tried.len() > 1 => batch = tried.len() / 2,
                Answer::Unknown(_) => _ = alive.remove(std::mem::take(&mut kept)),
            }
        }
        alive.into_iter().map(|guess| guess.formula).collect()
    }
}

/// Formulas that say as much in a window as those given, without the later ones that the others imply.
pub(super) fn without_redundancy(
    terms: &Terms,
    window: &mut Window,
    mut formulas: Vec<Term>,
    budget: &mut Budget,
) -> Vec<Term> {
    let mut copies = Vec::from_iter(formulas.iter().map(|&formula| window.copy(terms, formula)));
    for index in (0..formulas.len()).rev() {
        let copy = copies[index];
        copies[index] = window.terms.not(copy);
        if matches!(window.check(&copies, budget), Answer::Unsat) {
            formulas.remove(index);
            copies.remove(index);
        } else {
            copies[index] = copy;
        }
    }
    formulas
}
