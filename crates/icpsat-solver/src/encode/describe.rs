//! The encoding, as a proof states it. The checker confirms every line against the terms.

use icpsat_check::format::{Line, Rule};
use icpsat_num::{Scale, Signedness};
use icpsat_term::Term;

use super::{Encoder, Origin};
use crate::lit::Var;

impl Encoder {
    /// The lines for its circuits, its variables, and the formulas that have no variable of their own.
    pub(crate) fn describe(&self) -> impl Iterator<Item = Line> {
        let variables =
            self.origins.entries().map(|(var, origin)| match (*origin, self.engine.trail.scale(var)) {
                (Origin::Gate(node), _) => Line::Output(node),
                (Origin::Term(term), Scale::Integer(view, _)) => Line::Rank(term, view),
                (Origin::Term(term), _) => Line::Rank(term, Signedness::Unsigned),
            });
        let mut aliases = Vec::from_iter(
            self.truths.iter().filter(|&(formula, lit)| self.vars.get(formula) != Some(&lit.var())),
        );
        aliases.sort_unstable();
        let literals = aliases.into_iter().map(|(&formula, &lit)| Line::Literal(formula, lit.into()));
        self.circuits.history.iter().map(|&(line, term)| line(term)).chain(variables).chain(literals)
    }

    /// The rule for the clauses that define a variable.
    pub(crate) fn rule_of(&self, var: Var) -> Rule {
        match self.origins[var] {
            Origin::Term(term) => Rule::Term(term),
            Origin::Gate(node) => Rule::Gate(node),
        }
    }

    /// The term of a variable that is the result of a constraint.
    pub(crate) fn term_of(&self, var: Var) -> Term {
        match self.origins[var] {
            Origin::Term(term) => term,
            Origin::Gate(_) => unreachable!("a gate is defined by clauses"),
        }
    }
}
