//! Strong interpolants, and by symmetry weak ones.
//!
//! An interpolant stays one when it gains consequences of what comes before its cut. Going forward keeps
//! a sequence too: a stronger premise still implies the next interpolant.

use icpsat_term::Term;

use super::cover::bound_formula;
use super::limits::Gap;
use super::oracle::Oracle;
use super::symbols::{Projection, Spans};
use super::vocabulary::Vocabulary;
use super::work::Work;

/// Adds to each interpolant what its premise says of the shared symbols, and the ranges that it implies.
pub(super) fn strengthen(work: &mut Work, parts: &[Term], interpolants: &mut [Term], effort: u64) {
    let spans = Spans::new(work.terms, parts);
    let mut previous = Term::TRUE;
    for (index, interpolant) in interpolants.iter_mut().enumerate() {
        let is_shared = |symbol| spans.crosses(symbol, index);
        let premise = Projection::new(work.terms, &[previous, parts[index]], is_shared);
        let mut conjuncts = premise.shared.clone();
        conjuncts.retain(|&conjunct| work.is_expressible(conjunct));
        if conjuncts.len() < premise.conjuncts.len() {
            let vocabulary = Vocabulary::new(work, &premise.conjuncts, is_shared);
            conjuncts.extend(work.within(effort, |work| ranges(work, &premise, &vocabulary)));
            conjuncts.push(*interpolant);
        }
        let conjuncts = work.terms.conjuncts(&conjuncts);
        *interpolant = work.within(effort, |work| without_redundancy(work, conjuncts));
        previous = *interpolant;
    }
}

/// The tightest bounds on the words that the premise is found to imply.
fn ranges(work: &mut Work, premise: &Projection, vocabulary: &Vocabulary) -> Vec<Term> {
    let (mut oracle, mut bounds) = (Oracle::new(work, &premise.conjuncts), Vec::new());
    for &word in &vocabulary.words {
        let Some(scale) = vocabulary.scale(work.terms, word) else { continue };
        for at_most in [true, false] {
            let excluded = Gap::whole(word, scale, at_most).furthest(work, |work, bound| {
                let formula = bound_formula(work, bound);
                oracle.ask(work, &[formula])
            });
            bounds.extend(excluded.map(|bound| bound_formula(work, !bound)));
        }
    }
    oracle.retire(work);
    bounds
}

/// The conjunction, less the conjuncts that the others are found to imply.
fn without_redundancy(work: &mut Work, mut conjuncts: Vec<Term>) -> Term {
    let mut oracle = Oracle::new(work, &[]);
    for index in (0..conjuncts.len()).rev() {
        let conjunct = conjuncts[index];
        conjuncts[index] = work.not(conjunct);
        conjuncts[index] = if oracle.refutes(work, &conjuncts) { Term::TRUE } else { conjunct };
    }
    oracle.retire(work);
    work.all(&conjuncts)
}
