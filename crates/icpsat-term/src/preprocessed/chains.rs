//! Normal forms of chains of one bitwise operator: a sorted list of leaves, and a constant.

use hashbrown::HashMap;
use icpsat_num::{BitVec, Op};

use crate::{Term, TermMap, Terms};

/// The most leaves in a chain. A longer one is a leaf itself.
const MAX_LEAVES: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Chain {
    op: Op,
    leaves: Vec<Term>,
    constant: BitVec,
}

#[derive(Default)]
pub(super) struct Chains {
    chains: TermMap<Chain>,
    representatives: HashMap<Chain, Term>,
}

impl Chains {
    /// A term with the same value that is smaller or already in use. Operands must be shown first.
    pub(super) fn shrink(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        let chain = match terms.application(term)? {
            (Op::Eq, &[a, b]) => return self.shrink_equation(terms, a, b),
            (op @ (Op::BvAnd | Op::BvOr | Op::BvXor), &[a, b]) => {
                self.chain(terms, op, a).join(self.chain(terms, op, b))
            }
            (Op::BvNot, &[a]) => {
                let chain = self.chain(terms, Op::BvXor, a);
                Chain { constant: chain.constant.not(), ..chain }
            }
            _ => return None,
        };
        if chain.leaves.len() > MAX_LEAVES {
            return None;
        }
        let representative =
            *self.representatives.entry(chain.clone()).or_insert_with(|| match chain.leaves.len() {
                0 | 1 => chain.term(terms),
                _ => term,
            });
        self.chains.insert(representative, chain);
        Some(representative)
    }

    /// Leaves that both sides of an equation take the exclusive or with cancel.
    fn shrink_equation(&self, terms: &mut Terms, a: Term, b: Term) -> Option<Term> {
        let [left, right] = [a, b].map(|side| self.chain(terms, Op::BvXor, side));
        let before = left.leaves.len() + right.leaves.len();
        let mut difference = left.join(right);
        if difference.leaves.len() == before || difference.leaves.len() > 2 {
            return None;
        }
        let last = difference
            .leaves
            .pop()
            .unwrap_or_else(|| terms.constant(BitVec::zero(difference.constant.width())));
        let rest = difference.term(terms);
        Some(terms.rewrite(Op::Eq, &[last, rest]))
    }

    fn chain(&self, terms: &Terms, op: Op, term: Term) -> Chain {
        if let Some(value) = terms.value(term).and_then(|value| value.as_bitvec()) {
            return Chain { op, leaves: Vec::new(), constant: value.clone() };
        }
        self.chains.get(&term).filter(|chain| chain.op == op).cloned().unwrap_or_else(|| {
            let neutral = if op == Op::BvAnd { BitVec::ones } else { BitVec::zero };
            Chain { op, leaves: vec![term], constant: neutral(terms.sort(term).width()) }
        })
    }
}

impl Chain {
    fn join(mut self, other: Self) -> Self {
        self.leaves.extend(other.leaves);
        self.leaves.sort();
        let survives = |repeats: &&[Term]| self.op != Op::BvXor || repeats.len() % 2 == 1;
        let leaves = self.leaves.chunk_by(Term::eq).filter(survives).map(|repeats| repeats[0]).collect();
        let constant = match self.op {
            Op::BvAnd => self.constant.and(&other.constant),
            Op::BvOr => self.constant.or(&other.constant),
            _ => self.constant.xor(&other.constant),
        };
        Self { op: self.op, leaves, constant }
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let constant = terms.constant(self.constant.clone());
        self.leaves.iter().fold(constant, |chain, &leaf| terms.rewrite(self.op, &[chain, leaf]))
    }
}
