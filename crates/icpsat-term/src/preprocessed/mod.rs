//! Preprocessing for a single query: steps that keep satisfiability, but need not keep the models.
//!
//! A step that removes variables leaves their definitions over the variables that remain or that it adds.
//! Evaluating those from the last step to the first turns a model of the result into one of the input.

mod chains;
mod components;
mod facts;
mod free;
mod normal;
mod orders;
mod polynomial;
mod slices;
mod zeros;

pub use components::Component;

use crate::simplified::Candidates;
use crate::{Model, Simplified, Term, TermMap, Terms};

/// Each step can give the others more to do, but a round costs several passes over the formula.
const MAX_ROUNDS: usize = 4;

/// A conjunction that is satisfiable exactly if the one that it was made from is.
#[derive(Clone, Debug)]
pub struct Preprocessed {
    /// The conjuncts, rewritten.
    pub assertions: Vec<Term>,
    steps: Vec<Simplified>,
}

impl Preprocessed {
    /// Preprocesses the conjunction of `formulas`.
    pub fn new(terms: &mut Terms, formulas: &[Term]) -> Self {
        let mut this = Self { assertions: formulas.to_vec(), steps: Vec::new() };
        this.simplify(terms);
        for _ in 0..MAX_ROUNDS {
            let before = this.assertions.clone();
            this.assertions = facts::propagate(terms, &this.assertions);
            let (assertions, solutions) = normal::normalize(terms, &this.assertions);
            this.assertions = assertions;
            this.eliminate(terms, solutions);
            this.assertions = orders::decide(terms, &this.assertions);
            let equations = zeros::definitions(terms, &this.assertions);
            this.eliminate(terms, equations);
            let step = slices::separate(terms, &this.assertions);
            this.take(step);
            let step = free::replace(terms, &this.assertions);
            this.take(step);
            if this.assertions == before {
                break;
            }
            this.simplify(terms);
        }
        this
    }

    /// The assertions in groups that share no variable or function, the smallest first.
    pub fn components(&self, terms: &Terms) -> Vec<Component> {
        components::split(terms, &self.assertions)
    }

    /// Makes a model of the assertions one of the original formulas.
    pub fn complete(&self, terms: &Terms, model: &mut Model) {
        self.steps.iter().rev().for_each(|step| step.complete(terms, model));
    }

    fn simplify(&mut self, terms: &mut Terms) {
        self.take(Simplified::new(terms, &self.assertions, |_| true));
    }

    fn eliminate(&mut self, terms: &mut Terms, candidates: Candidates) {
        let mut step =
            Simplified { assertions: std::mem::take(&mut self.assertions), definitions: Vec::new() };
        step.eliminate(terms, candidates);
        self.take(step);
    }

    fn take(&mut self, mut step: Simplified) {
        self.assertions = std::mem::take(&mut step.assertions);
        if self.assertions.contains(&Term::FALSE) {
            self.assertions = vec![Term::FALSE];
        }
        self.steps.push(step);
    }
}

/// The conjuncts of the assertions, with the keys of `images` replaced by their values.
fn replaced(terms: &mut Terms, assertions: &[Term], mut images: TermMap<Term>) -> Vec<Term> {
    if images.is_empty() {
        return assertions.to_vec();
    }
    let formulas: Vec<Term> =
        assertions.iter().map(|&formula| terms.simplify(formula, &mut images)).collect();
    terms.conjuncts(&formulas)
}

/// A new variable, entered as the image of `term`.
fn new_variable(terms: &mut Terms, term: Term, images: &mut TermMap<Term>) -> Term {
    let variable = terms.variable("", terms.sort(term));
    images.insert(term, variable);
    variable
}
