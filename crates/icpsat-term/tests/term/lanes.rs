//! The compiled evaluator against `Op::apply` and the reference evaluation.

use fastrand::Rng;
use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Scale, Signedness, Sort, Value};
use icpsat_term::lanes::{Evaluator, LANES, word};
use icpsat_term::random::{self, Generator};
use icpsat_term::{Functions, Model, Signature, Term, Terms};

fn float(exponent: u32, significand: u32) -> Sort {
    Sort::Float(Format::new(exponent, significand).unwrap())
}

/// Checks one operator on each list of operands.
fn check(op: Op, sorts: &[Sort], points: &[Vec<Value>]) {
    let mut terms = Terms::default();
    let inputs: Vec<Term> = sorts.iter().map(|&sort| terms.variable("x", sort)).collect();
    let output = terms.apply(op, &inputs);
    let mut evaluator = Evaluator::new(&terms, &inputs, &[output]);
    for batch in points.chunks(LANES) {
        for (lane, point) in batch.iter().enumerate() {
            point.iter().enumerate().for_each(|(input, value)| evaluator.set(input, lane, value));
        }
        evaluator.run(&Functions::default());
        for (lane, point) in batch.iter().enumerate() {
            let expected = op.apply(&Vec::from_iter(point));
            assert_eq!(evaluator.output_value(0, lane), expected, "{op:?} on {point:?}");
            // Reading a value would hide stray high bits, and a float that its format does not hold.
            if expected.sort().is_narrow() && !expected.as_float().is_some_and(Float::is_nan) {
                assert_eq!(evaluator.output(0)[lane], word::from_value(&expected), "{op:?} on {point:?}");
            }
        }
    }
}

#[test]
fn every_operator_is_exact_on_all_values_of_tiny_sorts() {
    let vectors = [1, 2, 3, 4].map(Sort::BitVec);
    let sorts = [&[Sort::Bool, Sort::Mode, float(2, 2), float(2, 3)], &vectors[..]].concat();
    for (op, sorts) in random::all_applications(&sorts) {
        let points = sorts.iter().fold(vec![vec![]], |points: Vec<Vec<Value>>, &sort| {
            let values = random::all_values(sort).into_iter();
            values
                .flat_map(|last| {
                    Vec::from_iter(points.iter().map(|point| [point, &[last.clone()][..]].concat()))
                })
                .collect()
        });
        check(op, &sorts, &points);
    }
}

#[test]
fn every_operator_is_exact_on_boundary_and_random_values() {
    let vectors = [8, 24, 25, 32, 51, 52, 54, 63, 64, 128].map(Sort::BitVec);
    let floats = [Format::HALF, Format::SINGLE, Format::DOUBLE, Format::QUAD].map(Sort::Float);
    let mut rng = Rng::with_seed(1);
    for (op, sorts) in random::all_applications(&[&[Sort::Bool], &vectors[..], &floats[..]].concat()) {
        let count = if sorts.iter().all(|sort| sort.is_narrow()) { 16 * LANES } else { LANES };
        let mut point = || sorts.iter().map(|&sort| random::value(&mut rng, sort)).collect();
        check(op, &sorts, &Vec::from_iter((0..count).map(|_| point())));
    }
}

#[test]
fn conversions_to_integers_saturate_at_the_edges() {
    let edges = (0..66).flat_map(|power| [-1.0, -0.5, 0.0, 0.5].map(|offset| 2f64.powi(power) + offset));
    let doubles = edges.flat_map(|x| [x.next_down(), x, x.next_up()]).flat_map(|x| [x, -x]);
    let points: Vec<_> = doubles.map(|x| vec![Float::from(x).into()]).collect();
    for width in [1, 8, 32, 51, 52, 53, 63, 64] {
        for mode in RoundingMode::ALL {
            for signedness in [Signedness::Unsigned, Signedness::Signed] {
                check(Op::FpToInt(signedness, width, mode), &[Sort::Float(Format::DOUBLE)], &points);
            }
        }
    }
}

#[test]
fn single_results_are_rounded_once() {
    let mode = RoundingMode::NearestEven;
    let above_a_tie = vec![BitVec::new(64, (1u64 << 60) + (1 << 36) + 1).into()];
    for signedness in [Signedness::Unsigned, Signedness::Signed] {
        let op = Op::IntToFp(signedness, Format::SINGLE, mode);
        check(op, &[Sort::BitVec(64)], std::slice::from_ref(&above_a_tie));
    }
    let product_is_a_tie = [4097.0f32, 4097.0, 1e-30].map(|x| Float::from(x).into()).to_vec();
    check(Op::FpFma(mode), &[Sort::Float(Format::SINGLE); 3], &[product_is_a_tie]);
}

