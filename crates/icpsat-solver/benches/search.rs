//! The contractors, and propagation through a chain of filters.
#![allow(missing_docs, reason = "criterion_group! declares a public function")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use icpsat_num::{Float, Format, Interval, Op, Rank, RoundingMode, Signedness, Sort};
use icpsat_solver::contract::Relation;
use icpsat_solver::{Answer, Budget, Options, Solver, Technique};
use icpsat_term::{Term, Terms};

const NEAREST: RoundingMode = RoundingMode::NearestEven;

fn contractors(criterion: &mut Criterion) {
    let mut bench = |name: &str, op, sort, cell: [Interval; 3]| {
        let relation = Relation::new(op, sort, &[sort; 2], Signedness::Signed);
        let cell = [cell[0], cell[1], cell[2], cell[2]];
        for (direction, position) in [("forward", 0), ("backward", 1)] {
            let project = || relation.project(black_box(&cell), position);
            criterion
                .bench_function(&format!("contract/{name}/{direction}"), |bencher| bencher.iter(project));
        }
    };
    for (width, format) in [(32, Format::SINGLE), (64, Format::DOUBLE)] {
        let cell = [(1.7, 2.3), (-50.0, 90.0), (0.3, 1.1)]
            .map(|(lo, hi)| Interval::new(format.nearest_rank(lo), format.nearest_rank(hi)));
        let ops = [
            ("add", Op::FpAdd(NEAREST)),
            ("mul", Op::FpMul(NEAREST)),
            ("div", Op::FpDiv(NEAREST)),
            ("mul-up", Op::FpMul(RoundingMode::Up)),
        ];
        ops.into_iter()
            .for_each(|(name, op)| bench(&format!("float{width}-{name}"), op, Sort::Float(format), cell));
    }
    let cell = [(700, 900), (-50_000, 90_000), (3, 11)].map(|(lo, hi)| Interval::new(Rank(lo), Rank(hi)));
    [("add", Op::BvAdd), ("mul", Op::BvMul)]
        .into_iter()
        .for_each(|(name, op)| bench(&format!("int32-{name}"), op, Sort::BitVec(32), cell));
}

/// Each query bounds the input of a thousand filter stages, and is refuted once that has reached the end.
fn propagation(criterion: &mut Criterion) {
    let mut terms = Terms::default();
    let [zero, keep, one, limit] = [0f32, 0.9, 1.0, 10.5].map(|value| terms.constant(Float::from(value)));
    let input = terms.variable("input", Sort::Float(Format::SINGLE));
    let output = (0..1000).fold(input, |state, _| {
        let kept = terms.apply(Op::FpMul(NEAREST), &[state, keep]);
        terms.apply(Op::FpAdd(NEAREST), &[kept, input])
    });
    let query: [Term; 3] =
        [[zero, input], [input, one], [limit, output]].map(|sides| terms.apply(Op::FpLe, &sides));
    criterion.bench_function("propagate/filter-chain", |bencher| {
        bencher.iter(|| {
            let mut solver = Solver::new(Options { without: Technique::ALL.to_vec(), ..Options::default() });
            assert!(matches!(solver.check(&mut terms, &query, &mut Budget::default()), Answer::Unsat));
        });
    });
}

criterion_group!(benches, contractors, propagation);
criterion_main!(benches);
