//! Deciding one conjunction, with the simplifications that an incremental solver cannot make.

use icpsat_term::{Simplified, Term, Terms};

use crate::{Answer, Budget, Options, Solver, Statistics};

/// Decides the conjunction of `formulas`, and adds the work done to `statistics`.
pub fn solve(
    terms: &mut Terms,
    formulas: &[Term],
    options: &Options,
    budget: &mut Budget,
    statistics: &mut Statistics,
) -> Answer {
    let simplified = Simplified::new(terms, formulas, |_| true);
    let formula = terms.all(&simplified.assertions);
    let mut solver = Solver::new(options.clone());
    solver.assert(terms, formula);
    let mut answer = solver.check(terms, &[], budget);
    *statistics += solver.statistics();
    if let Answer::Sat(model) = &mut answer {
        simplified.complete(terms, model);
    }
    answer
}
