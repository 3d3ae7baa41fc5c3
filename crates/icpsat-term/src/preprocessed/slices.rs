//! Separation of a variable that is only read in slices that do not overlap.

use std::collections::BTreeMap;

use icpsat_num::{BitVec, Op};

use super::replaced;
use crate::{Simplified, Term, TermMap, TermSet, Terms};

struct Slice {
    term: Term,
    high: u32,
    low: u32,
}

/// The assertions with a variable for each such slice.
pub(super) fn separate(terms: &mut Terms, assertions: &[Term]) -> Simplified {
    let mut words = BTreeMap::<Term, Vec<Slice>>::new();
    let mut read_whole = TermSet::new();
    for term in terms.cone(assertions) {
        match terms.application(term) {
            Some((Op::Extract { high, low }, &[word])) if terms.is_variable(word) => {
                words.entry(word).or_default().push(Slice { term, high, low });
            }
            _ => {
                read_whole.extend(terms.operands(term).iter().filter(|&&operand| terms.is_variable(operand)))
            }
        }
    }
    let (mut images, mut definitions) = (TermMap::new(), Vec::new());
    for (word, mut slices) in words {
        slices.sort_unstable_by_key(|slice| slice.low);
        if read_whole.contains(&word) || slices.windows(2).any(|pair| pair[0].high >= pair[1].low) {
            continue;
        }
        let (mut pieces, mut filled) = (Vec::new(), 0);
        for slice in slices {
            pieces.extend(zeros(terms, slice.low - filled));
            let variable = terms.variable("", terms.sort(slice.term));
            images.insert(slice.term, variable);
            pieces.push(variable);
            filled = slice.high + 1;
        }
        pieces.extend(zeros(terms, terms.sort(word).width() - filled));
        let whole = pieces.into_iter().reduce(|low, high| terms.apply(Op::Concat, &[high, low]));
        definitions.extend(whole.map(|whole| (word, whole)));
    }
    Simplified { assertions: replaced(terms, assertions, images), definitions }
}

/// What fills a gap, if there is one.
fn zeros(terms: &mut Terms, width: u32) -> Option<Term> {
    (width > 0).then(|| terms.constant(BitVec::zero(width)))
}
