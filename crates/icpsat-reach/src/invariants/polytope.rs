//! Polytopes for linear filters that no box holds.
//!
//! The state of a stable filter of second order turns as it shrinks, so a step takes it out of any box. But
//! what a latch will be after `i` steps without input is a linear form of the state, and a step turns each such
//! form into the next. So bounds on a chain of these forms are inductive, if the last is small enough for the
//! box to bound it. This is arithmetic on `f64` without care for rounding: its results are only guesses.

/// The most steps that a filter may take to shrink, and the most sweeps until its box has settled.
const MAX_STEPS: usize = 120;
const MAX_SWEEPS: usize = 60;
/// How much a chain of forms may lose against the best by being shorter.
const THRIFT: f64 = 1.05;

/// Coefficients: of the latches, and in a row of a filter then also of its inputs.
pub(super) type Form = Vec<f64>;

/// The values from `lo` to `hi`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) lo: f64,
    pub(super) hi: f64,
}

/// That a form stays within a span.
pub(super) type Facet = (Form, Span);

pub(super) struct Filter {
    /// The next value of each latch.
    pub(super) rows: Vec<Form>,
    pub(super) inputs: Vec<Span>,
    /// The first values of each latch.
    pub(super) starts: Vec<Span>,
}

/// A form, and what the inputs add in the step that turns the form before it into this one.
type Link = (Form, Span);

impl Filter {
    /// Facets that admit the first values and that a step keeps, unless the filter does not shrink. A share
    /// `slack` of their size is to spare.
    pub(super) fn facets(&self, slack: f64) -> Option<Vec<Facet>> {
        let order = self.rows.len();
        let chain = |latch| {
            let first = (unit(latch, order), Span { lo: 0.0, hi: 0.0 });
            std::iter::successors(Some(first), |(form, _)| Some(self.step(form)))
                .take(MAX_STEPS + 1)
                .collect()
        };
        let chains: Vec<Vec<Link>> = (0..order).map(chain).collect();
        let size = |steps| {
            Some((steps, self.settle(&chains, steps, 0.0)?.iter().map(|it| it[0].width()).sum::<f64>()))
        };
        let sizes = Vec::from_iter((2..=MAX_STEPS).filter_map(size));
        let least = sizes.iter().map(|&(_, size)| size).min_by(f64::total_cmp)?;
        let &(steps, _) = sizes.iter().find(|(_, size)| *size <= THRIFT * least)?;
        let spans = self.settle(&chains, steps, slack * least / (2 * order * steps) as f64)?;

        // In a line of delays, the forms of one latch are those of the next.
        let mut facets = Vec::<Facet>::new();
        for ((form, _), span) in chains.iter().zip(spans).flat_map(|(chain, spans)| chain.iter().zip(spans)) {
            match facets.iter_mut().find(|(known, _)| known == form) {
                Some((_, known)) => *known = Span { lo: known.lo.max(span.lo), hi: known.hi.min(span.hi) },
                None => facets.push((form.clone(), span)),
            }
        }
        Some(facets)
    }

    fn step(&self, form: &[f64]) -> Link {
        let mut next = combine(&Vec::from_iter(form.iter().copied().zip(&self.rows)));
        let gains = next.split_off(self.rows.len());
        (next, span_of(&gains, &self.inputs))
    }

    /// The spans of the first `steps` forms of each chain, each with `margin` to spare in a step.
    fn settle(&self, chains: &[Vec<Link>], steps: usize, margin: f64) -> Option<Vec<Vec<Span>>> {
        let mut latches = self.starts.clone();
        for _ in 0..MAX_SWEEPS {
            let sweep = |chain: &Vec<Link>| {
                let mut later = span_of(&chain[steps].0, &latches);
                let mut spans = vec![later; steps];
                for (index, span) in spans.iter_mut().enumerate().rev() {
                    let (start, added) = (span_of(&chain[index].0, &self.starts), chain[index + 1].1);
                    let [lo, hi] = [start.lo.min(later.lo + added.lo), start.hi.max(later.hi + added.hi)];
                    later = Span { lo: lo - margin, hi: hi + margin };
                    *span = later;
                }
                spans
            };
            let spans = Vec::from_iter(chains.iter().map(sweep));
            let before = std::mem::replace(&mut latches, spans.iter().map(|chain| chain[0]).collect());
            let has_settled = |(now, then): (&Span, Span)| {
                now.width().is_finite()
                    && (now.lo - then.lo).abs() + (now.hi - then.hi).abs() <= 1e-6 * now.width()
            };
            if latches.iter().zip(before).all(has_settled) {
                return Some(spans);
            }
        }
        None
    }
}

impl Span {
    fn width(self) -> f64 {
        self.hi - self.lo
    }
}

/// The span of a form over values within these.
fn span_of(form: &[f64], values: &[Span]) -> Span {
    let products = form.iter().zip(values).filter(|(factor, _)| **factor != 0.0);
    products.fold(Span { lo: 0.0, hi: 0.0 }, |sum, (factor, value)| {
        let [a, b] = [factor * value.lo, factor * value.hi];
        Span { lo: sum.lo + a.min(b), hi: sum.hi + a.max(b) }
    })
}

/// The form that picks one of so many values.
pub(super) fn unit(index: usize, length: usize) -> Form {
    (0..length).map(|place| f64::from(place == index)).collect()
}

/// A weighted sum of forms.
pub(super) fn combine(parts: &[(f64, &Form)]) -> Form {
    (0..parts[0].1.len()).map(|place| parts.iter().map(|(factor, form)| factor * form[place]).sum()).collect()
}
