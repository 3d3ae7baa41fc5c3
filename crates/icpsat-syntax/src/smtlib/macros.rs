//! Functions that `define-fun` makes, which are expanded where they are called.
//!
//! All definitions share their parameters: one variable for each position and sort. A body mentions only
//! its own and they are replaced all at once, so nothing is captured; and a definition that hands its
//! parameters on to an earlier one costs nothing, which keeps chains of them linear.

use hashbrown::HashMap;
use icpsat_num::Sort;
use icpsat_term::{IdVec, Term, TermMap, Terms};

use super::Type;

/// The most terms that one call may copy. Each definition can double the size of the last.
pub(super) const MAX_EXPANSION: usize = 1 << 22;

/// A defined function with parameters.
#[derive(Clone, Debug)]
pub(super) struct Macro {
    pub(super) parameters: Vec<Term>,
    pub(super) arguments: Vec<Type>,
    pub(super) body: Term,
    pub(super) result: Type,
}

/// The parameters of all definitions.
#[derive(Clone, Debug, Default)]
pub(super) struct Parameters {
    variables: HashMap<(usize, Sort), Term>,
    /// Whether a term mentions a parameter, for all terms up to some age.
    open: IdVec<Term, bool>,
}

impl Parameters {
    pub(super) fn variable(&mut self, terms: &mut Terms, position: usize, sort: Sort) -> Term {
        if let Some(&variable) = self.variables.get(&(position, sort)) {
            return variable;
        }
        self.catch_up(terms);
        let variable = terms.variable(format!("parameter{position}"), sort);
        *self.open.grow_to(variable) = true;
        self.variables.insert((position, sort), variable);
        variable
    }

    pub(super) fn occur_in(&mut self, terms: &Terms, term: Term) -> bool {
        !self.variables.is_empty() && {
            self.catch_up(terms);
            self.open[term]
        }
    }

    fn catch_up(&mut self, terms: &Terms) {
        while self.open.len() < terms.count() {
            let is_open = terms.operands(self.open.next_id()).iter().any(|&operand| self.open[operand]);
            self.open.push(is_open);
        }
    }

    /// The body with arguments for its parameters, unless that copies more than [`MAX_EXPANSION`] terms.
    pub(super) fn expand(&mut self, terms: &mut Terms, callee: &Macro, arguments: &[Term]) -> Option<Term> {
        if callee.parameters == arguments || !self.occur_in(terms, callee.body) {
            return Some(callee.body);
        }
        let copied = terms.cone_until(&[callee.body], |term| !self.open[term]);
        if copied.len() > MAX_EXPANSION {
            return None;
        }
        // Closed subterms are their own images, so that they are not entered, however large.
        let closed = copied.iter().flat_map(|&term| terms.operands(term)).filter(|&&term| !self.open[term]);
        let mut images: TermMap<Term> = closed.map(|&term| (term, term)).collect();
        images.extend(callee.parameters.iter().copied().zip(arguments.iter().copied()));
        Some(terms.substitute(callee.body, &mut images))
    }
}
