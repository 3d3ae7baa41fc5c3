//! Single formulas, and the check that stands between every model and the word `sat`.

use icpsat_solver::{Answer, Statistics, Unknown, prove, solve};
use icpsat_syntax::hys::Formula;
use icpsat_term::{Term, Terms};

use crate::output::{Column, Evidence, Finding, Outcome};
use crate::{Error, Run, proof};

/// What reports name as the engine of a formula.
const ENGINE: &str = "solver";

/// The answer, unless it is a model that fails the formulas as they were read.
pub(crate) fn confirmed(answer: Answer, terms: &Terms, formulas: &[Term]) -> Result<Answer, Error> {
    match answer {
        Answer::Sat(model) => match model.truth(terms, formulas) {
            Some(true) => Ok(Answer::Sat(model)),
            Some(false) => {
                Err(Error::Internal("the model that was found does not satisfy the input".to_owned()))
            }
            None => Ok(Answer::Unknown(Unknown::Candidate)),
        },
        answer => Ok(answer),
    }
}

/// Decides a formula and prints its verdict.
pub(crate) fn answer(run: &Run, terms: &mut Terms, formula: &Formula) -> Result<Statistics, Error> {
    let (mut budget, mut statistics) = (run.limits.budget(), Statistics::default());
    let (assertions, options) = (&formula.assertions, &run.options.solver());
    let (answer, mut refutation) = match run.options.proof {
        Some(_) => prove(terms, assertions, options, &mut budget, &mut statistics),
        None => (solve(terms, assertions, options, &mut budget, &mut statistics), None),
    };
    refutation.iter_mut().try_for_each(|refutation| proof::save(run, 1, refutation))?;
    let (columns, values);
    let (outcome, evidence) = match confirmed(answer, terms, &formula.assertions)? {
        Answer::Sat(model) if run.options.style.evidence => {
            let variables = formula.variables.iter();
            columns = Vec::from_iter(variables.clone().map(|&(it, view)| Column::new(terms, it, view)));
            values = Vec::from_iter(variables.map(|&(it, _)| model.value(terms, it)));
            (Outcome::Sat, Some(Evidence::Model { columns: &columns, values: &values }))
        }
        Answer::Sat(_) => (Outcome::Sat, None),
        Answer::Unsat => (Outcome::Unsat, None),
        Answer::Unknown(unknown) => (Outcome::Unknown(run.limits.explain_query(unknown, &budget)), None),
    };
    run.console().report(&Finding { target: None, outcome, engine: Some(ENGINE), evidence })?;
    Ok(statistics)
}

#[cfg(test)]
mod tests {
    use icpsat_num::Sort;
    use icpsat_term::Model;

    use super::*;

    #[test]
    fn a_wrong_model_is_an_internal_error() {
        let mut terms = Terms::default();
        let p = terms.variable("p", Sort::Bool);
        let with =
            |truth: bool| Answer::Sat(Model { variables: [(p, truth.into())].into(), ..Model::default() });
        assert!(matches!(confirmed(with(true), &terms, &[p]), Ok(Answer::Sat(_))));
        assert!(matches!(confirmed(with(false), &terms, &[p]), Err(Error::Internal(_))));
    }
}
