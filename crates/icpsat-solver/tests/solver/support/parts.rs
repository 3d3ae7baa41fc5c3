//! Random formulas in parts, and what makes a sequence of interpolants for them.

use icpsat_num::Sort;
use icpsat_term::Term;

use crate::support::Instance;

impl Instance {
    /// Parts that each have a model, grown until together they have none. The outer two lack a variable each.
    pub(crate) fn contradicting_parts(&mut self, count: usize) -> Option<Vec<Term>> {
        let mut parts = vec![Term::TRUE; count];
        (0..count).cycle().take(30).find(|&index| {
            let Self { terms, variables, generator } = self;
            let scope = usize::from(index == count - 1)..variables.len() - usize::from(index == 0);
            let conjunct = generator.term(terms, &variables[scope], Sort::Bool, 7);
            let grown = terms.all(&[parts[index], conjunct]);
            if self.is_satisfiable(&[grown]) {
                parts[index] = grown;
            }
            !self.is_satisfiable(&parts)
        })?;
        Some(parts)
    }

    pub(crate) fn implies(&mut self, premises: &[Term], conclusion: Term) -> bool {
        let denial = self.terms.not(conclusion);
        !self.is_satisfiable(&[premises, &[denial]].concat())
    }

    /// Whether there is an interpolant for each cut, over its shared variables, and each leads to the next.
    pub(crate) fn is_sequence(&mut self, parts: &[Term], interpolants: &[Term]) -> bool {
        let chain = [&[Term::TRUE], interpolants, &[Term::FALSE]].concat();
        chain.len() == parts.len() + 1
            && (1..chain.len()).all(|cut| {
                let [below, above, used] =
                    [&parts[..cut], &parts[cut..], &[chain[cut]]].map(|it| self.terms.variables(it));
                used.iter().all(|variable| below.contains(variable) && above.contains(variable))
                    && self.implies(&[chain[cut - 1], parts[cut - 1]], chain[cut])
            })
    }
}
