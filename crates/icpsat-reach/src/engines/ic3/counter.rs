//! Finding a latch that works as a program counter, whose values are the locations.
//!
//! Such a latch starts with a constant, and its next value is a choice among constants and itself. Fixing it
//! leaves a smaller step for each location (Lange, Neuhäußer and Noll, FMCAD 2015). A machine without one, or
//! one whose steps hardly shrink, has a single location.

use std::collections::BTreeSet;

use icpsat_num::Op;
use icpsat_term::{Term, TermMap, Terms};

use crate::cone::Cone;
use crate::machine::{Latch, Machine};

const MAX_LOCATIONS: usize = 64;
/// The latches that are tried, from the most used one.
const MAX_CANDIDATES: usize = 3;

/// A program counter and its values, the initial one first.
pub(super) struct Counter {
    pub(super) latch: Latch,
    pub(super) codes: Vec<Term>,
}

impl Counter {
    /// The counter that leaves the smallest steps. Unless `is_eager`, a step must on average lose a third.
    pub(super) fn find(cone: &mut Cone, is_eager: bool) -> Option<Self> {
        let Cone { terms, machine, .. } = cone;
        let roots = step_roots(machine);
        let whole = terms.cone(&roots);
        let mut uses: TermMap<usize> = TermMap::new();
        whole
            .iter()
            .flat_map(|&term| terms.operands(term))
            .for_each(|&operand| *uses.entry(operand).or_default() += 1);
        let mut candidates =
            Vec::from_iter(machine.latches.iter().filter_map(|&latch| Self::of(terms, latch)));
        // A program counter is compared once for each location, and each comparison guards much.
        let influence = |it: &Self| {
            let tests = whole.iter().filter(|&&term| terms.operands(term).contains(&it.latch.current));
            tests.map(|test| uses.get(test).unwrap_or(&0)).sum::<usize>()
        };
        candidates.sort_by_cached_key(|it| std::cmp::Reverse(influence(it)));
        let mut with_size = |counter: Self| {
            let mut size = |code| {
                let mut images = counter.fixed_at(code);
                let roots = Vec::from_iter(roots.iter().map(|&root| terms.simplify(root, &mut images)));
                terms.cone(&roots).len()
            };
            (counter.codes.iter().map(|&code| size(code)).sum::<usize>() / counter.codes.len(), counter)
        };
        let (size, best) =
            candidates.into_iter().take(MAX_CANDIDATES).map(&mut with_size).min_by_key(|it| it.0)?;
        (is_eager || 3 * size <= 2 * whole.len()).then_some(best)
    }

    fn of(terms: &Terms, latch: Latch) -> Option<Self> {
        let initial =
            latch.initial.filter(|&it| terms.value(it).is_some_and(|value| value.as_bitvec().is_some()))?;
        let mut codes = choices(terms, latch.next);
        codes.retain(|&code| code != latch.current && code != initial);
        let is_counter =
            (1..MAX_LOCATIONS).contains(&codes.len()) && codes.iter().all(|&it| terms.value(it).is_some());
        is_counter.then(|| Self { latch, codes: [initial].into_iter().chain(codes).collect() })
    }

    /// The substitution for one location.
    pub(super) fn fixed_at(&self, code: Term) -> TermMap<Term> {
        TermMap::from_iter([(self.latch.current, code)])
    }
}

fn step_roots(machine: &Machine) -> Vec<Term> {
    machine.latches.iter().map(|latch| latch.next).chain(machine.guards.iter().copied()).collect()
}

/// The leaves of a tree of `ite`s.
pub(super) fn choices(terms: &Terms, root: Term) -> BTreeSet<Term> {
    let (mut waiting, mut leaves) = (BTreeSet::from([root]), BTreeSet::new());
    while let Some(term) = waiting.pop_last() {
        match terms.application(term) {
            Some((Op::Ite, &[_, then, otherwise])) => waiting.extend([then, otherwise]),
            _ => _ = leaves.insert(term),
        }
    }
    leaves
}
