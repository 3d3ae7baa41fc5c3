//! The machine that is simulated, indexed by the positions of its variables: latches, and then inputs.

use hashbrown::HashMap;
use icpsat_term::{Term, TermMap, TermSet};

use super::sources::{Source, sources};
use super::wishes::{Case, Wish};
use crate::cone::Cone;
use crate::ranges::Ranges;

pub(super) struct Plant {
    pub(super) cone: Cone,
    pub(super) variables: Vec<Term>,
    pub(super) positions: TermMap<usize>,
    /// For each position, how its values are drawn, if they are.
    pub(super) sources: Vec<Option<Source>>,
    /// The input rules on each input.
    pub(super) rules: TermMap<Vec<Term>>,
    /// The cases of the wishes that pushes have taken apart.
    cases: HashMap<Wish, Option<Vec<Case>>>,
}

impl Plant {
    pub(super) fn new(mut cone: Cone) -> Self {
        let Cone { terms, machine, roots, .. } = &mut cone;
        let variables = machine.variables();
        let is_drawn = |&(position, _): &(usize, Term)| {
            machine.latches.get(position).is_none_or(|latch| latch.initial.is_none())
        };
        let drawn = Vec::from_iter(variables.iter().copied().enumerate().filter(is_drawn));
        let conditions = [&machine.init[..], &machine.input_rules].concat();
        let mut formulas = [&conditions[..], &machine.guards, roots].concat();
        formulas.extend(machine.latches.iter().map(|latch| latch.next));
        let mut by_position = Vec::from_iter(variables.iter().map(|_| None));
        for (position, source) in sources(terms, &drawn, &conditions, &formulas) {
            by_position[position] = Some(source);
        }
        let mut rules = TermMap::<Vec<Term>>::new();
        for &rule in &machine.input_rules {
            terms.variables(&[rule]).into_iter().for_each(|input| rules.entry(input).or_default().push(rule));
        }
        let positions = variables.iter().copied().zip(0..).collect();
        Self { cone, variables, positions, sources: by_position, rules, cases: HashMap::new() }
    }

    /// Takes the ranges of the whole machine.
    pub(super) fn set_ranges(&mut self, ranges: &Ranges) {
        self.cone.ranges = ranges.of_images(&self.cone.copies);
        self.cases.clear();
    }

    /// [`Wish::cases`], remembered.
    pub(super) fn cases(&mut self, wish: Wish) -> Option<&[Case]> {
        self.cases.entry(wish).or_insert_with(|| wish.cases(&mut self.cone)).as_deref()
    }

    pub(super) fn latch_count(&self) -> usize {
        self.cone.machine.latches.len()
    }

    /// The next value of a term that is a latch.
    pub(super) fn next(&self, term: Term) -> Option<Term> {
        Some(self.cone.machine.latches.get(*self.positions.get(&term)?)?.next)
    }

    /// The position of a term that is an input whose values are drawn.
    pub(super) fn drawn_input(&self, term: Term) -> Option<usize> {
        let position = *self.positions.get(&term)?;
        (position >= self.latch_count() && self.sources[position].is_some()).then_some(position)
    }

    /// The terms that the roots depend on over any number of steps, nearest first, and about `limit` at most.
    pub(super) fn influences(&self, roots: &[Term], limit: usize) -> Vec<Term> {
        let mut seen = TermSet::new();
        let mut found = Vec::from_iter(roots.iter().copied().filter(|&root| seen.insert(root)));
        let mut visited = 0;
        while let Some(&term) = found.get(visited).filter(|_| found.len() < limit) {
            visited += 1;
            let causes = self.cone.terms.operands(term).iter().copied().chain(self.next(term));
            found.extend(causes.filter(|&cause| seen.insert(cause)));
        }
        found
    }
}
