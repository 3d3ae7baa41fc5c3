//! Formulas over binary64 that have a model by construction, at sizes where the solver's own `f64`
//! arithmetic underflows or overflows. None may be refuted.

use icpsat_num::{Float, Format, Op, RoundingMode, Sort};
use icpsat_solver::{Answer, Budget, Options, Solver, Technique};
use icpsat_term::random::seeds;
use icpsat_term::{Model, Term, Terms};

#[test]
fn a_planted_model_is_never_refuted() {
    for seed in seeds(600) {
        let (mut rng, mut terms) = (fastrand::Rng::with_seed(seed), Terms::default());
        let (mut model, mut formulas) = (Model::default(), Vec::new());
        let number = |terms: &mut Terms, value: f64| terms.constant(Float::from(value));
        let scales = [[-160, -160, -300], [90, 90, -160]].map(|powers| 10f64.powi(powers[rng.usize(..3)]));
        let [x, y] = scales.map(|scale| {
            let variable = terms.variable("x", Sort::Float(Format::DOUBLE));
            model.variables.insert(variable, Float::from(scale * (1.0 + rng.f64())).into());
            let [lo, hi] = [scale, 2.0 * scale].map(|end| number(&mut terms, end));
            formulas.extend([[lo, variable], [variable, hi]].map(|sides| terms.apply(Op::FpLe, &sides)));
            variable
        });
        let mode = RoundingMode::ALL[rng.usize(..5)];
        let mut magnified = |term: Term| {
            let size = model.value(&terms, term).as_float().unwrap().to_f64();
            let factor = number(&mut terms, (1.0 / size).log2().round().exp2());
            terms.apply(Op::FpMul(mode), &[term, factor])
        };
        let [near_x, near_y] = [x, y].map(&mut magnified);
        let product = terms.apply([Op::FpMul(mode), Op::FpDiv(mode)][rng.usize(..2)], &[x, y]);
        let factor = number(&mut terms, 1e99);
        for term in [
            terms.apply(Op::FpMul(mode), &[product, factor]),
            terms.apply(Op::FpSub(mode), &[near_x, near_y]),
        ] {
            let value = terms.constant(model.value(&terms, term));
            formulas.push(terms.apply(Op::Eq, &[term, value]));
        }
        assert!(model.satisfies(&terms, &formulas));

        let mut solver = Solver::new(Options {
            without: vec![Technique::LocalSearch, Technique::Bits],
            hasty: true,
            ..Options::default()
        });
        let answer = solver.check(&mut terms, &formulas, &mut Budget::default().with_ticks(2_000_000));
        assert!(!matches!(answer, Answer::Unsat), "seed {seed}");
    }
}
