//! Small pieces of a machine, cut out for quick questions about bounds.
//!
//! At the edge of a window a term becomes a free variable within its known range. That only adds
//! behaviour, so whatever bound holds in the window holds in the machine.

use std::collections::VecDeque;

use icpsat_num::{Interval, Op, Rank, Scale, Signedness, Value};
use icpsat_solver::{Answer, Bound, Budget, Options, Solver, Technique};
use icpsat_term::{Term, TermMap, TermSet, Terms};

use crate::ranges::Ranges;

/// The effort for one question, and for each term of the window. An open question counts as refuted.
const TICKS_PER_QUESTION: u64 = 200_000;
const TICKS_PER_TERM: u64 = 10_000;

/// One end of the range of a term. Ranks at a lower end are mirrored, so that an end is always an upper limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub(super) term: Term,
    pub(super) scale: Scale,
    pub(super) is_lower: bool,
}

impl End {
    pub(super) fn both(term: Term, scale: Scale) -> [Self; 2] {
        [false, true].map(|is_lower| Self { term, scale, is_lower })
    }

    pub(super) fn orient(self, rank: Rank) -> Rank {
        if self.is_lower { !rank } else { rank }
    }

    /// The limit that an interval sets.
    pub(super) fn limit_of(self, interval: Interval) -> Rank {
        if self.is_lower { !interval.lo } else { interval.hi }
    }

    /// The limit that every value keeps.
    pub(super) fn extreme(self) -> Rank {
        self.limit_of(self.scale.range())
    }

    /// That the term keeps a limit, unless every value does.
    pub(super) fn keeps(self, limit: Rank) -> Option<Bound> {
        let Self { term, scale, is_lower } = self;
        (limit < self.extreme()).then(|| Bound {
            term,
            scale,
            limit: if is_lower { !limit.next() } else { limit },
            at_most: !is_lower,
        })
    }

    /// The distance in ranks below which two limits are as good as equal: for floats a 256th of their size.
    pub(super) fn tolerance(self) -> i64 {
        self.scale.sort().format().map_or(0, |format| (1 << format.significand_bits()) >> 9)
    }
}

/// The terms under some roots, nearest first, as far as a window takes them.
pub(super) struct Outline {
    /// All of them, sorted, and those that were not opened.
    pub(super) terms: Vec<Term>,
    pub(super) edge: Vec<Term>,
    /// Whether two paths meet in it; if not, plain propagation knows as much as a window would.
    pub(super) reconverges: bool,
}

impl Outline {
    /// Opens terms until `spare` that are not `essential` have been opened. A term at the edge may bring in
    /// another root, which is how a latch brings in its next value.
    pub(super) fn new(
        terms: &Terms,
        ranges: &Ranges,
        roots: &[Term],
        essential: impl Fn(Term) -> bool,
        mut follow: impl FnMut(Term) -> Option<Term>,
        mut spare: usize,
    ) -> Self {
        let mut outline = Self { terms: Vec::new(), edge: Vec::new(), reconverges: false };
        let mut seen = TermSet::new();
        let mut queue = VecDeque::from_iter(roots.iter().copied());
        while let Some(term) = queue.pop_front() {
            let is_constant = terms.value(term).is_some() || ranges.is_fixed(term);
            if !seen.insert(term) {
                outline.reconverges |= !is_constant;
            } else if is_constant {
                continue;
            } else if terms.application(term).is_some() && (essential(term) || spare > 0) {
                spare -= usize::from(!essential(term));
                queue.extend(ranges.operands(terms, term));
            } else {
                outline.edge.push(term);
                queue.extend((spare > 0).then(|| follow(term)).flatten());
            }
        }
        outline.terms.extend(seen);
        outline.terms.sort_unstable();
        outline
    }
}

pub(super) struct Window {
    pub(super) terms: Terms,
    /// The copies of the machine's terms.
    images: TermMap<Term>,
    pub(super) solver: Solver,
    /// The ranks of its constants, and the ends of the ranges at its edge.
    landmarks: Vec<(Scale, Rank)>,
    /// How many times the usual effort a question gets.
    pub(super) patience: u64,
}

