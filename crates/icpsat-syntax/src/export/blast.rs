//! Terms as words of gates, each made once.

use icpsat_num::Sort;
use icpsat_term::circuit::{self, Gates};
use icpsat_term::{Kind, Term, TermMap, Terms};

use super::Refusal;

/// The most gates of a circuit, by estimate. They take a few gigabytes.
const MAX_GATES: u64 = 50_000_000;

/// Refuses terms that have no circuit, or too large a one together with `extra_gates`.
pub(super) fn admit(format: &str, terms: &Terms, roots: &[Term], extra_gates: u64) -> Result<(), Refusal> {
    let mut gates = extra_gates;
    for term in terms.cone(roots) {
        if terms.sort(term).array().is_some() {
            return Err(Refusal(format!("{format} cannot express an array")));
        }
        if terms.sort(term).is_number() {
            return Err(Refusal(format!("{format} cannot express an integer or a real")));
        }
        gates = gates.saturating_add(match terms.application(term) {
            Some((op, _)) => circuit::size_estimate(op, &operand_sorts(terms, term)),
            None => terms.sort(term).width().into(),
        });
    }
    if gates > MAX_GATES {
        return Err(Refusal(format!("the circuit would have about {gates} gates: the limit is {MAX_GATES}")));
    }
    Ok(())
}

/// Adds the words of the roots and their subterms. Variables and calls must have theirs.
pub(super) fn blast<G: Gates>(
    gates: &mut G,
    terms: &Terms,
    roots: &[Term],
    words: &mut TermMap<Vec<G::Bit>>,
) {
    for term in terms.cone_until(roots, |term| words.contains_key(&term)) {
        let word = match terms.kind(term) {
            Kind::Constant(value) => circuit::constant(gates, value),
            Kind::Op(op) => {
                let operands = Vec::from_iter(terms.operands(term).iter().map(|it| &words[it][..]));
                circuit::blast(gates, op, &operand_sorts(terms, term), &operands)
            }
            Kind::Variable(_) | Kind::Call(_) => unreachable!("its word was given"),
        };
        words.insert(term, word);
    }
}

fn operand_sorts(terms: &Terms, term: Term) -> Vec<Sort> {
    terms.operands(term).iter().map(|&operand| terms.sort(operand)).collect()
}
