//! Deciding one conjunction, with the simplifications that an incremental solver cannot make.
//!
//! Independent components have a solver each. They take turns, so that a hard one cannot hide an easy
//! one that has no model.

use std::collections::VecDeque;

use icpsat_term::{Model, Preprocessed, Term, Terms};

use crate::proof::Origin;
use crate::{Answer, Budget, Options, Refutation, Solver, Statistics, Technique, Unknown};

/// The cost of one step of preprocessing, for each term.
const TICKS_TO_PREPROCESS: u64 = 100;
/// The turn of a component, in ticks. Most components end within their first.
const TURN: u64 = 2_000_000;

/// Decides the conjunction of `formulas`, and adds the work done to `statistics`.
pub fn solve(
    terms: &mut Terms,
    formulas: &[Term],
    options: &Options,
    budget: &mut Budget,
    statistics: &mut Statistics,
) -> Answer {
    decide(terms, formulas, options, Solver::new, budget, statistics).0
}

/// Like [`solve`], and with [`Answer::Unsat`] also gives what its proof is written from.
pub fn prove(
    terms: &Terms,
    formulas: &[Term],
    options: &Options,
    budget: &mut Budget,
    statistics: &mut Statistics,
) -> (Answer, Option<Refutation>) {
    let (mut terms, images) = icpsat_check::isolate(terms, formulas);
    let formulas = Vec::from_iter(formulas.iter().map(|formula| images[formula]));
    let (mut answer, origin) = decide(&mut terms, &formulas, options, Solver::proving, budget, statistics);
    if let Answer::Sat(Model { variables, .. }) = &mut answer {
        *variables =
            images.iter().filter_map(|(&term, image)| Some((term, variables.remove(image)?))).collect();
    }
    (answer, origin.map(|origin| Refutation { terms, origin }))
}

fn decide(
    terms: &mut Terms,
    formulas: &[Term],
    options: &Options,
    new_solver: fn(Options) -> Solver,
    budget: &mut Budget,
    statistics: &mut Statistics,
) -> (Answer, Option<Origin>) {
    let (mut steps, mut origin) = (0, None);
    let preprocessed = Preprocessed::as_far_as(terms, formulas, |size| {
        budget.spend(TICKS_TO_PREPROCESS * size as u64);
        let goes_on = options.uses(Technique::Preprocessing) && !budget.is_exhausted();
        steps += usize::from(goes_on);
        goes_on
    });
    let input = terms.count();
    let mut waiting: VecDeque<_> = preprocessed
        .components(terms)
        .into_iter()
        .map(|component| (component, None::<Box<Solver>>))
        .collect();
    let mut answer = Answer::Sat(Model::default());
    while let Some((component, started)) = waiting.pop_front() {
        let mut solver = started.unwrap_or_else(|| {
            let (mut solver, formula) = (new_solver(options.clone()), terms.all(&component.assertions));
            solver.assert(terms, formula);
            Box::new(solver)
        });
        let turn = if waiting.is_empty() { u64::MAX } else { TURN };
        let outcome = budget.slice(turn, |budget| solver.check(terms, &[], budget));
        if matches!(outcome, Answer::Unknown(Unknown::Budget)) && !budget.is_exhausted() {
            waiting.push_back((component, Some(solver)));
            continue;
        }
        *statistics += solver.statistics();
        match (outcome, &mut answer) {
            (Answer::Sat(part), Answer::Sat(model)) => component.merge(part, model),
            (Answer::Sat(_), _) => {}
            (outcome @ Answer::Unknown(Unknown::Incomplete), _) => answer = outcome,
            (outcome, _) => {
                origin = matches!(outcome, Answer::Unsat).then_some(Origin { steps, input, solver });
                answer = outcome;
                break;
            }
        }
    }
    waiting
        .into_iter()
        .filter_map(|(_, solver)| solver)
        .for_each(|solver| *statistics += solver.statistics());
    if let Answer::Sat(model) = &mut answer {
        preprocessed.complete(terms, model);
    }
    (answer, origin)
}
