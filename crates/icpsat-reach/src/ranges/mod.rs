//! Invariants: a range for every latch, and for some a list of states or an order, confirmed by the solver.
//!
//! Terms are visited in the order of their dependencies, with one solver as the store of what is known.
//! Plain propagation bounds most of them. An `ite` whose condition restricts its branches, such as a
//! saturation, is tightened in a window, and the latches of a feedback loop get limits that a window
//! confirms to be inductive. Windows are small, so the cost grows with the size of the machine alone.

mod components;
mod discrete;
mod limits;
mod window;

use hashbrown::HashSet;
use icpsat_num::{Interval, Op, Rank, Scale, Signedness, Sort};
use icpsat_solver::contract::Relation;
use icpsat_solver::{Bound, Budget, Options, Solver, Statistics};
use icpsat_term::{Term, TermMap, TermSet, Terms};

use self::limits::{Limit, inductive_bounds, tighten};
use self::window::{End, Outline, Window};
use crate::cone::TICKS_PER_TERM;
use crate::machine::{Latch, Machine};

/// The operators in the window of an `ite`: enough for a lookup table.
const CHOICE_WINDOW: usize = 48;
/// The operators in the window of a condition.
const CONDITION_WINDOW: usize = 24;
/// The operators beyond a loop among whose latches one is looked for that limits it.
const NEIGHBOURHOOD: usize = 12;
/// The effort for one component, which cannot be paused.
const TICKS_PER_COMPONENT: u64 = 100_000_000;

/// A formula that is inductive together with the facts of the latches that `latch` depends on.
#[derive(Clone, Copy)]
pub(crate) struct Fact {
    pub(crate) latch: Term,
    pub(crate) formula: Term,
}

/// The analysis of one machine, which can be paused between components.
#[derive(Default)]
pub(crate) struct RangeAnalysis {
    state: Option<State>,
    pub(crate) statistics: Statistics,
}

struct State {
    /// Has the input rules, and every bound found.
    known: Solver,
    /// Has the initial condition.
    initial: Solver,
    latches: TermMap<Latch>,
    /// The sorts that some operator reads as signed.
    signed: HashSet<Sort>,
    /// The terms that something other than a branch of an `ite` or a connective uses.
    exposed: TermSet,
    remaining: std::vec::IntoIter<Vec<Term>>,
    found: Vec<Fact>,
    /// The facts of each latch that its range does not show.
    relations: TermMap<Vec<Term>>,
}

impl RangeAnalysis {
    /// The facts that were found, or `None` if it has to be called again with a new budget.
    pub(crate) fn advance(
        &mut self,
        terms: &mut Terms,
        machine: &Machine,
        budget: &mut Budget,
    ) -> Option<Vec<Fact>> {
        let state = self.state.get_or_insert_with(|| State::new(terms, machine));
        while !budget.is_exhausted() {
            let Some(component) = state.remaining.next() else {
                return Some(std::mem::take(&mut state.found));
            };
            budget.spend(4 * TICKS_PER_TERM * component.len() as u64);
            budget.overdraw(TICKS_PER_COMPONENT, |budget| {
                state.visit(terms, &component, budget, &mut self.statistics)
            });
        }
        None
    }

    /// Whether the facts that were found plainly exclude a formula over latches.
    pub(crate) fn excludes(&mut self, terms: &mut Terms, formula: Term) -> bool {
        self.state
            .as_mut()
            .and_then(|state| state.range(terms, formula))
            .is_some_and(|(_, truths)| truths.hi == Rank::ZERO)
    }
}