#[test]
fn words_ranks_and_values_agree() {
    let mut rng = Rng::with_seed(2);
    let floats = [float(3, 3), float(8, 24), float(11, 53)];
    for sort in [Sort::Bool, Sort::Mode, Sort::BitVec(5), Sort::BitVec(64)].into_iter().chain(floats) {
        assert_eq!(word::from_value(&sort.default_value()), 0);
        for signedness in [Signedness::Unsigned, Signedness::Signed].repeat(200) {
            let (scale, value) = (Scale::of(sort, signedness).unwrap(), random::value(&mut rng, sort));
            assert_eq!(word::to_rank(scale, word::from_value(&value)), scale.rank(&value));
            assert_eq!(word::to_value(sort, word::from_rank(scale, scale.rank(&value))), value);
        }
    }
}

#[test]
fn random_systems_step_like_the_reference() {
    let sorts =
        [Sort::Bool, Sort::BitVec(32), Sort::BitVec(64), Sort::BitVec(96), float(8, 24), float(11, 53)];
    let mut generator = Generator::new(3, &sorts);
    for round in 0..60 {
        let mut terms = Terms::default();
        let leaves: Vec<Term> = sorts.repeat(3).iter().map(|&sort| terms.variable("x", sort)).collect();
        // The last leaves are no inputs, and keep their default values.
        let states = &leaves[..2 * sorts.len()];
        let mut nexts = sorts.map(|sort| generator.term(&mut terms, &leaves, sort, round)).to_vec();
        // Outputs that are inputs, and outputs that are listed twice.
        nexts.extend(if round % 2 == 0 { states[..sorts.len()].to_vec() } else { nexts.clone() });
        let mut evaluator = Evaluator::new(&terms, states, &nexts);
        let mut models = vec![Model::default(); LANES];
        for (lane, model) in models.iter_mut().enumerate() {
            for (input, &state) in states.iter().enumerate() {
                let value = random::value(&mut generator.rng, terms.sort(state));
                evaluator.set(input, lane, &value);
                model.variables.insert(state, value);
            }
        }
        for _ in 0..3 {
            evaluator.run(&Functions::default());
            (0..states.len()).for_each(|state| evaluator.feed(state, state));
            for (lane, model) in models.iter_mut().enumerate() {
                let values = model.values(&terms, &nexts);
                for (input, (&state, next)) in states.iter().zip(&nexts).enumerate() {
                    assert_eq!(evaluator.input_value(input, lane), values[next], "round {round}");
                    model.variables.insert(state, values[next].clone());
                }
            }
        }
    }
}

#[test]
fn calls_are_looked_up_and_otherwise_default() {
    let byte = |value: u8| Value::from(BitVec::new(8, value));
    let mut terms = Terms::default();
    let sort = Sort::BitVec(8);
    let function = terms.function(Signature { name: "f".into(), arguments: vec![sort], result: sort });
    let x = terms.variable("x", sort);
    let call = terms.call(function, &[x]).unwrap();
    let mut evaluator = Evaluator::new(&terms, &[x], &[call]);
    evaluator.fill(0, &byte(1));
    evaluator.set(0, 1, &byte(2));
    let mut functions = Functions::default();
    functions.set(function, vec![byte(2)], byte(7));
    evaluator.run(&functions);
    assert_eq!(evaluator.output(0)[..3], [0, 7, 0]);
    evaluator.run(&Functions::default());
    assert_eq!(evaluator.output(0), &[0; LANES]);
}

#[test]
fn junctions_of_no_and_one_operand_compile() {
    let mut terms = Terms::default();
    let x = terms.variable("x", Sort::Bool);
    let not = terms.not(x);
    let outputs = [terms.apply(Op::And, &[]), terms.apply(Op::Or, &[]), terms.apply(Op::Or, &[not]), not];
    let mut evaluator = Evaluator::new(&terms, &[x], &outputs);
    evaluator.run(&Functions::default());
    assert_eq!(
        [0, 1, 2, 3].map(|output| evaluator.output_value(output, 0).is_true()),
        [true, false, true, true]
    );
}

#[test]
fn a_deep_chain_compiles() {
    let mut terms = Terms::default();
    let x = terms.variable("x", Sort::BitVec(32));
    let sum = (1..200_000).fold(x, |sum, _| terms.apply(Op::BvAdd, &[sum, x]));
    let mut evaluator = Evaluator::new(&terms, &[x], &[sum]);
    evaluator.input_mut(0).fill(2);
    evaluator.run(&Functions::default());
    assert_eq!(evaluator.output(0), &[400_000; LANES]);
}
