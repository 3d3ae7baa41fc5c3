//! The search for models by evaluation: what it returns is a model, and it finds those that it should.

use fastrand::Rng;
use icpsat_num::{BitVec, Float, Format, Interval, Op, Rank, RoundingMode, Scale, Signedness, Sort};
use icpsat_solver::LocalSearch;
use icpsat_term::random::{self, Generator};
use icpsat_term::{Model, Term, Terms};

const NEAREST: RoundingMode = RoundingMode::NearestEven;
const DOUBLE: Sort = Sort::Float(Format::DOUBLE);
/// Far more than any problem here needs.
const AMPLE: u64 = 50_000_000;

fn number(terms: &mut Terms, value: f64) -> Term {
    terms.constant(Float::from(value))
}

fn assert_solved(terms: &Terms, assertions: &[Term]) {
    for seed in 0..4 {
        let model = LocalSearch::new(terms, assertions, |_| None, seed).run(AMPLE).expect("a model");
        assert!(model.satisfies(terms, assertions), "seed {seed}");
    }
}

#[test]
fn agrees_with_enumeration_on_tiny_sorts() {
    let sorts = [Sort::Bool, Sort::BitVec(3), Sort::Float(Format::new(2, 3).unwrap())];
    let mut generator = Generator::new(1, &sorts);
    let mut answers = [0, 0];
    for seed in 0..200 {
        let mut terms = Terms::default();
        let variables = sorts.map(|sort| terms.variable("x", sort));
        let assertions = [3, 8, 20].map(|size| generator.term(&mut terms, &variables, Sort::Bool, size));
        let exists = random::all_models(&terms, &variables).any(|model| model.satisfies(&terms, &assertions));
        let ticks = if exists { AMPLE } else { AMPLE / 200 };
        let found = LocalSearch::new(&terms, &assertions, |_| None, seed).run(ticks);
        assert_eq!(found.map(|model| model.satisfies(&terms, &assertions)), exists.then_some(true), "{seed}");
        answers[usize::from(exists)] += 1;
    }
    assert!(answers.iter().all(|&count| count >= 10), "{answers:?}");
}

#[test]
fn returns_only_models_on_standard_and_wide_sorts() {
    let floats = [Format::SINGLE, Format::DOUBLE, Format::QUAD].map(Sort::Float);
    let sorts = [&[Sort::Bool, Sort::Mode, Sort::BitVec(64), Sort::BitVec(128)], &floats[..]].concat();
    let mut generator = Generator::new(2, &sorts);
    let mut found = 0;
    for seed in 0..200 {
        let mut terms = Terms::default();
        let variables: Vec<Term> = sorts.iter().map(|&sort| terms.variable("x", sort)).collect();
        let assertions = [4, 30].map(|size| generator.term(&mut terms, &variables, Sort::Bool, size));
        if let Some(model) = LocalSearch::new(&terms, &assertions, |_| None, seed).run(AMPLE / 100) {
            assert!(model.satisfies(&terms, &assertions), "seed {seed}");
            found += 1;
        }
    }
    assert!(found >= 50, "{found}");
}

#[test]
fn formulas_without_variables_are_evaluated() {
    let terms = Terms::default();
    assert_solved(&terms, &[]);
    assert_solved(&terms, &[Term::TRUE]);
    assert!(LocalSearch::new(&terms, &[Term::FALSE], |_| None, 0).run(AMPLE / 100).is_none());
}

#[test]
fn inverts_thin_equalities() {
    let mut terms = Terms::default();
    let x = terms.variable("x", DOUBLE);
    let square = terms.apply(Op::FpMul(NEAREST), &[x, x]);
    let cube = terms.apply(Op::FpMul(NEAREST), &[square, x]);
    let root = 12_345.678_9;
    let wanted = number(&mut terms, root * root * root);
    let n = terms.variable("n", Sort::BitVec(64));
    let [factor, product] =
        [977, 977 * 1_234_567_890_123u64].map(|value| terms.constant(BitVec::new(64, value)));
    let scaled = terms.apply(Op::BvMul, &[n, factor]);
    let assertions = [terms.apply(Op::FpEq, &[cube, wanted]), terms.apply(Op::Eq, &[scaled, product])];
    assert_solved(&terms, &assertions);
}

