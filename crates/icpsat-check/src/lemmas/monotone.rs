//! Two applications of one operator: equal operands give equal results, and a strict order of the results
//! has a cause among the operands.

use icpsat_num::{Op, Sort};
use icpsat_term::{Term, Terms};

use super::operand_pairs;

/// The lemmas for each way to pair the operands, and for both orders of the results.
pub(super) fn lemmas(terms: &mut Terms, f: Term, g: Term) -> Option<Vec<Term>> {
    let op = terms.application(f)?.0;
    let mut pairings = vec![operand_pairs(terms, f, g)?];
    if let (true, &[(a, c), (b, d)]) = (op.is_commutative(), &pairings[0][..]) {
        pairings.extend([vec![(a, d), (b, c)], vec![(b, c), (a, d)]]);
    }
    let mut lemmas = Vec::new();
    for pairs in pairings {
        let equal: Vec<Term> = pairs.iter().map(|&(a, b)| terms.rewrite(Op::Eq, &[a, b])).collect();
        let (premise, conclusion) = (terms.rewrite(Op::And, &equal), terms.rewrite(Op::Eq, &[f, g]));
        lemmas.push(implication(terms, premise, vec![conclusion]));
        let swapped = pairs.iter().map(|&(a, b)| (b, a)).collect();
        for (results, pairs) in [([f, g], pairs), ([g, f], swapped)] {
            if let (Sort::Float(_), Some(causes)) = (terms.sort(f), causes(terms, op, &pairs)) {
                let premise = terms.rewrite(Op::FpLt, &results);
                lemmas.push(implication(terms, premise, causes));
            }
        }
    }
    Some(lemmas)
}

/// Formulas of which one holds if the result on the first of each pair is less than that on the second.
fn causes(terms: &mut Terms, op: Op, pairs: &[(Term, Term)]) -> Option<Vec<Term>> {
    use Op::*;
    let rises = |terms: &mut Terms, (a, b)| terms.rewrite(FpLt, &[a, b]);
    let falls = |terms: &mut Terms, (a, b)| terms.rewrite(FpLt, &[b, a]);
    Some(match (op, pairs) {
        (FpSqrt(_) | FpRound(_) | FpToFp(..), &[x]) => vec![rises(terms, x)],
        (IntToFp(view, ..), &[(a, b)]) => {
            let stays = terms.rewrite(BvLe(view), &[b, a]);
            vec![terms.rewrite(Not, &[stays])]
        }
        (FpAdd(_), &[x, y]) => vec![rises(terms, x), rises(terms, y)],
        (FpSub(_), &[x, y]) => vec![rises(terms, x), falls(terms, y)],
        (FpMul(_) | FpDiv(_), &[x, (factor, same)]) | (FpMul(_), &[(factor, same), x]) if factor == same => {
            let by_sign = [terms.rewrite(FpIsNegative, &[factor]), falls(terms, x), rises(terms, x)];
            vec![terms.rewrite(Ite, &by_sign)]
        }
        (FpMul(_) | FpDiv(_), &[x, y]) => {
            let mut causes = Vec::from([x.0, x.1, y.0, y.1].map(|it| terms.rewrite(FpIsNegative, &[it])));
            causes.push(rises(terms, x));
            causes.push(if matches!(op, FpMul(_)) { rises(terms, y) } else { falls(terms, y) });
            causes
        }
        _ => return None,
    })
}

fn implication(terms: &mut Terms, premise: Term, mut conclusions: Vec<Term>) -> Term {
    conclusions.push(terms.rewrite(Op::Not, &[premise]));
    terms.rewrite(Op::Or, &conclusions)
}
