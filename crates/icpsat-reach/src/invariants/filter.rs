//! Bounds for a loop of floats that is a linear filter, but for resets, holds and saturations.
//!
//! The loop is read as a filter over the reals, whose [polytope](super::polytope) is a guess. The solver then
//! confirms it on the loop as it is, with its rounding and its choices.

use icpsat_num::{Format, Interval, Op, RoundingMode, Scale};
use icpsat_solver::{Bound, Budget};
use icpsat_term::{Term, TermMap, Terms};

use super::Invariants;
use super::polytope::{Filter, Form, Span, combine, unit};
use super::window::Window;
use crate::machine::Latch;
use crate::ranges::Range;

/// The most latches of a filter.
const MAX_ORDER: usize = 4;
/// The share of each bound that is slack. Less needs more of the solver, so it is tried once this has worked.
const SLACK: f64 = 0.25;
/// How many times as much effort the solver gets for a question as in other windows.
const PATIENCE: u64 = 40;

const DOUBLE: Format = Format::DOUBLE;
const NEAREST: RoundingMode = RoundingMode::NearestEven;

impl Invariants {
    /// Bounds the latches of a loop, if it is a filter.
    pub(super) fn limit_filter(
        &mut self,
        terms: &mut Terms,
        component: &[Term],
        latches: &[Latch],
        window: &mut Window,
        budget: &mut Budget,
    ) {
        let Some(guesses) = self.polytope(terms, component, latches) else { return };
        window.patience = PATIENCE * self.scale() as u64;
        let confirmed = self.confirm(terms, window, guesses, budget);
        confirmed.into_iter().for_each(|fact| self.known.relate(terms, fact));
    }

    /// The facets of a loop's polytope, if that would tighten the range of some latch.
    fn polytope(&mut self, terms: &mut Terms, component: &[Term], latches: &[Latch]) -> Option<Vec<Term>> {
        (latches.len() <= MAX_ORDER).then_some(())?;
        let known: Vec<Span> =
            latches.iter().map(|it| span(self.known.range(terms, it.current)?)).collect::<Option<_>>()?;
        let slack = if known[0].hi.is_finite() { SLACK / (2 * self.scale()) as f64 } else { SLACK };
        let (mut guesses, mut is_tighter) = (Vec::new(), false);
        for (form, Span { lo, hi }) in self.linearize(terms, component, latches)?.facets(slack)? {
            let latch = (0..latches.len()).find(|&index| form == unit(index, latches.len()));
            is_tighter |= latch.is_some_and(|index| !(lo <= known[index].lo && known[index].hi <= hi));
            let term = latch.map_or_else(|| sum(terms, latches, &form), |index| latches[index].current);
            let format = terms.format(term);
            let values = Interval::new(format.nearest_rank(lo), format.nearest_rank(hi));
            guesses.extend(Bound::around(term, Scale::Float(format), values).map(|it| it.formula(terms)));
        }
        is_tighter.then_some(guesses)
    }

    /// The loop as a linear filter.
    fn linearize(&mut self, terms: &mut Terms, component: &[Term], latches: &[Latch]) -> Option<Filter> {
        let in_loop = |term: &Term| component.binary_search(term).is_ok();
        let mut entering = Vec::from_iter(
            component.iter().flat_map(|&it| terms.operands(it)).copied().filter(|it| !in_loop(it)),
        );
        entering.retain(|&term| terms.sort(term).format().is_some());
        entering.sort_unstable();
        entering.dedup();
        let inputs: Vec<Span> =
            entering.iter().map(|&it| span(self.known.range(terms, it)?)).collect::<Option<_>>()?;
        let start = |&latch: &Latch| {
            let scale = Scale::Float(terms.format(latch.current));
            span((scale, self.known.initial_range(terms, latch, scale)))
        };
        let starts = latches.iter().map(start).collect::<Option<_>>()?;

        let leaves = latches.iter().map(|latch| latch.current).chain(entering.iter().copied());
        let forms = leaves.enumerate().map(|(index, term)| (term, unit(index, latches.len() + inputs.len())));
        let points = entering.iter().zip(&inputs).filter(|(_, span)| span.lo == span.hi);
        let mut reader = Reader {
            latches,
            forms: forms.collect(),
            constants: points.map(|(&it, span)| (it, span.lo)).collect(),
        };
        for &term in component {
            reader.form(terms, term).and_then(|form| reader.forms.insert(term, form));
        }
        let rows =
            latches.iter().map(|latch| reader.forms.get(&latch.next).cloned()).collect::<Option<_>>()?;
        Some(Filter { rows, inputs, starts })
    }
}

/// The terms of a loop that have been read as forms over its latches and the terms that enter it.
struct Reader<'a> {
    latches: &'a [Latch],
    forms: TermMap<Form>,
    constants: TermMap<f64>,
}

impl Reader<'_> {
    /// The form of an operator. A choice takes the branch that reads the most latches, other than a mere hold.
    fn form(&self, terms: &Terms, term: Term) -> Option<Form> {
        let (op, operands) = terms.application(term)?;
        let form = |position: usize| self.forms.get(&operands[position]);
        let constant = |position: usize| self.constants.get(&operands[position]).copied();
        let scaled = |position, factor: f64| Some(combine(&[(factor, form(position)?)]));
        let product = || constant(1).and_then(|it| scaled(0, it)).or_else(|| scaled(1, constant(0)?));
        match op {
            Op::FpAdd(_) => Some(combine(&[(1.0, form(0)?), (1.0, form(1)?)])),
            Op::FpSub(_) => Some(combine(&[(1.0, form(0)?), (-1.0, form(1)?)])),
            Op::FpNeg => scaled(0, -1.0),
            Op::FpToFp(..) => scaled(0, 1.0),
            Op::FpMul(_) => product(),
            Op::FpFma(_) => Some(combine(&[(1.0, &product()?), (1.0, form(2)?)])),
            Op::FpDiv(_) => scaled(0, 1.0 / constant(1)?),
            Op::Ite | Op::FpMin | Op::FpMax => {
                let is_hold =
                    |branch: Term| self.latches.iter().any(|it| (it.current, it.next) == (branch, term));
                let branches =
                    operands.iter().filter(|&&it| !is_hold(it)).filter_map(|it| self.forms.get(it));
                branches
                    .max_by_key(|form| form[..self.latches.len()].iter().filter(|&&it| it != 0.0).count())
                    .cloned()
            }
            _ => None,
        }
    }
}

/// The values of a range of floats.
fn span((scale, interval): Range) -> Option<Span> {
    let Scale::Float(format) = scale else { return None };
    Some(Span { lo: format.to_f64(interval.lo), hi: format.to_f64(interval.hi) })
}

/// A linear form of the latches, in `Float64`.
fn sum(terms: &mut Terms, latches: &[Latch], form: &[f64]) -> Term {
    let products = Vec::from_iter(latches.iter().zip(form).map(|(latch, &factor)| {
        let wide = terms.rewrite(Op::FpToFp(DOUBLE, NEAREST), &[latch.current]);
        let factor = terms.constant(Scale::Float(DOUBLE).value(DOUBLE.nearest_rank(factor)));
        terms.rewrite(Op::FpMul(NEAREST), &[factor, wide])
    }));
    products
        .into_iter()
        .reduce(|a, b| terms.rewrite(Op::FpAdd(NEAREST), &[a, b]))
        .expect("a loop has a latch")
}