#[test]
fn finds_a_point_between_close_planes() {
    let mut rng = Rng::with_seed(3);
    let mut terms = Terms::default();
    let inside = [0.3, -1.7, 4.1, 2.9, -0.6, 1.1].map(|value| (terms.variable("x", DOUBLE), value));
    let mut assertions = Vec::new();
    for _ in 0..8 {
        let (mut sum, mut centre) = (number(&mut terms, 0.0), 0.0);
        for (variable, value) in inside {
            let slope = rng.f64() - 0.3;
            let factor = number(&mut terms, slope);
            let product = terms.apply(Op::FpMul(NEAREST), &[factor, variable]);
            (sum, centre) = (terms.apply(Op::FpAdd(NEAREST), &[sum, product]), centre + slope * value);
        }
        let [lo, hi] = [centre - 1e-6, centre + 1e-6].map(|value| number(&mut terms, value));
        assertions.extend([terms.apply(Op::FpLe, &[lo, sum]), terms.apply(Op::FpLe, &[sum, hi])]);
    }
    assert_solved(&terms, &assertions);
}

#[test]
fn satisfies_planted_clauses() {
    let mut rng = Rng::with_seed(4);
    let mut terms = Terms::default();
    let variables: Vec<Term> = (0..60).map(|_| terms.variable("b", Sort::Bool)).collect();
    // Literals that hold if every third variable is true.
    let literals: Vec<[Term; 2]> = (variables.iter().enumerate())
        .map(|(index, &b)| if index % 3 == 0 { [b, terms.not(b)] } else { [terms.not(b), b] })
        .collect();
    let clause = |_| {
        let signs = [0, rng.usize(..2), rng.usize(..2)];
        terms.any(&signs.map(|sign| literals[rng.usize(..literals.len())][sign]))
    };
    let clauses: Vec<Term> = (0..250).map(clause).collect();
    assert_solved(&terms, &clauses);
}

#[test]
fn stays_within_the_bounds() {
    let mut terms = Terms::default();
    let [x, y] = ["x", "y"].map(|name| terms.variable(name, Sort::BitVec(64)));
    let less = terms.apply(Op::BvLe(Signedness::Unsigned), &[x, y]);
    let scale = Scale::Integer(Signedness::Unsigned, 64);
    let of = |term| if term == x { Interval::new(Rank(50), Rank(90)) } else { Interval::at_most(Rank(49)) };
    let mut search = LocalSearch::new(&terms, &[less], |term| Some((scale, of(term))), 0);
    assert!(search.run(AMPLE / 100).is_none());
    let best = search.best();
    assert!([x, y].iter().all(|term| of(*term).contains(scale.rank(&best.variables[term]))));
}

#[test]
fn takes_up_a_suggestion() {
    let mut terms = Terms::default();
    let x = terms.variable("x", Sort::BitVec(64));
    let square = terms.apply(Op::BvMul, &[x, x]);
    let hash = terms.apply(Op::BvXor, &[square, x]);
    let mut secret = Model::default();
    secret.variables.insert(x, BitVec::new(64, 0x9e37_79b9_7f4a_7c15u64).into());
    let wanted = secret.value(&terms, hash);
    let wanted = terms.constant(wanted);
    let needle = terms.apply(Op::Eq, &[hash, wanted]);
    let mut search = LocalSearch::new(&terms, &[needle], |_| None, 0);
    assert!(search.run(AMPLE / 100).is_none());
    search.suggest(&secret);
    assert_eq!(search.run(AMPLE / 1000).map(|model| model.variables), Some(secret.variables));
}

#[test]
fn pauses_do_not_change_the_search() {
    let mut terms = Terms::default();
    let chain: Vec<Term> = (0..30).map(|_| terms.variable("x", DOUBLE)).collect();
    let assertions: Vec<Term> = chain.windows(2).map(|pair| terms.apply(Op::FpLt, pair)).collect();
    let mut whole = LocalSearch::new(&terms, &assertions, |_| None, 7);
    let mut paused = whole.clone();
    assert!(paused.run(1).is_none());
    let resumed = (0..AMPLE / 1000).find_map(|_| paused.run(1000)).expect("a model");
    assert_eq!(whole.run(AMPLE).expect("a model").variables, resumed.variables);
}

#[test]
fn deep_nesting_is_no_obstacle() {
    let mut terms = Terms::default();
    let [a, b] = ["a", "b"].map(|name| terms.variable(name, Sort::Bool));
    let formula = (0..100_000).fold(a, |inner, _| {
        let either = terms.apply(Op::Or, &[inner, b]);
        terms.apply(Op::And, &[a, either])
    });
    assert!(LocalSearch::new(&terms, &[formula], |_| None, 0).run(AMPLE).is_some());
}
