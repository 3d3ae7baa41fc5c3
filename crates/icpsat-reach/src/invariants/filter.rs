//! Polytopes for linear filters that no box holds.
//!
//! The state of a stable filter of second order turns as it shrinks, so a step takes it out of any box. But
//! what a latch will be after `i` steps without input is a linear form of the state, and a step turns each such
//! form into the next. So bounds on these forms are inductive, if the last is small enough for the box to
//! bound it. They are computed over the reals, with slack for rounding; the solver then confirms them on the
//! real loop, with its resets and saturations.

use icpsat_num::{Format, Op, RoundingMode, Scale};
use icpsat_solver::{Bound, Budget};
use icpsat_term::{Term, TermMap, Terms};

use super::Invariants;
use super::window::Window;
use crate::machine::Latch;

/// The most latches of a filter, and the most steps that it may take to shrink.
const MAX_ORDER: usize = 4;
const MAX_STEPS: usize = 120;
/// The share of each bound that is slack. Less needs more of the solver, so it is tried once this has worked.
const SLACK: f64 = 0.25;
/// How much a chain of forms may lose against the best by being shorter.
const THRIFT: f64 = 1.05;
/// How many times as much effort the solver gets for a question as in other windows.
const PATIENCE: u64 = 40;

const DOUBLE: Format = Format::DOUBLE;
const NEAREST: RoundingMode = RoundingMode::NearestEven;

/// Coefficients of the latches.
type Form = Vec<f64>;

/// A term of the loop over the reals: coefficients of the latches and then of the terms that enter the loop.
type Linear = Vec<f64>;

/// `state' = matrix * state + gains * inputs`, with each input within `middle` give or take `radius`.
struct Filter {
    rows: Vec<Linear>,
    inputs: Vec<[f64; 2]>,
}

impl Invariants {
    /// Bounds the latches of a linear loop that have none.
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

    fn polytope(&mut self, terms: &mut Terms, component: &[Term], latches: &[Latch]) -> Option<Vec<Term>> {
        (latches.len() <= MAX_ORDER).then_some(())?;
        let formats: Vec<Format> = latches
            .iter()
            .map(|it| terms.sort(it.current).format().filter(|&it| DOUBLE.includes(it)))
            .collect::<Option<_>>()?;
        let filter = self.linearize(terms, component, latches)?;
        let starts = latches.iter().zip(&formats).map(|(&latch, &format)| {
            let first = self.known.initial_range(terms, latch, Scale::Float(format));
            [first.lo, first.hi].map(|rank| format.to_f64(rank))
        });
        let starts = Vec::from_iter(starts);
        let is_bounded = self.known.range(terms, latches[0].current)?.1.hi < formats[0].infinity_rank();
        let facets =
            filter.facets(&starts, if is_bounded { SLACK / (2 * self.scale()) as f64 } else { SLACK })?;
        let mut guesses = Vec::new();
        let mut is_news = false;
        for (form, [lo, hi]) in facets {
            let unit = latches
                .iter()
                .zip(&formats)
                .zip(&form)
                .find(|(_, it)| **it == 1.0 && form.iter().map(|it| it.abs()).sum::<f64>() == 1.0);
            let (term, format) = unit.map_or_else(
                || (sum(terms, latches, &form), DOUBLE),
                |((latch, &format), _)| (latch.current, format),
            );
            let values = icpsat_num::Interval::new(format.nearest_rank(lo), format.nearest_rank(hi));
            if unit.is_some() {
                let (_, known) = self.known.range(terms, term)?;
                is_news |= values.lo > known.lo || values.hi < known.hi;
            }
            guesses.extend(Bound::around(term, Scale::Float(format), values).map(|it| it.formula(terms)));
        }
        is_news.then_some(guesses)
    }

    /// The loop as a linear filter. At a choice it takes the branch that reads the most latches.
    fn linearize(&mut self, terms: &mut Terms, component: &[Term], latches: &[Latch]) -> Option<Filter> {
        let order = latches.len();
        let in_loop = |term: &Term| component.binary_search(term).is_ok();
        let mut entering = Vec::from_iter(
            component.iter().flat_map(|&it| terms.operands(it)).copied().filter(|it| !in_loop(it)),
        );
        entering.retain(|&term| terms.sort(term).format().is_some());
        entering.sort_unstable();
        entering.dedup();
        let inputs: Vec<[f64; 2]> = entering
            .iter()
            .map(|&term| {
                let (Scale::Float(format), range) = self.known.range(terms, term)? else { return None };
                let [lo, hi] = [range.lo, range.hi].map(|rank| format.to_f64(rank));
                Some([lo.midpoint(hi), (hi - lo) / 2.0])
            })
            .collect::<Option<_>>()?;
        let leaves = latches.iter().map(|latch| latch.current).chain(entering.iter().copied());
        let mut forms: TermMap<Linear> =
            leaves.enumerate().map(|(index, term)| (term, unit(index, order + inputs.len()))).collect();
        let constant = |term| {
            entering
                .binary_search(&term)
                .ok()
                .map(|index| inputs[index])
                .filter(|it| it[1] == 0.0)
                .map(|it| it[0])
        };
        for &term in component {
            let Some((op, operands)) = terms.application(term) else { continue };
            let form = |position: usize| forms.get(&operands[position]);
            let scaled = |position, factor: f64| Some(combine(&[(factor, form(position)?)]));
            let product = || {
                constant(operands[1])
                    .and_then(|it| scaled(0, it))
                    .or_else(|| scaled(1, constant(operands[0])?))
            };
            let linear = || match op {
                Op::FpAdd(_) => Some(combine(&[(1.0, form(0)?), (1.0, form(1)?)])),
                Op::FpSub(_) => Some(combine(&[(1.0, form(0)?), (-1.0, form(1)?)])),
                Op::FpNeg => scaled(0, -1.0),
                Op::FpToFp(..) => scaled(0, 1.0),
                Op::FpMul(_) => product(),
                Op::FpFma(_) => Some(combine(&[(1.0, &product()?), (1.0, form(2)?)])),
                Op::FpDiv(_) => scaled(0, 1.0 / constant(operands[1])?),
                Op::Ite | Op::FpMin | Op::FpMax => {
                    // Holding a value reads only the latch itself, and is the last resort.
                    let is_held =
                        |&&it: &&Term| latches.iter().any(|latch| latch.current == it && latch.next == term);
                    let branches = operands.iter().filter(|it| !is_held(it)).filter_map(|it| forms.get(it));
                    branches.max_by_key(|form| form[..order].iter().filter(|&&it| it != 0.0).count()).cloned()
                }
                _ => None,
            };
            if let Some(linear) = linear() {
                forms.insert(term, linear);
            }
        }
        Some(Filter {
            rows: latches.iter().map(|latch| forms.get(&latch.next).cloned()).collect::<Option<_>>()?,
            inputs,
        })
    }
}

