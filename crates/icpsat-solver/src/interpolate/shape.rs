//! How long a formula is when written, and the form in which it is given out.

use icpsat_num::Op;
use icpsat_term::{Kind, Term, TermMap, TermSet, Terms};

/// The bits of a constant that take as much text as a symbol does.
const BITS_PER_WORD: usize = 16;
/// The words for each bit of a float's encoding, which SMT-LIB has no operator for.
const WORDS_PER_ENCODED_BIT: usize = 12;

/// Roughly the words of the formulas, with each subterm written once. Negations are free.
pub(super) fn size(terms: &Terms, formulas: &[Term]) -> usize {
    let words = |term: Term| match terms.kind(term) {
        Kind::Variable(_) | Kind::Op(Op::Not) => 0,
        Kind::Constant(_) => terms.sort(term).width() as usize / BITS_PER_WORD,
        Kind::Op(Op::ToBits) => terms.sort(term).width() as usize * WORDS_PER_ENCODED_BIT,
        Kind::Op(_) | Kind::Call(_) => 1 + terms.operands(term).len(),
    };
    terms.cone(formulas).into_iter().map(words).sum()
}

/// A rewritten formula with its nested conjunctions merged, and with `or` where that saves negations.
pub(super) fn tidy(terms: &mut Terms, root: Term) -> Term {
    let cone = terms.cone(&[root]);
    let is_conjunction = |terms: &Terms, term| terms.kind(term) == Kind::Op(Op::And);
    let (mut used, mut merged) = (TermSet::new(), TermSet::new());
    for &term in &cone {
        for &operand in terms.operands(term) {
            if !used.insert(operand) {
                merged.remove(&operand);
            } else if is_conjunction(terms, term) && is_conjunction(terms, operand) {
                merged.insert(operand);
            }
        }
    }

    let mut images = TermMap::new();
    for &term in cone.iter().filter(|&term| !merged.contains(term)) {
        let image = match terms.application(term) {
            Some((Op::Not, &[operand])) => negation(terms, images[&operand]),
            Some((Op::And, _)) => {
                let spread = terms.cone_until(&[term], |it| it != term && !merged.contains(&it));
                let operands = spread.iter().flat_map(|&it| terms.operands(it));
                let conjuncts = operands.filter(|&it| !merged.contains(it)).map(|it| images[it]).collect();
                conjunction(terms, conjuncts)
            }
            _ => terms.substitute(term, &mut images),
        };
        images.insert(term, image);
    }
    images[&root]
}

fn negation(terms: &mut Terms, formula: Term) -> Term {
    match terms.application(formula) {
        Some((Op::Not, &[operand])) => operand,
        _ => terms.not(formula),
    }
}

fn conjunction(terms: &mut Terms, conjuncts: Vec<Term>) -> Term {
    let negative = conjuncts.iter().filter(|&&it| terms.kind(it) == Kind::Op(Op::Not)).count();
    if 2 * negative <= conjuncts.len() {
        return terms.all(&conjuncts);
    }
    let disjuncts = Vec::from_iter(conjuncts.into_iter().map(|it| negation(terms, it)));
    let disjunction = terms.any(&disjuncts);
    terms.not(disjunction)
}
