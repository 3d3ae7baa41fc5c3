//! Integer and real terms multiplied out, as polynomials over their leaves.

use std::collections::BTreeMap;

use icpsat_num::{Op, RBig, Real, Sort};

use crate::{Term, TermMap, Terms};

/// The most monomials in a polynomial, and the highest degree of one.
const MAX_MONOMIALS: usize = 200;
const MAX_DEGREE: usize = 24;

/// Leaves in order, each as often as its exponent says.
pub type Monomial = Vec<Term>;

/// Monomials with their coefficients, none of which is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Expansion(pub BTreeMap<Monomial, RBig>);

impl Expansion {
    /// The polynomial of a number, unless it or that of a part is too large. `known` has those of earlier calls.
    pub fn of(terms: &Terms, root: Term, known: &mut TermMap<Option<Self>>) -> Option<Self> {
        let is_leaf = |term| {
            !matches!(
                terms.application(term),
                Some((Op::NumAdd | Op::NumMul | Op::NumPow(_) | Op::ToReal, _))
            )
        };
        let of_part = |term: Term, known: &TermMap<Option<Self>>| match terms.ratio(term) {
            Some(value) => Some(Self::default().plus(Monomial::new(), value)),
            None if is_leaf(term) => Some(Self::default().plus(vec![term], RBig::ONE)),
            None => known[&term].clone(),
        };
        for term in terms.cone_until(&[root], |term| is_leaf(term) || known.contains_key(&term)) {
            let (op, operands) = terms.application(term)?;
            let parts: Option<Vec<Self>> = operands.iter().map(|&operand| of_part(operand, known)).collect();
            let polynomial = parts.and_then(|parts| match (op, &parts[..]) {
                (Op::NumAdd, [a, b]) => {
                    Some(b.0.iter().fold(a.clone(), |sum, (it, by)| sum.plus(it.clone(), by.clone())))
                }
                (Op::NumMul, [a, b]) => a.times(b),
                (Op::NumPow(exponent), [a]) => (1..exponent).try_fold(a.clone(), |power, _| power.times(a)),
                _ => parts.first().cloned(),
            });
            known.insert(term, polynomial.filter(|it| it.0.len() <= MAX_MONOMIALS));
        }
        of_part(root, known)
    }

    /// The polynomial plus a multiple of a monomial.
    pub fn plus(mut self, monomial: Monomial, coefficient: RBig) -> Self {
        let sum = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        self.0.extend((!sum.is_zero()).then_some((monomial, sum)));
        self
    }

    /// The product, unless it is too large.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let bits = |it: &Self| it.0.values().map(Real::bits).max().unwrap_or(0);
        let is_small =
            self.0.len() * other.0.len() <= 4 * MAX_MONOMIALS && bits(self) + bits(other) <= 1 << 14;
        (is_small && self.degree() + other.degree() <= MAX_DEGREE).then(|| {
            let pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)));
            pairs.fold(Self::default(), |product, ((left, a), (right, b))| {
                let mut monomial = [&left[..], right].concat();
                monomial.sort_unstable();
                product.plus(monomial, a * b)
            })
        })
    }

    /// The highest degree of a monomial.
    pub fn degree(&self) -> usize {
        self.0.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// The polynomial as a real that is a sum of multiples of monomials.
    pub fn term(&self, terms: &mut Terms) -> Term {
        let mut sum = terms.number(Sort::Real, RBig::ZERO);
        for (monomial, coefficient) in &self.0 {
            let product = monomial.iter().fold(terms.constant(coefficient.clone()), |product, &leaf| {
                let factor = terms.to_real(leaf);
                terms.rewrite(Op::NumMul, &[product, factor])
            });
            sum = terms.rewrite(Op::NumAdd, &[sum, product]);
        }
        sum
    }
}
