//! Compiling and running a step function in the style of a controller.

use criterion::{Criterion, Throughput};
use icpsat_num::{Float, Format, Op, RoundingMode, Sort};
use icpsat_term::lanes::{Evaluator, LANES};
use icpsat_term::{Functions, Model, Term, Terms};

/// Five operators each, which makes a program of 30,000.
const FILTERS: usize = 6_000;

/// The states and next values of a chain of saturating low-pass filters.
fn filters(terms: &mut Terms, format: Format) -> (Vec<Term>, Vec<Term>) {
    let mode = RoundingMode::NearestEven;
    let [gain, limit, mut signal] =
        [0.125, 90.0, 100.0].map(|x| terms.constant(Float::from(x).convert(format, mode)));
    let filter = |_| {
        let state = terms.variable("state", Sort::Float(format));
        let error = terms.apply(Op::FpSub(mode), &[signal, state]);
        let step = terms.apply(Op::FpMul(mode), &[gain, error]);
        let sum = terms.apply(Op::FpAdd(mode), &[state, step]);
        let over = terms.apply(Op::FpLt, &[limit, sum]);
        signal = terms.apply(Op::Ite, &[over, limit, sum]);
        (state, signal)
    };
    (0..FILTERS).map(filter).unzip()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for (name, format) in [("single", Format::SINGLE), ("double", Format::DOUBLE)] {
        let mut terms = Terms::default();
        let (states, nexts) = filters(&mut terms, format);
        let mut evaluator = Evaluator::new(&terms, &states, &nexts);
        let mut model = Model::default();
        for (input, &state) in states.iter().enumerate() {
            let value = Float::from(input as f64 / 64.0).convert(format, RoundingMode::NearestEven).into();
            evaluator.fill(input, &value);
            model.variables.insert(state, value);
        }
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(5 * FILTERS as u64));
        group.bench_function("compile", |b| b.iter(|| Evaluator::new(&terms, &states, &nexts)));
        group.bench_function("reference", |b| b.iter(|| model.values(&terms, &nexts)));
        group.throughput(Throughput::Elements((5 * FILTERS * LANES) as u64));
        group.bench_function("lanes", |b| b.iter(|| evaluator.run(&Functions::default())));
    }
    criterion.final_summary();
}