impl Filter {
    /// The form that gives the value of `form` a step later, and the middle and radius of what the inputs add.
    fn step(&self, form: &[f64]) -> (Form, [f64; 2]) {
        let mut next = combine(&Vec::from_iter(form.iter().copied().zip(&self.rows)));
        let gains = next.split_off(self.rows.len());
        (next, extent(&gains, &self.inputs))
    }

    /// Forms with bounds that are inductive and admit the first values, unless the filter does not shrink.
    fn facets(&self, starts: &[[f64; 2]], slack: f64) -> Option<Vec<(Form, [f64; 2])>> {
        let order = self.rows.len();
        let starts = Vec::from_iter(starts.iter().map(|[lo, hi]| [lo.midpoint(*hi), (hi - lo) / 2.0]));
        let shapes = Vec::from_iter(
            (2..=MAX_STEPS).filter_map(|steps| Some((steps, self.bounds(&starts, steps, 0.0)?))),
        );
        let size = |facets: &[(Form, [f64; 2])], steps| {
            facets.iter().step_by(steps).map(|(_, [lo, hi])| hi - lo).sum::<f64>()
        };
        let least = shapes.iter().map(|(steps, facets)| size(facets, *steps)).min_by(f64::total_cmp)?;
        let (steps, _) = shapes.iter().find(|(steps, facets)| size(facets, *steps) <= THRIFT * least)?;
        let mut facets = self.bounds(&starts, *steps, slack * least / (2 * order * steps) as f64)?;
        // In a chain of delays, the forms of one latch are those of the next.
        let mut distinct = Vec::<(Form, [f64; 2])>::new();
        for (form, [lo, hi]) in facets.drain(..) {
            match distinct.iter_mut().find(|(known, _)| *known == form) {
                Some((_, bounds)) => *bounds = [bounds[0].max(lo), bounds[1].min(hi)],
                None => distinct.push((form, [lo, hi])),
            }
        }
        Some(distinct)
    }

    /// For each latch the bounds on a chain of so many forms, each with `margin` to spare in a step.
    fn bounds(&self, starts: &[[f64; 2]], steps: usize, margin: f64) -> Option<Vec<(Form, [f64; 2])>> {
        const MAX_SWEEPS: usize = 60;
        let order = self.rows.len();
        let chains = Vec::from_iter((0..order).map(|latch| {
            let first = Some((unit(latch, order), [0.0; 2]));
            Vec::from_iter(std::iter::successors(first, |(form, _)| Some(self.step(form))).take(steps + 1))
        }));
        let mut boxes = starts.to_vec();
        for _ in 0..MAX_SWEEPS {
            let (mut facets, before) = (Vec::new(), boxes.clone());
            for (latch, chain) in chains.iter().enumerate() {
                let [mut middle, mut radius] = extent(&chain[steps].0, &before);
                for pair in chain.windows(2).rev() {
                    let (form, [shift, spread], [start, scatter]) =
                        (&pair[0].0, pair[1].1, extent(&pair[0].0, starts));
                    let (moved, widened) = (middle + shift, radius + spread + margin);
                    let [lo, hi] = [
                        (moved - widened).min(start - scatter - margin),
                        (moved + widened).max(start + scatter + margin),
                    ];
                    [middle, radius] = [lo.midpoint(hi), (hi - lo) / 2.0];
                    facets.insert(latch * steps, (form.clone(), [lo, hi]));
                }
                boxes[latch] = [middle, radius];
            }
            let has_settled = |(now, then): (&[f64; 2], &[f64; 2])| {
                (now[0] - then[0]).abs() + (now[1] - then[1]).abs() <= 1e-6 * now[1]
            };
            if boxes.iter().zip(&before).all(has_settled) && boxes.iter().all(|it| it[1].is_finite()) {
                return Some(facets);
            }
        }
        None
    }
}

/// The middle and the radius of a linear form over values with these.
fn extent(form: &[f64], values: &[[f64; 2]]) -> [f64; 2] {
    let terms = || form.iter().zip(values).filter(|(factor, _)| **factor != 0.0);
    [terms().map(|(factor, it)| factor * it[0]).sum(), terms().map(|(factor, it)| factor.abs() * it[1]).sum()]
}

fn unit(index: usize, length: usize) -> Form {
    (0..length).map(|place| f64::from(place == index)).collect()
}

fn combine(parts: &[(f64, &Linear)]) -> Linear {
    (0..parts[0].1.len()).map(|place| parts.iter().map(|(factor, form)| factor * form[place]).sum()).collect()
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
