//! Elimination of the variables that a conjunction defines.
//!
//! Only `=` defines a variable; IEEE equality does not, since it merges the zeros.

mod definitions;
mod diamonds;

pub(crate) use definitions::Candidates;
use definitions::equations;
use diamonds::join_diamonds;

use crate::{Model, Term, TermMap, Terms};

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
            this.assertions = join_diamonds(terms, &this.assertions, &eligible);
            let mut candidates = Candidates::default();
            for &conjunct in &this.assertions {
                let readings = equations(terms, conjunct);
                let is_eligible = |&(left, _): &(Term, Term)| terms.is_variable(left) && eligible(left);
                candidates.propose(terms, readings.into_iter().filter(is_eligible));
            }
            if !this.eliminate(terms, candidates) {
                break;
            }
        }
        this
    }

    /// Substitutes the candidates that form no cycle, and tells whether there were any.
    pub(crate) fn eliminate(&mut self, terms: &mut Terms, candidates: Candidates) -> bool {
        let found = candidates.in_order(terms);
        if found.is_empty() {
            return false;
        }
        let mut images = TermMap::new();
        for (variable, definition) in found {
            let image = terms.simplify(definition, &mut images);
            images.insert(variable, image);
            self.definitions.push((variable, variable));
        }
        self.substitute(terms, &mut images);
        true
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