impl State {
    fn new(terms: &mut Terms, machine: &Machine) -> Self {
        let nexts: TermMap<Term> = machine.latches.iter().map(|latch| (latch.current, latch.next)).collect();
        let roots: Vec<Term> = machine.latches.iter().map(|latch| latch.current).collect();
        let components = components::components(terms, &roots, &nexts);

        let mut signed = HashSet::new();
        let mut exposed: TermSet = nexts.values().copied().collect();
        for (op, operands) in components.iter().flatten().filter_map(|&term| terms.application(term)) {
            if Relation::demanded_view(op, 1) == Some(Signedness::Signed) {
                signed.insert(terms.sort(operands[0]));
            }
            exposed.extend(match op {
                Op::Ite => &operands[..1],
                Op::Not | Op::And => &[],
                _ => operands,
            });
        }
        let mut solver_with = |formulas: &[Term]| {
            let mut solver = Solver::new(Options::default());
            formulas.iter().for_each(|&formula| solver.assert(terms, formula));
            solver
        };
        Self {
            known: solver_with(&[&machine.input_rules[..], &machine.facts].concat()),
            initial: solver_with(&machine.init),
            latches: machine.latches.iter().map(|&latch| (latch.current, latch)).collect(),
            signed,
            exposed,
            remaining: components.into_iter(),
            found: Vec::new(),
            relations: TermMap::new(),
        }
    }

    fn view(&self, terms: &Terms, term: Term) -> Signedness {
        if self.signed.contains(&terms.sort(term)) { Signedness::Signed } else { Signedness::Unsigned }
    }

    fn range(&mut self, terms: &mut Terms, term: Term) -> Option<(Scale, Interval)> {
        self.known.range(terms, term, self.view(terms, term))
    }

    fn window(&mut self, terms: &mut Terms, roots: &[Term], outline: &Outline) -> Window {
        let edge: Vec<_> = outline.edge.iter().map(|&term| (term, self.range(terms, term))).collect();
        let mut window = Window::new(terms, roots, &edge);
        let relations = outline.edge.iter().filter_map(|term| self.relations.get(term)).flatten();
        relations.for_each(|&formula| window.require(terms, formula));
        window
    }

    /// The first values of a latch, on a given scale.
    fn initial_range(&mut self, terms: &mut Terms, latch: Latch, scale: Scale) -> Interval {
        let view = if let Scale::Integer(view, _) = scale { view } else { Signedness::Unsigned };
        let range = self.initial.range(terms, latch.initial.unwrap_or(latch.current), view);
        range.filter(|range| range.0 == scale).map_or(scale.range(), |range| range.1)
    }

    fn visit(
        &mut self,
        terms: &mut Terms,
        component: &[Term],
        budget: &mut Budget,
        statistics: &mut Statistics,
    ) {
        let latches: Vec<Latch> =
            component.iter().filter_map(|term| self.latches.get(term).copied()).collect();
        let bounds = match latches[..] {
            [] => Vec::new(),
            [latch] if component.len() == 1 && latch.next != latch.current => self.delay(terms, latch),
            _ => self.feedback_loop(terms, component, &latches, budget, statistics),
        };
        self.learn(terms, &bounds);
        self.found.extend(
            bounds.into_iter().map(|bound| Fact { latch: bound.term, formula: bound.formula(terms) }),
        );
        component.iter().for_each(|&term| self.refine(terms, term, budget, statistics));
    }

    /// Tightens the range of a choice, or settles a condition, where a window may know more than propagation.
    fn refine(&mut self, terms: &mut Terms, term: Term, budget: &mut Budget, statistics: &mut Statistics) {
        let Some((scale, interval)) = self.range(terms, term).filter(|(_, interval)| !interval.is_point())
        else {
            return;
        };
        let spare = match terms.application(term) {
            _ if !self.exposed.contains(&term) => return,
            Some((Op::Ite, _)) => CHOICE_WINDOW,
            Some((Op::And | Op::Eq, _)) => CONDITION_WINDOW,
            _ => return,
        };
        let outline = Outline::new(terms, &[term], |_| false, spare);
        if outline.reconverges || outline.edge.iter().any(|term| self.relations.contains_key(term)) {
            let mut window = self.window(terms, &[term], &outline);
            let bounds = tighten(&mut window, term, scale, interval, budget);
            *statistics += window.solver.statistics();
            self.learn(terms, &bounds);
        }
    }

    fn relate(&mut self, latches: &[Latch], formula: Term) {
        latches.iter().for_each(|latch| self.relations.entry(latch.current).or_default().push(formula));
        self.found.push(Fact { latch: latches[0].current, formula });
    }

