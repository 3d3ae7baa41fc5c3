//! What a checker needs, beside the premises, to follow an argument.

use icpsat_check::format::{Edge, Expansion, Rule};
use icpsat_term::Term;

use crate::lit::{Side, Var};

/// A cycle, or an affine form if it has a requirement.
#[derive(Default)]
pub(crate) struct Outline {
    /// The result of each edge's constraint, and the side that the edge starts from.
    pub(super) edges: Vec<(Var, Side)>,
    pub(super) requirement: Option<Side>,
    pub(super) expansions: Vec<Expansion>,
}

impl Outline {
    pub(crate) fn rule(&self, term_of: impl Fn(Var) -> Term) -> Rule {
        let edge = |&(result, from): &(Var, Side)| Edge { term: term_of(result), from: from.into() };
        match self.requirement {
            Some(side) => Rule::Affine(side.into(), self.expansions.clone()),
            None => Rule::Cycle(self.edges.iter().map(edge).collect()),
        }
    }
}
