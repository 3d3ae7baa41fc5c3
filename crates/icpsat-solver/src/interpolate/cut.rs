//! The search for a small interpolant at one cut.
//!
//! The two sides are known to contradict each other. A formula becomes the best so far only if it is an
//! interpolant by construction or both sides have confirmed it, so the search may end at any time.

use icpsat_num::{Op, Sort};
use icpsat_term::{Kind, Term, TermMap};

use super::cover::Cover;
use super::oracle::{Oracle, Reply};
use super::shape::size;
use super::symbols::{Projection, symbols};
use super::vocabulary::Vocabulary;
use super::work::Work;

/// The size of one comparison with a constant. No search is started to beat it.
const SMALL: usize = 7;
/// The largest formula whose parts are dropped one by one, which takes quadratic time.
const MAX_PRUNED: usize = 2_000;
/// Eliminating variables and loading the solvers costs as much as this many passes over the sides.
const PASSES_TO_PREPARE: usize = 10;
/// A single step takes at most the effort divided by this.
const SHARES: u64 = 5;

/// Which side implies a formula that the other contradicts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inner {
    Before,
    After,
}

struct Cut {
    before: Oracle,
    after: Oracle,
    best: Option<Term>,
    best_size: usize,
}

/// The smallest interpolant that about `effort` ticks find. `known` is one already.
pub(super) fn separate(
    work: &mut Work,
    sides: [&[Term]; 2],
    known: Option<Term>,
    effort: u64,
) -> Option<Term> {
    let [early, late] = sides.map(|side| symbols(work.terms, side));
    let is_shared = |symbol| early.contains(&symbol) && late.contains(&symbol);
    let [before, after] = sides.map(|side| Projection::new(work.terms, side, is_shared));
    let mut cut = Cut {
        before: Oracle::new(work, &before.conjuncts),
        after: Oracle::new(work, &after.conjuncts),
        best: None,
        best_size: usize::MAX,
    };
    known.into_iter().for_each(|known| cut.offer(work, Inner::Before, known));
    work.visit(work.terms.cone(&sides.concat()).len() * PASSES_TO_PREPARE);
    let share = effort / SHARES;
    for (inner, side) in [(Inner::Before, &before), (Inner::After, &after)] {
        work.within(share, |work| cut.project(work, inner, side));
    }
    let vocabulary = Vocabulary::new(work, &[before.conjuncts, after.conjuncts].concat(), is_shared);
    work.within(effort, |work| cut.guess(work, &vocabulary, share));
    work.within(share, |work| cut.prune(work));
    cut.before.retire(work);
    cut.after.retire(work);
    cut.best
}

impl Cut {
    /// The inner side and the outer one.
    fn sides(&mut self, inner: Inner) -> (&mut Oracle, &mut Oracle) {
        match inner {
            Inner::Before => (&mut self.before, &mut self.after),
            Inner::After => (&mut self.after, &mut self.before),
        }
    }

    /// Takes a formula that the inner side implies and the outer one contradicts, unless it is larger.
    fn offer(&mut self, work: &mut Work, inner: Inner, formula: Term) {
        let interpolant = if inner == Inner::Before { formula } else { work.not(formula) };
        let size = size(work.terms, &[interpolant]);
        work.visit(size);
        if size <= self.best_size && work.is_expressible(interpolant) {
            (self.best, self.best_size) = (Some(interpolant), size);
        }
    }

    /// Tries what one side itself says of the shared symbols.
    fn project(&mut self, work: &mut Work, inner: Inner, side: &Projection) {
        let (_, outer) = self.sides(inner);
        let core = match outer.ask(work, &side.shared) {
            Reply::Refuted(core) => outer.minimize(work, core),
            _ if side.is_exact() => side.shared.clone(),
            _ => return,
        };
        let formula = work.all(&core);
        self.offer(work, inner, formula);
    }

    fn guess(&mut self, work: &mut Work, vocabulary: &Vocabulary, share: u64) {
        // Even a small interpolant gets one attempt, since a cover has rounder constants.
        let mut enough = 0;
        for order in &vocabulary.orders() {
            for side in [Inner::Before, Inner::After] {
                if self.best_size <= enough {
                    return;
                }
                let most = self.best_size;
                let (inner, outer) = self.sides(side);
                let mut cover = Cover { inner, outer, vocabulary, order };
                if let Some(formula) = work.within(share, |work| cover.find(work, most)) {
                    self.offer(work, side, formula);
                }
                enough = SMALL;
            }
        }
    }

    /// Replaces subformulas of the best interpolant by constants, the outer ones first.
    fn prune(&mut self, work: &mut Work) {
        // Terms from here on have been tried, or are new.
        let mut tried = None;
        while let Some(best) = self.best.filter(|_| self.best_size <= MAX_PRUNED && !work.is_over()) {
            let is_open = |&it: &Term| {
                work.terms.sort(it) == Sort::Bool
                    && !matches!(work.terms.kind(it), Kind::Constant(_) | Kind::Op(Op::Not))
                    && tried.is_none_or(|tried| it < tried)
            };
            let Some(part) = work.terms.cone(&[best]).into_iter().rfind(is_open) else { return };
            tried = Some(part);
            for constant in [Term::TRUE, Term::FALSE] {
                let pruned = work.terms.simplify(best, &mut TermMap::from([(part, constant)]));
                work.visit(self.best_size);
                if self.confirms(work, pruned) {
                    self.offer(work, Inner::Before, pruned);
                    break;
                }
            }
        }
    }

    fn confirms(&mut self, work: &mut Work, guess: Term) -> bool {
        let denial = work.not(guess);
        self.after.recall(work, &[guess]).is_none()
            && self.before.refutes(work, &[denial])
            && self.after.refutes(work, &[guess])
    }
}
