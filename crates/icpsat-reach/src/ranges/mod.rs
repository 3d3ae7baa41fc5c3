//! Interval invariants: a range for every latch, confirmed by the solver.
//!
//! Terms are visited in the order of their dependencies, with one solver as the store of what is known.
//! Plain propagation bounds most of them. An `ite` whose condition restricts its branches, such as a
//! saturation, is tightened in a window, and the latches of a feedback loop get limits that a window
//! confirms to be inductive. Windows are small, so the cost grows with the size of the machine alone.

mod components;
mod limits;
mod window;

use hashbrown::HashSet;
use icpsat_num::{Interval, Op, Scale, Signedness, Sort};
use icpsat_solver::contract::Relation;
use icpsat_solver::{Bound, Budget, Options, Solver, Statistics};
use icpsat_term::{Term, TermMap, TermSet, Terms};

use self::limits::{Limit, inductive_bounds, tighten};
use self::window::{End, Outline, Window};
use crate::cone::TICKS_PER_TERM;
use crate::machine::{Latch, Machine};

/// The operators in the window of an `ite`: enough for a lookup table.
const CHOICE_WINDOW: usize = 48;
/// The effort for one component, which cannot be paused.
const TICKS_PER_COMPONENT: u64 = 100_000_000;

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
    /// The terms that something other than a branch of an `ite` uses.
    exposed: TermSet,
    remaining: std::vec::IntoIter<Vec<Term>>,
    found: Vec<Bound>,
}

impl RangeAnalysis {
    /// Bounds on latches that are inductive, or `None` if it has to be called again with a new budget.
    /// Each is inductive together with those in its own cone.
    pub(crate) fn advance(
        &mut self,
        terms: &mut Terms,
        machine: &Machine,
        budget: &mut Budget,
    ) -> Option<Vec<Bound>> {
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
            exposed.extend(if op == Op::Ite { &[] } else { operands });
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
        Window::new(terms, roots, &edge)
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
        self.found.extend(bounds);

        for &term in component {
            let Some((scale, interval)) = self.range(terms, term) else { continue };
            let is_choice = matches!(terms.application(term), Some((Op::Ite, _))) && scale != Scale::Bool;
            if is_choice && !interval.is_point() && self.exposed.contains(&term) {
                let outline = Outline::new(terms, &[term], |_| false, CHOICE_WINDOW);
                if outline.reconverges {
                    let mut window = self.window(terms, &[term], &outline);
                    let bounds = tighten(&mut window, term, scale, interval, budget);
                    *statistics += window.solver.statistics();
                    self.learn(terms, &bounds);
                }
            }
        }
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
        let in_loop = |term| component.binary_search(&term).is_ok();
        let outline = Outline::new(terms, &nexts, in_loop, 0);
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
        let bounds = inductive_bounds(&mut window, limits, budget);
        *statistics += window.solver.statistics();
        bounds
    }
}