impl Window {
    /// The window of an outline, in which every term keeps its range.
    pub(super) fn new(source: &Terms, ranges: &Ranges, roots: &[Term], outline: &Outline) -> Self {
        let mut terms = source.sibling();
        let mut images: TermMap<Term> =
            outline.edge.iter().map(|&term| (term, terms.variable("", source.sort(term)))).collect();
        let mut solver = Solver::new(Options { without: vec![Technique::LocalSearch], ..Options::default() });
        let copies =
            Vec::from_iter(roots.iter().map(|&it| ranges.import(&mut terms, source, it, &mut images)));
        let constants = terms.cone(&copies).into_iter().filter_map(|term| terms.value(term));
        let mut landmarks = Vec::from_iter(constants.filter_map(|value| {
            Scale::of(value.sort(), Signedness::Unsigned).map(|scale| (scale, scale.rank(value)))
        }));
        let edge = outline.edge.iter().filter_map(|&term| ranges.get(term));
        landmarks.extend(edge.flat_map(|(scale, interval)| [(scale, interval.lo), (scale, interval.hi)]));
        for &term in &outline.terms {
            let (Some(&image), Some((scale, interval))) = (images.get(&term), ranges.get(term)) else {
                continue;
            };
            // Propagation finds the range of any other term again.
            let may_say_more =
                terms.is_variable(image) || matches!(terms.application(image), Some((Op::Ite, _)));
            for bound in Bound::around(image, scale, interval).filter(|_| may_say_more) {
                let formula = bound.formula(&mut terms);
                solver.assert(&mut terms, formula);
            }
        }
        Self { terms, images, solver, landmarks, patience: 1 }
    }

    /// Whether it has a copy of a term of the machine.
    pub(super) fn has(&self, term: Term) -> bool {
        self.images.contains_key(&term)
    }

    /// The copy of a formula over terms of the window.
    pub(super) fn copy(&mut self, source: &Terms, formula: Term) -> Term {
        self.terms.import(source, formula, &mut self.images)
    }

    /// Requires a formula of the machine.
    pub(super) fn require(&mut self, source: &Terms, formula: Term) {
        let copy = self.copy(source, formula);
        self.solver.assert(&mut self.terms, copy);
    }

    /// The values of some terms of the machine where its formulas hold, or none if they cannot. There is
    /// no answer if the question is left open.
    pub(super) fn example(
        &mut self,
        source: &Terms,
        formulas: &[Term],
        wanted: &[Term],
        budget: &mut Budget,
    ) -> Option<Option<Vec<Value>>> {
        let assumptions = Vec::from_iter(formulas.iter().map(|&formula| self.copy(source, formula)));
        match self.check(&assumptions, budget) {
            Answer::Unsat => Some(None),
            Answer::Sat(model) => {
                let values =
                    Vec::from_iter(wanted.iter().map(|it| model.value(&self.terms, self.images[it])));
                values.iter().all(Value::is_plain).then_some(Some(values))
            }
            Answer::Unknown(_) => None,
        }
    }

    /// Decides formulas of its own store, with the effort for one question.
    pub(super) fn check(&mut self, assumptions: &[Term], budget: &mut Budget) -> Answer {
        let ticks = self.patience * (TICKS_PER_QUESTION + TICKS_PER_TERM * self.images.len() as u64);
        budget.slice(ticks, |budget| self.solver.check(&mut self.terms, assumptions, budget))
    }

    /// Likely limits for an end, in order: the finite landmarks of its sort, and for floats zero and their negations.
    pub(super) fn thresholds(&self, end: End) -> Vec<Rank> {
        let of_sort = self.landmarks.iter().filter(|(scale, _)| scale.sort() == end.scale.sort());
        let mut ranks: Vec<Rank> = of_sort.map(|&(scale, rank)| end.scale.rank(&scale.value(rank))).collect();
        if let Scale::Float(format) = end.scale {
            ranks.retain(|&rank| rank.max(!rank) < format.infinity_rank());
            ranks = ranks.into_iter().chain([Rank::ZERO]).flat_map(|rank| [rank, !rank]).collect();
        }
        ranks.iter_mut().for_each(|rank| *rank = end.orient(*rank));
        ranks.sort_unstable();
        ranks.dedup();
        ranks
    }

    /// `None` if the end keeps the limit whenever the premises hold, and otherwise a rank beyond the limit
    /// that it may reach.
    pub(super) fn excess(
        &mut self,
        premises: &[Bound],
        end: End,
        limit: Rank,
        budget: &mut Budget,
    ) -> Option<Rank> {
        let claim = end.keeps(limit)?;
        let bounds = premises
            .iter()
            .copied()
            .chain([!claim])
            .filter_map(|bound| Some(Bound { term: *self.images.get(&bound.term)?, ..bound }));
        let assumptions: Vec<Term> = bounds.map(|bound| bound.formula(&mut self.terms)).collect();
        match self.check(&assumptions, budget) {
            Answer::Unsat => None,
            Answer::Sat(model) => {
                let value = model.value(&self.terms, self.images[&end.term]);
                Some(if value.is_plain() { end.orient(end.scale.rank(&value)) } else { limit.next() })
            }
            Answer::Unknown(_) => Some(limit.next()),
        }
    }
}
