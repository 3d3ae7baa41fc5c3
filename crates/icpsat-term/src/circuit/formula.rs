//! The bits of a word, as formulas about its term.

use icpsat_num::{BitVec, Op, RoundingMode, Sort};

use crate::{Term, Terms};

/// The formula that a bit of a term's encoding is set.
pub fn bit_formula(terms: &mut Terms, term: Term, index: u32) -> Term {
    let vector = match terms.sort(term) {
        Sort::Bool => return term,
        Sort::Mode => {
            let modes = RoundingMode::ALL.into_iter().filter(|&mode| mode as u32 >> index & 1 == 1);
            let cases = Vec::from_iter(modes.map(|mode| {
                let mode = terms.constant(mode);
                terms.apply(Op::Eq, &[term, mode])
            }));
            return terms.any(&cases);
        }
        Sort::Float(_) => terms.apply(Op::ToBits, &[term]),
        _ => term,
    };
    let operands =
        [terms.apply(Op::Extract { high: index, low: index }, &[vector]), terms.constant(BitVec::ones(1))];
    terms.apply(Op::Eq, &operands)
}
