//! Elimination of the variables that a conjunction defines.
//!
//! Only `=` defines a variable; IEEE equality does not, since it merges the zeros.

use icpsat_num::Op;

use crate::{Model, Term, TermMap, TermSet, Terms};

/// Substitution can uncover further definitions, but each round costs a pass over the formula.
const MAX_ROUNDS: usize = 8;

/// A rewritten conjunction without the variables that it defined.
///
/// The original holds exactly if the assertions do and each eliminated variable equals its definition.
#[derive(Clone, Debug)]
pub struct Simplified {
    /// The remaining conjuncts.
    pub assertions: Vec<Term>,
    /// The eliminated variables, each with its value as a term over those that remain.
    pub definitions: Vec<(Term, Term)>,
}

impl Simplified {
    /// Rewrites the conjunction of `formulas`, and eliminates what it defines of the `eligible` variables.
    pub fn new(terms: &mut Terms, formulas: &[Term], eligible: impl Fn(Term) -> bool) -> Self {
        let mut this = Self { assertions: formulas.to_vec(), definitions: Vec::new() };
        this.substitute(terms, &mut TermMap::new());
        for _ in 0..MAX_ROUNDS {
            let found = acyclic_definitions(terms, &this.assertions, &eligible);
            if found.is_empty() {
                break;
            }
            let mut images = TermMap::new();
            for (variable, definition) in found {
                let image = terms.simplify(definition, &mut images);
                images.insert(variable, image);
                this.definitions.push((variable, variable));
            }
            this.substitute(terms, &mut images);
        }
        this
    }

    /// Extends a model of the assertions to the eliminated variables.
    pub fn complete(&self, terms: &Terms, model: &mut Model) {
        let values = model.values(terms, &Vec::from_iter(self.definitions.iter().map(|pair| pair.1)));
        model
            .variables
            .extend(self.definitions.iter().map(|(variable, term)| (*variable, values[term].clone())));
    }

    fn substitute(&mut self, terms: &mut Terms, images: &mut TermMap<Term>) {
        for term in self.assertions.iter_mut().chain(self.definitions.iter_mut().map(|pair| &mut pair.1)) {
            *term = terms.simplify(*term, images);
        }
        self.assertions = terms.conjuncts(&self.assertions);
    }
}

/// The readings of a formula as `left = right`.
fn equations(terms: &mut Terms, formula: Term) -> Vec<(Term, Term)> {
    match terms.application(formula) {
        Some((Op::Eq, &[a, b])) => vec![(b, a), (a, b)],
        Some((Op::Not, &[inner])) => match terms.application(inner) {
            Some((Op::Eq, &[a, b])) if terms.sort(a) == terms.sort(formula) => {
                vec![(b, terms.rewrite(Op::Not, &[a])), (a, terms.rewrite(Op::Not, &[b]))]
            }
            _ => vec![(inner, Term::FALSE)],
        },
        _ => vec![(formula, Term::TRUE)],
    }
}

/// Definitions from the conjuncts, each after those of the variables that it uses.
fn acyclic_definitions(
    terms: &mut Terms,
    conjuncts: &[Term],
    eligible: impl Fn(Term) -> bool,
) -> Vec<(Term, Term)> {
    let mut candidates = TermMap::new();
    let mut defined = Vec::new();
    for &conjunct in conjuncts {
        let free = |left: Term| !candidates.contains_key(&left) && eligible(left);
        let readings = equations(terms, conjunct);
        if let Some((variable, definition)) =
            readings.into_iter().find(|&(left, _)| terms.is_variable(left) && free(left))
        {
            candidates.insert(variable, definition);
            defined.push(variable);
        }
    }

    let mut ordered = Vec::new();
    let (mut finished, mut on_path) = (TermSet::new(), TermSet::new());
    for root in defined {
        // The path of a depth-first search, with the number of successors taken at each term.
        let mut path = vec![(root, 0)];
        while let Some((term, taken)) = path.pop() {
            let successors = candidates.get(&term).map_or(terms.operands(term), std::slice::from_ref);
            on_path.insert(term);
            match successors.get(taken) {
                None => {
                    on_path.remove(&term);
                    if finished.insert(term) {
                        ordered.extend(candidates.get(&term).map(|&definition| (term, definition)));
                    }
                }
                Some(successor) if on_path.contains(successor) => {
                    // The latest variable on the path lies on the cycle, and loses its definition.
                    let mut latest = term;
                    while candidates.remove(&latest).is_none() {
                        on_path.remove(&latest);
                        latest = path.pop().expect("a cycle passes through a definition").0;
                    }
                    path.push((latest, 0));
                }
                Some(successor) => {
                    path.push((term, taken + 1));
                    path.extend((!finished.contains(successor)).then_some((*successor, 0)));
                }
            }
        }
    }
    ordered
}
