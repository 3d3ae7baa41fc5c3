//! Lemmas that an operator keeps the order, or the identity, of its operands.
//!
//! Where two applications of one operator are compared, intervals would have to enumerate the operands
//! to see that they cannot cross, and circuits would have to match two multipliers. Each lemma traces a
//! strict order of the results back to one of the operands, a form that is true of NaN for free. The
//! comparisons that it introduces may get lemmas in turn.

use hashbrown::HashSet;
use icpsat_num::Op;
use icpsat_term::{Term, Terms};

/// How many operators deep the lemmas for one comparison go.
const MAX_DEPTH: usize = 16;
/// The most pairs that are related for one comparison.
const MAX_PAIRS: usize = 64;

/// The pairs of terms that have their lemmas.
#[derive(Default)]
pub(crate) struct Monotonicity {
    related: HashSet<(Term, Term)>,
}

impl Monotonicity {
    /// The pairs that have lemmas, in order.
    pub(crate) fn pairs(&self) -> Vec<(Term, Term)> {
        let mut pairs = Vec::from_iter(self.related.iter().copied());
        pairs.sort_unstable();
        pairs
    }

    /// Valid formulas about the comparisons among these terms.
    pub(crate) fn lemmas(&mut self, terms: &mut Terms, cone: &[Term]) -> Vec<Term> {
        let mut lemmas = Vec::new();
        for &term in cone {
            let Some((Op::Eq | Op::BvLe(_) | Op::FpEq | Op::FpLe | Op::FpLt | Op::FpSub(_), &[f, g])) =
                terms.application(term)
            else {
                continue;
            };
            let mut pairs = std::collections::VecDeque::from([(f, g, 0)]);
            for _ in 0..MAX_PAIRS {
                let Some((f, g, depth)) = pairs.pop_front() else { break };
                if let Some((op, operands)) = aligned(terms, f, g)
                    .filter(|_| depth < MAX_DEPTH && self.related.insert((f.min(g), f.max(g))))
                {
                    lemmas.push(congruence(terms, f, g, &operands));
                    lemmas.extend(order(terms, op, f, g, &operands));
                    lemmas.extend(order(
                        terms,
                        op,
                        g,
                        f,
                        &Vec::from_iter(operands.iter().map(|&(a, b)| (b, a))),
                    ));
                    pairs.extend(operands.iter().map(|&(a, b)| (a, b, depth + 1)));
                }
            }
        }
        lemmas
    }
}

/// The operator of two different applications, and their operands in pairs, shared ones matched.
fn aligned(terms: &Terms, f: Term, g: Term) -> Option<(Op, Vec<(Term, Term)>)> {
    let ((op, left), (other, right)) = (terms.application(f)?, terms.application(g)?);
    let pairs = match (left, right) {
        (&[a, b], &[c, d]) if op.is_commutative() && (a == d || b == c) && a != c && b != d => {
            vec![(a, d), (b, c)]
        }
        _ => left.iter().copied().zip(right.iter().copied()).collect(),
    };
    let alike = f != g
        && op == other
        && op != Op::Ite
        && terms.sort(f) != icpsat_num::Sort::Bool
        && !terms.sort(f).is_number();
    (alike && pairs.iter().all(|&(a, b)| terms.sort(a) == terms.sort(b))).then_some((op, pairs))
}

fn congruence(terms: &mut Terms, f: Term, g: Term, operands: &[(Term, Term)]) -> Term {
    let equal: Vec<Term> = operands.iter().map(|&(a, b)| terms.rewrite(Op::Eq, &[a, b])).collect();
    let (premise, conclusion) = (terms.rewrite(Op::And, &equal), terms.rewrite(Op::Eq, &[f, g]));
    implication(terms, premise, &[conclusion])
}

/// What `f < g` says about the operands of a float operator.
fn order(terms: &mut Terms, op: Op, f: Term, g: Term, operands: &[(Term, Term)]) -> Option<Term> {
    use Op::*;
    let less = |terms: &mut Terms, (a, b)| terms.rewrite(FpLt, &[a, b]);
    let greater = |terms: &mut Terms, (a, b)| terms.rewrite(FpLt, &[b, a]);
    // `x` times or over a shared `factor`.
    let scaled = |terms: &mut Terms, x, factor| {
        let branches = [terms.rewrite(FpIsNegative, &[factor]), greater(terms, x), less(terms, x)];
        vec![terms.rewrite(Ite, &branches)]
    };
    let causes = match (op, operands) {
        (FpSqrt(_) | FpRound(_) | FpToFp(..), &[x]) => vec![less(terms, x)],
        (IntToFp(view, ..), &[(a, b)]) => {
            let not_less = terms.rewrite(BvLe(view), &[b, a]);
            vec![terms.rewrite(Not, &[not_less])]
        }
        (FpAdd(_), &[x, y]) => vec![less(terms, x), less(terms, y)],
        (FpSub(_), &[x, y]) => vec![less(terms, x), greater(terms, y)],
        (FpMul(_) | FpDiv(_), &[x, (b, d)]) if b == d => scaled(terms, x, b),
        (FpMul(_), &[(a, c), y]) if a == c => scaled(terms, y, a),
        (FpMul(_) | FpDiv(_), &[x, y]) => {
            let mut causes =
                vec![less(terms, x), if matches!(op, FpMul(_)) { less(terms, y) } else { greater(terms, y) }];
            causes.extend([x.0, x.1, y.0, y.1].map(|operand| terms.rewrite(FpIsNegative, &[operand])));
            causes
        }
        _ => return None,
    };
    let premise = less(terms, (f, g));
    Some(implication(terms, premise, &causes))
}

fn implication(terms: &mut Terms, premise: Term, conclusions: &[Term]) -> Term {
    let excuse = terms.rewrite(Op::Not, &[premise]);
    terms.rewrite(Op::Or, &[&[excuse], conclusions].concat())
}

#[cfg(test)]
mod tests {
    use icpsat_num::{Format, Sort};
    use icpsat_term::random::{all_applications, all_models};

    use super::*;

    #[test]
    fn every_lemma_is_valid() {
        let floats = [(2, 2), (2, 3)]
            .map(|(exponent, significand)| Sort::Float(Format::new(exponent, significand).unwrap()));
        let mut checked = 0;
        for (op, sorts) in all_applications(&[Sort::Bool, Sort::BitVec(3), floats[0], floats[1]]) {
            // Operands by number: all different, or one shared in the same or in the other place.
            for pattern in [[0, 1, 2, 3], [0, 1, 2, 1], [0, 1, 0, 2], [0, 1, 1, 2], [0, 0, 1, 1]] {
                let mut terms = Terms::default();
                if sorts.len() > 2 || sorts.len() == 2 && (sorts[0] != sorts[1] || sorts[0] == floats[1]) {
                    continue;
                }
                let variables = [0; 4].map(|_| terms.variable("x", sorts[0]));
                let operands = pattern.map(|index| variables[index]);
                let sides = [0, 2].map(|first| terms.apply(op, &operands[first..first + sorts.len()]));
                let comparison = terms.apply(Op::Eq, &sides);
                let lemmas = Monotonicity::default().lemmas(&mut terms, &[comparison]);
                for model in
                    all_models(&terms, &terms.variables(&lemmas)).step_by(if pattern[3] == 3 { 3 } else { 1 })
                {
                    assert!(model.satisfies(&terms, &lemmas), "{op:?} on {pattern:?} in {model:?}");
                }
                checked += lemmas.len();
            }
        }
        assert!(checked > 500, "{checked}");
    }
}
