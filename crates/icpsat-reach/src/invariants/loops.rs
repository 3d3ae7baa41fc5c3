//! Invariants of the latches in one component.

use icpsat_num::{Op, Scale, Sort};
use icpsat_solver::{Bound, Budget};
use icpsat_term::{Term, Terms};

use super::limits::{Limit, inductive_bounds};
use super::window::End;
use super::{Invariants, discrete};
use crate::machine::Latch;

/// The operators beyond a loop that its window has, from the second round on.
const SURROUNDINGS: usize = 16;
/// The operators beyond a counter's loop among whose latches one is looked for that limits it.
const NEIGHBOURHOOD: usize = 12;

impl Invariants {
    pub(super) fn bound_latches(&mut self, terms: &mut Terms, component: &[Term], budget: &mut Budget) {
        let latches = Vec::from_iter(component.iter().filter_map(|it| self.known.latches.get(it).copied()));
        // The mode of a state machine may have gaps in a range that is tight.
        let mut may_gain = |&Latch { current, .. }: &Latch| {
            self.is_loose(terms, current) || matches!(terms.sort(current), Sort::BitVec(_))
        };
        match latches[..] {
            [latch] if component.len() == 1 && latch.next != latch.current => self.delay(terms, latch),
            _ if latches.iter().any(&mut may_gain) => self.feedback_loop(terms, component, &latches, budget),
            _ => {}
        }
    }

    /// A latch that does not depend on itself has its first value, or one of its next value's.
    fn delay(&mut self, terms: &mut Terms, latch: Latch) {
        if let Some((scale, later)) = self.known.range(terms, latch.next) {
            let values = later.join(self.known.initial_range(terms, latch, scale));
            self.known.limit(terms, &Vec::from_iter(Bound::around(latch.current, scale, values)));
        }
    }

    fn feedback_loop(
        &mut self,
        terms: &mut Terms,
        component: &[Term],
        latches: &[Latch],
        budget: &mut Budget,
    ) {
        let roots = Vec::from_iter(latches.iter().flat_map(|latch| [latch.next, latch.current]));
        let is_essential = |term| component.binary_search(&term).is_ok() || is_flag(terms, term);
        let spare = if self.round == 0 { 0 } else { SURROUNDINGS * self.scale() };
        let outline = self.known.outline(terms, &roots, is_essential, spare);
        let mut window = self.known.window(terms, &roots, &outline, budget);
        let mut limits = Vec::new();
        for &latch in latches {
            if let Some((scale, known)) = self.known.range(terms, latch.current) {
                let initial = self.known.initial_range(terms, latch, scale);
                let limit = |end| Limit::new(&window, end, latch.next, initial, known);
                limits.extend(End::both(latch.current, scale).map(limit));
            }
        }
        let bounds = inductive_bounds(&mut window, limits, budget);
        self.known.limit(terms, &bounds);

        let is_arithmetic =
            |&term: &Term| matches!(terms.application(term), Some((Op::BvAdd | Op::BvSub | Op::BvMul, _)));
        let counts = component.iter().any(is_arithmetic);
        match latches {
            &[latch] if counts && self.is_loose(terms, latch.current) => {
                self.limit_by_neighbour(terms, component, latch, budget)
            }
            [latch] if terms.sort(latch.current) == Sort::Bool => {}
            _ if !counts && latches.iter().all(|latch| terms.sort(latch.current).format().is_none()) => {
                let states = discrete::few_states(terms, &mut window, latches, budget);
                states.into_iter().for_each(|formula| self.known.relate(terms, formula));
            }
            [_, _, ..] => self.limit_filter(terms, component, latches, &mut window, budget),
            _ => {}
        }
        self.statistics += window.solver.statistics();
    }

    /// A lower limit for a counter than it has, from a latch nearby that it never overtakes.
    fn limit_by_neighbour(
        &mut self,
        terms: &mut Terms,
        component: &[Term],
        counter: Latch,
        budget: &mut Budget,
    ) {
        let in_loop = |term| component.binary_search(&term).is_ok();
        let nearby = self.known.outline(terms, &[counter.next], in_loop, NEIGHBOURHOOD).edge;
        for other in Vec::from_iter(nearby.iter().filter_map(|term| self.known.latches.get(term).copied())) {
            let [own, limit] = [counter, other].map(|latch| self.known.range(terms, latch.current));
            let (
                Some((Scale::Integer(view, width), own)),
                Some((Scale::Integer(other_view, other_width), limit)),
            ) = (own, limit)
            else {
                continue;
            };
            if other_view != view || limit.hi >= own.hi {
                continue;
            }
            let sides = [counter, other]
                .map(|it| terms.rewrite(Op::Extend(view, width.max(other_width)), &[it.current]));
            let order = terms.apply(Op::BvLe(view), &sides);
            let roots = [counter.next, other.next, counter.current, other.current];
            let outline = self.known.outline(terms, &roots, in_loop, 2 * NEIGHBOURHOOD);
            let mut window = self.known.window(terms, &roots, &outline, budget);
            if !self.confirm(terms, &mut window, vec![order], budget).is_empty() {
                self.known.relate(terms, order);
            }
            self.statistics += window.solver.statistics();
        }
    }
}

/// Whether a term chooses between constants. A flag that is set by `ite(c, 4, 0)` has two values, not five.
fn is_flag(terms: &Terms, term: Term) -> bool {
    let is_constant = |branch| terms.value(branch).is_some();
    matches!(terms.application(term), Some((Op::Ite, &[_, a, b])) if is_constant(a) && is_constant(b))
}
