//! States that simulation has been in, and the values that terms have in them.
//!
//! They only say where to look: nothing is concluded from them.

use icpsat_num::{Interval, Rank, Scale};
use icpsat_solver::Budget;
use icpsat_term::lanes::{Evaluator, LANES, word};
use icpsat_term::{Functions, Term, TermMap, Terms};

use crate::ranges::{Range, Ranges};
use crate::snapshot::States;

/// The share of a float's range that samples may leave out, for the range to count as tight.
const SLACK: f64 = 0.03;
/// The cost of ranking the words of one row.
const TICKS_PER_ROW: u64 = 80;

/// The default has no states, and so leaves room in every range.
#[derive(Default)]
pub(crate) struct Samples {
    count: usize,
    /// The word of each narrow variable in each state.
    columns: TermMap<Vec<u64>>,
    hulls: TermMap<Range>,
}

impl Samples {
    /// The samples of a cone's machine, given the cone's copies of the states' variables.
    pub(crate) fn new(terms: &Terms, states: &States, copies: &TermMap<Term>) -> Self {
        let places =
            states.variables.iter().enumerate().filter_map(|(place, it)| Some((place, *copies.get(it)?)));
        let narrow = places.filter(|&(_, variable)| terms.sort(variable).is_narrow());
        let column = |place: usize| states.snapshots.iter().map(|snapshot| snapshot.words[place]).collect();
        let columns = narrow.map(|(place, variable)| (variable, column(place))).collect();
        Self { count: states.snapshots.len(), columns, hulls: TermMap::new() }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Evaluates some terms in all states.
    pub(super) fn measure(&mut self, terms: &Terms, wanted: &[Term], ranges: &Ranges, budget: &mut Budget) {
        let (fixed, open): (Vec<Term>, Vec<Term>) = wanted.iter().partition(|&&term| ranges.is_fixed(term));
        let mut variables = Vec::from_iter(self.columns.keys().copied().filter(|&it| !ranges.is_fixed(it)));
        variables.sort_unstable();
        let open = Vec::from_iter(open.into_iter().filter_map(|term| Some((term, ranges.get(term)?.0))));
        let outputs = Vec::from_iter(open.iter().map(|&(term, _)| term));
        let mut evaluator = Evaluator::new(terms, &[&variables[..], &fixed].concat(), &outputs);
        for (input, value) in (variables.len()..).zip(fixed.iter().filter_map(|&it| ranges.constant(it))) {
            evaluator.fill(input, &value);
        }
        let mut hulls = vec![Interval::EMPTY; open.len()];
        for first in (0..self.count).step_by(LANES) {
            for (input, variable) in variables.iter().enumerate() {
                let column = &self.columns[variable];
                *evaluator.input_mut(input) = std::array::from_fn(|lane| column[(first + lane) % self.count]);
            }
            evaluator.run(&Functions::default());
            for (output, (hull, &(_, scale))) in hulls.iter_mut().zip(&open).enumerate() {
                let ranks = evaluator.output(output).iter().map(|&word| word::to_rank(scale, word));
                *hull = ranks.map(Interval::point).fold(*hull, Interval::join);
            }
            budget.spend(evaluator.ticks() + TICKS_PER_ROW * open.len() as u64);
        }
        let hulls = open.into_iter().zip(hulls).filter(|(_, hull)| !hull.is_empty());
        self.hulls = hulls.map(|((term, scale), hull)| (term, (scale, hull))).collect();
    }

    /// Whether a term may have fewer values than its range.
    pub(super) fn leave_room(&self, term: Term, (scale, range): Range) -> bool {
        let Some(&(_, hull)) = self.hulls.get(&term).filter(|hull| hull.0 == scale) else {
            return !range.is_point();
        };
        let hull = Interval::new(range.clamp(hull.lo), range.clamp(hull.hi));
        match scale {
            _ if hull == range => false,
            Scale::Float(format) => {
                let [hull, range] = [hull, range].map(|it| format.to_f64(it.hi) - format.to_f64(it.lo));
                !range.is_finite() || hull < (1.0 - SLACK) * range
            }
            _ => true,
        }
    }

    /// The rank of a variable in each state.
    pub(super) fn ranks(&self, variable: Term, scale: Scale) -> Option<Vec<Rank>> {
        Some(self.columns.get(&variable)?.iter().map(|&word| word::to_rank(scale, word)).collect())
    }
}
