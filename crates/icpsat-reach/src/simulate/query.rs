//! Solver queries from a simulated state: inputs for a few steps, after which a case holds.
//!
//! The state is concrete, so most of the unrolling folds away. Wishes that fold to false, such as that of
//! a counter far from its limit, are left out: what remains are the conditions under which it moves.

use icpsat_solver::{Answer, Budget, Options, Statistics, solve};
use icpsat_term::lanes::word;
use icpsat_term::{Term, TermMap, TermSet};

use super::guide::Waypoint;
use super::history::Change;
use super::plant::Plant;
use super::wishes::Case;
use crate::cone::TICKS_PER_TERM;

/// The changes, latest first, that make a case hold in the last of `steps` steps from `start`.
pub(super) fn plan(
    plant: &mut Plant,
    start: &Waypoint,
    case: &Case,
    steps: usize,
    options: &Options,
    budget: &mut Budget,
) -> Option<Vec<Change>> {
    let wishes = Vec::from_iter(case.iter().map(|wish| wish.formula(&mut plant.cone.terms)));
    let source = &plant.cone.terms;
    let mut terms = source.sibling();
    let (mut conditions, mut choices, mut rewritten) = (Vec::new(), Vec::new(), TermMap::new());
    let mut before = TermMap::new();
    for (step, needs) in (start.depth..).zip(needs(plant, &wishes, steps)) {
        let mut images = TermMap::new();
        for &variable in &needs.variables {
            let (position, sort) = (plant.positions[&variable], source.sort(variable));
            let image = match plant.next(variable) {
                Some(next) if step > start.depth => terms.import(source, next, &mut before),
                None if sort.is_narrow() => {
                    let choice = terms.variable("", sort);
                    choices.push((step, position, choice));
                    choice
                }
                _ => terms.constant(start.values.value(position, sort)),
            };
            images.insert(variable, image);
        }
        conditions.extend(needs.conditions.iter().map(|&formula| terms.import(source, formula, &mut images)));
        before = images;
    }
    let mut goals = Vec::from_iter(wishes.iter().map(|&wish| terms.import(source, wish, &mut before)));
    goals
        .iter_mut()
        .chain(&mut conditions)
        .for_each(|formula| *formula = terms.simplify(*formula, &mut rewritten));
    budget.spend(2 * TICKS_PER_TERM * terms.count() as u64);
    goals.retain(|&goal| terms.value(goal).is_none());
    if goals.is_empty() && plant.cone.machine.guards.is_empty() {
        return None;
    }
    conditions.extend(goals);
    let Answer::Sat(model) = solve(&mut terms, &conditions, options, budget, &mut Statistics::default())
    else {
        return None;
    };
    let change = |(step, position, choice): (u32, usize, Term)| {
        Some(Change {
            step,
            position: position as u32,
            word: word::from_value(model.variables.get(&choice)?),
        })
    };
    Some(choices.into_iter().rev().filter_map(change).collect())
}

/// What one step of a query is about.
struct Needs {
    variables: Vec<Term>,
    /// The guards, and the rules on its inputs.
    conditions: Vec<Term>,
}

/// The needs of each step, for some formulas to be known in the last.
fn needs(plant: &Plant, formulas: &[Term], steps: usize) -> Vec<Needs> {
    let (terms, guards) = (&plant.cone.terms, &plant.cone.machine.guards);
    let mut roots = formulas.to_vec();
    let mut all = Vec::from_iter((0..steps).map(|_| {
        let mut variables = terms.variables(&[&roots[..], guards].concat());
        let mut conditions = guards.clone();
        let mut seen = TermSet::from_iter(variables.iter().copied());
        let mut visited = 0;
        while let Some(variable) = variables.get(visited) {
            visited += 1;
            for &rule in plant.rules.get(variable).into_iter().flatten() {
                if seen.insert(rule) {
                    conditions.push(rule);
                    variables
                        .extend(terms.variables(&[rule]).into_iter().filter(|&other| seen.insert(other)));
                }
            }
        }
        roots = variables.iter().filter_map(|&variable| plant.next(variable)).collect();
        Needs { variables, conditions }
    }));
    all.reverse();
    all
}