    fn learn(&mut self, terms: &mut Terms, bounds: &[Bound]) {
        for bound in bounds {
            let formula = bound.formula(terms);
            self.known.assert(terms, formula);
        }
    }

    /// A latch that does not depend on itself has its first value, or one of its next value's.
    fn delay(&mut self, terms: &mut Terms, latch: Latch) -> Vec<Bound> {
        let Some((scale, later)) = self.range(terms, latch.next) else { return Vec::new() };
        Bound::around(latch.current, scale, later.join(self.initial_range(terms, latch, scale))).collect()
    }

    fn feedback_loop(
        &mut self,
        terms: &mut Terms,
        component: &[Term],
        latches: &[Latch],
        budget: &mut Budget,
        statistics: &mut Statistics,
    ) -> Vec<Bound> {
        let nexts: Vec<Term> = latches.iter().map(|latch| latch.next).collect();
        // A flag that is set by `ite(c, 4, 0)` has two values, not five.
        let is_flag = |term| matches!(terms.application(term), Some((Op::Ite, [_, branches @ ..])) if branches.iter().all(|&branch| terms.value(branch).is_some()));
        let outline =
            Outline::new(terms, &nexts, |term| component.binary_search(&term).is_ok() || is_flag(term), 0);
        let mut window = self.window(terms, &nexts, &outline);
        let mut limits = Vec::new();
        for &latch in latches {
            if let Some(scale) = Scale::of(terms.sort(latch.current), self.view(terms, latch.current)) {
                let initial = self.initial_range(terms, latch, scale);
                limits.extend(
                    End::both(latch.current, scale).map(|end| Limit::new(&window, end, latch.next, initial)),
                );
            }
        }
        let mut bounds = inductive_bounds(&mut window, limits, budget);

        let counts = component
            .iter()
            .any(|&term| matches!(terms.application(term), Some((Op::BvAdd | Op::BvSub | Op::BvMul, _))));
        let sorts = Vec::from_iter(latches.iter().map(|latch| terms.sort(latch.current)));
        if let (true, &[latch]) = (counts, latches) {
            bounds.extend(self.limit_by_neighbour(terms, component, latch, &bounds, budget));
        } else if !counts && sorts != [Sort::Bool] && sorts.iter().all(|sort| sort.format().is_none()) {
            discrete::few_states(terms, &mut window, latches, budget)
                .into_iter()
                .for_each(|formula| self.relate(latches, formula));
        }
        *statistics += window.solver.statistics();
        bounds
    }

    /// An upper bound for a counter that has none, from a latch nearby that it never overtakes.
    fn limit_by_neighbour(
        &mut self,
        terms: &mut Terms,
        component: &[Term],
        counter: Latch,
        bounds: &[Bound],
        budget: &mut Budget,
    ) -> Option<Bound> {
        let (sort, in_loop) = (terms.sort(counter.current), |term| component.binary_search(&term).is_ok());
        (matches!(sort, Sort::BitVec(_)) && !bounds.iter().any(|bound| bound.at_most)).then_some(())?;
        let nearby = Outline::new(terms, &[counter.next], in_loop, NEIGHBOURHOOD)
            .edge
            .into_iter()
            .filter(|&term| !in_loop(term) && terms.sort(term) == sort);
        Vec::from_iter(nearby.filter_map(|term| self.latches.get(&term).copied())).into_iter().find_map(
            |other| {
                let (scale @ Scale::Integer(view, _), range) = self.range(terms, other.current)? else {
                    return None;
                };
                let bound = End { term: counter.current, scale, is_lower: false }.keeps(range.hi)?;
                let roots = [counter.next, other.next, other.current];
                let outline = Outline::new(terms, &roots, in_loop, 2 * NEIGHBOURHOOD);
                let mut window = self.window(terms, &roots, &outline);
                let formula = discrete::order(terms, &mut window, Op::BvLe(view), [counter, other], budget)?;
                self.relate(&[counter], formula);
                Some(bound)
            },
        )
    }
}
