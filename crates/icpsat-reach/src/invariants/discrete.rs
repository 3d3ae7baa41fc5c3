//! Invariants of loops over vectors and truth values that no interval states.

use icpsat_num::{Op, Value};
use icpsat_solver::Budget;
use icpsat_term::{Term, Terms};

use super::window::Window;
use crate::machine::Latch;

/// The most states that are listed: enough for a state machine or a handful of flags.
const MAX_STATES: usize = 32;

/// That the latches of a loop are in one of a few states, if a search of the window finds no more.
pub(super) fn few_states(
    terms: &mut Terms,
    window: &mut Window,
    latches: &[Latch],
    budget: &mut Budget,
) -> Option<Term> {
    let (currents, nexts): (Vec<Term>, Vec<Term>) =
        latches.iter().map(|latch| (latch.current, latch.next)).unzip();
    let initial: Vec<Value> =
        latches.iter().map(|latch| terms.value(latch.initial?).cloned()).collect::<Option<_>>()?;
    let (mut sources, mut unseen) = (vec![state(terms, &currents, &initial)], Vec::new());
    let mut newest = initial;
    while sources.len() <= MAX_STATES {
        let arrives = state(terms, &nexts, &newest);
        unseen.push(terms.not(arrives));
        let listed = terms.any(&sources);
        match window.example(terms, &[&[listed], &unseen[..]].concat(), &nexts, budget)? {
            Some(values) => newest = values,
            None => return Some(listed),
        }
        sources.push(state(terms, &currents, &newest));
    }
    None
}

fn state(terms: &mut Terms, latches: &[Term], values: &[Value]) -> Term {
    let equations = latches.iter().zip(values).map(|(&latch, value)| match value {
        Value::Bool(true) => latch,
        Value::Bool(false) => terms.not(latch),
        _ => {
            let constant = terms.constant(value.clone());
            terms.apply(Op::Eq, &[latch, constant])
        }
    });
    let equations: Vec<Term> = equations.collect();
    terms.all(&equations)
}
