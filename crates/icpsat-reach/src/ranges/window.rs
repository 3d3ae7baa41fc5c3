//! Small pieces of a machine, cut out for quick questions about bounds.
//!
//! At the edge of a window a term becomes a free variable within its known range. That only adds
//! behaviour, so whatever bound holds in the window holds in the machine.

use std::collections::VecDeque;

use icpsat_num::{Interval, Rank, Scale, Signedness, Value};
use icpsat_solver::{Answer, Bound, Budget, Options, Solver, Technique};
use icpsat_term::{Model, Term, TermMap, TermSet, Terms};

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

pub(super) struct Window {
    terms: Terms,
    /// The copies of the machine's terms.
    images: TermMap<Term>,
    pub(super) solver: Solver,
    /// The ranks of its constants, and the ends of the ranges at its edge.
    landmarks: Vec<(Scale, Rank)>,
}

/// The terms under some roots, nearest first, until `spare` that are not `essential` have been opened.
pub(super) struct Outline {
    pub(super) edge: Vec<Term>,
    /// Whether two paths meet in it; if not, plain propagation knows as much as a window would.
    pub(super) reconverges: bool,
}

impl Outline {
    pub(super) fn new(
        terms: &Terms,
        roots: &[Term],
        essential: impl Fn(Term) -> bool,
        mut spare: usize,
    ) -> Self {
        let mut outline = Self { edge: Vec::new(), reconverges: false };
        let mut seen = TermSet::new();
        let mut queue = VecDeque::from_iter(roots.iter().copied());
        while let Some(term) = queue.pop_front() {
            if terms.value(term).is_some() {
                continue;
            } else if !seen.insert(term) {
                outline.reconverges = true;
            } else if terms.application(term).is_some() && (essential(term) || spare > 0) {
                spare -= usize::from(!essential(term));
                queue.extend(terms.operands(term));
            } else {
                outline.edge.push(term);
            }
        }
        outline
    }
}

impl Window {
    /// The window under some roots, given the terms at its edge and what is known of each.
    pub(super) fn new(source: &Terms, roots: &[Term], edge: &[(Term, Option<(Scale, Interval)>)]) -> Self {
        let mut terms = source.sibling();
        let mut images: TermMap<Term> =
            edge.iter().map(|&(term, _)| (term, terms.variable("", source.sort(term)))).collect();
        let mut solver = Solver::new(Options {
            without: vec![Technique::LocalSearch, Technique::Bits],
            ..Options::default()
        });
        let mut landmarks = Vec::new();
        for (image, (scale, interval)) in
            edge.iter().filter_map(|&(term, range)| Some((images[&term], range?)))
        {
            landmarks.extend([(scale, interval.lo), (scale, interval.hi)]);
            for bound in Bound::around(image, scale, interval) {
                let formula = bound.formula(&mut terms);
                solver.assert(&mut terms, formula);
            }
        }
        let copies: Vec<Term> = roots.iter().map(|&root| terms.import(source, root, &mut images)).collect();
        for value in terms.cone(&copies).into_iter().filter_map(|term| terms.value(term)) {
            landmarks.extend(
                Scale::of(value.sort(), Signedness::Unsigned).map(|scale| (scale, scale.rank(value))),
            );
        }
        Self { terms, images, solver, landmarks }
    }

    /// Requires a formula of the machine.
    pub(super) fn require(&mut self, source: &Terms, formula: Term) {
        let copy = self.terms.import(source, formula, &mut self.images);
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
        let assumptions = Vec::from_iter(
            formulas.iter().map(|&formula| self.terms.import(source, formula, &mut self.images)),
        );
        Some(
            self.check(&assumptions, budget)?
                .map(|model| wanted.iter().map(|term| model.value(&self.terms, self.images[term])).collect()),
        )
    }

    fn check(&mut self, assumptions: &[Term], budget: &mut Budget) -> Option<Option<Model>> {
        let ticks = TICKS_PER_QUESTION + TICKS_PER_TERM * self.images.len() as u64;
        match budget.slice(ticks, |budget| self.solver.check(&mut self.terms, assumptions, budget)) {
            Answer::Unsat => Some(None),
            Answer::Sat(model) => Some(Some(model)),
            Answer::Unknown(_) => None,
        }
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
        let Some(answer) = self.check(&assumptions, budget) else { return Some(limit.next()) };
        Some(end.orient(end.scale.rank(&answer?.value(&self.terms, self.images[&end.term]))))
    }
}
