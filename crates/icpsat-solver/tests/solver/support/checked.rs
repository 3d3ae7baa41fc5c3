//! Proofs as text, and their check.

use icpsat_check::Refusal;
use icpsat_solver::{Budget, Options, Statistics, prove};
use icpsat_term::{Term, Terms};

/// The proof of a conjunction without a model. It has been accepted.
#[track_caller]
pub(crate) fn checked_proof(terms: &Terms, formulas: &[Term], options: &Options) -> Option<String> {
    let (_, refutation) = prove(terms, formulas, options, &mut Budget::default(), &mut Statistics::default());
    let mut text = Vec::new();
    refutation?.write(1, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    check(terms, formulas, &text).unwrap_or_else(|refusal| panic!("{refusal} with {options:?} in\n{text}"));
    Some(text)
}

pub(crate) fn check(terms: &Terms, formulas: &[Term], text: &str) -> Result<(), Refusal> {
    let mut proof = text.as_bytes();
    icpsat_check::query(&mut proof).and_then(|_| icpsat_check::check(terms, formulas, proof))
}
