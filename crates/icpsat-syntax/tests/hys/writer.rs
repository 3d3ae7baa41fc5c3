//! Written HYS reads back with the same meaning, and looks as a person would write it.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{Format, Op, RoundingMode, Sort};
use icpsat_syntax::hys::{self, Formula, Problem, Writer};
use icpsat_term::random::{self, Generator};
use icpsat_term::{Model, Signature, Term, Terms};

const SORTS: [Sort; 8] = [
    Sort::Bool,
    Sort::BitVec(1),
    Sort::BitVec(3),
    Sort::BitVec(4),
    Sort::BitVec(32),
    Sort::BitVec(64),
    Sort::Float(Format::SINGLE),
    Sort::Float(Format::DOUBLE),
];

fn read(terms: &mut Terms, source: &str) -> Formula {
    let mut warnings = Vec::new();
    match hys::read(source, terms, &mut warnings) {
        Ok(Problem::Formula(formula)) if warnings.is_empty() => formula,
        Ok(_) => panic!("a system, or warnings: {source}"),
        Err(error) => panic!("{}", error.render("written", source)),
    }
}

/// Writes the terms that HYS can express into one file, checks each at random points, and counts them.
fn round_trip(generator: &mut Generator, terms: &mut Terms, leaves: &[Term], roots: &[Term]) -> usize {
    // `result = root` shows a wrong value of any sort.
    let results = Vec::from_iter(roots.iter().map(|&root| terms.variable("result", terms.sort(root))));
    let signed = |&variable| (variable, if generator.rng.bool() { Signed } else { Unsigned });
    let variables = Vec::from_iter(leaves.iter().chain(&results).map(signed));
    let mut writer = Writer::new(terms, &variables).expect("sorts of HYS");
    let (mut source, mut count) = (writer.header(), 0);
    for (&root, &result) in roots.iter().zip(&results) {
        let equation = terms.apply(Op::Eq, &[result, root]);
        if let Ok(definition) = writer.definition(terms, "f", equation) {
            source += &format!("{}{};\n", definition.text, definition.name);
            count += 1;
        }
    }
    let mut copy = Terms::default();
    let formula = read(&mut copy, &source);
    assert!(formula.variables.iter().zip(&variables).all(|(a, b)| copy.sort(a.0) == terms.sort(b.0)));
    for _ in 0..12 {
        let mut values =
            Vec::from_iter(leaves.iter().map(|&x| random::value(&mut generator.rng, terms.sort(x))));
        let model =
            Model { variables: leaves.iter().copied().zip(values.clone()).collect(), ..Model::default() };
        let expected = model.values(terms, roots);
        values.extend(roots.iter().map(|root| expected[root].clone()));
        let variables = formula.variables.iter().map(|variable| variable.0).zip(values).collect();
        assert!(Model { variables, ..Model::default() }.satisfies(&copy, &formula.assertions), "{source}");
    }
    count
}

fn leaves(terms: &mut Terms) -> Vec<Term> {
    SORTS.iter().flat_map(|&sort| [sort; 3]).map(|sort| terms.variable("x", sort)).collect()
}

#[test]
fn every_operator_reads_back_on_variables_and_constants() {
    let (mut generator, mut terms) = (Generator::new(1, &SORTS), Terms::default());
    let leaves = leaves(&mut terms);
    for (op, sorts) in random::all_applications(&SORTS) {
        let roots = Vec::from_iter((0..1 << sorts.len()).map(|constants| {
            let operands = Vec::from_iter(sorts.iter().enumerate().map(|(index, &sort)| {
                let variable = leaves.iter().filter(|&&leaf| terms.sort(leaf) == sort).nth(index).copied();
                let constant = terms.constant(random::value(&mut generator.rng, sort));
                variable.filter(|_| constants >> index & 1 == 0).unwrap_or(constant)
            }));
            terms.apply(op, &operands)
        }));
        let is_written = round_trip(&mut generator, &mut terms, &leaves, &roots) == roots.len();
        let expected = match op {
            Op::FpRem => false,
            Op::FpRound(mode) | Op::FpToInt(_, _, mode) => mode != RoundingMode::NearestEven,
            Op::FpAdd(mode)
            | Op::FpSub(mode)
            | Op::FpMul(mode)
            | Op::FpDiv(mode)
            | Op::FpFma(mode)
            | Op::FpSqrt(mode) => mode == RoundingMode::NearestEven,
            Op::FpToFp(to, mode) => mode == RoundingMode::NearestEven || sorts[0].width() <= to.width(),
            Op::IntToFp(_, to, mode) => mode == RoundingMode::NearestEven || sorts[0].width() < to.width(),
            _ => true,
        };
        assert_eq!(is_written, expected, "{op:?} on {sorts:?}");
    }
}

#[test]
fn random_terms_read_back() {
    let mut count = 0;
    // Few sorts make deep terms; many make conversions.
    for sorts in [&SORTS[..], &SORTS[..1], &[SORTS[0], SORTS[2]], &[SORTS[0], SORTS[6]]] {
        let mut generator = Generator::new(2, sorts);
        for _ in 0..40 {
            let mut terms = Terms::default();
            let leaves = leaves(&mut terms);
            let roots =
                sorts.iter().cycle().take(8).map(|&sort| generator.term(&mut terms, &leaves, sort, 25));
            let roots = Vec::from_iter(roots);
            count += round_trip(&mut generator, &mut terms, &leaves, &roots);
        }
    }
    assert!(count > 800, "{count}");
}

/// The definition `f` of a formula.
fn rewritten(text: &str) -> String {
    let mut terms = Terms::default();
    let formula =
        read(&mut terms, &format!("DECL boole b; cl_float x, y; cl_uint8 u; cl_sint8 s; EXPR {text};"));
    let mut writer = Writer::new(&terms, &formula.variables).expect("types of HYS");
    writer.definition(&terms, "f", formula.assertions[0]).expect("a formula of HYS").text
}

#[test]
fn plain_formulas_are_written_as_they_were() {
    for text in [
        "x <= 251.0 and not b",
        "(b and u < 5) or s >= -3",
        "not (x > 0.1) <-> u != 7",
        "x - (y - -0.0) = (x + y) * -(-x)",
        "cl_sint8_cast(u) / s = ite(b, s, -1)",
        "x != cl_float_posinf",
    ] {
        assert_eq!(rewritten(text), format!("    define f = {text};\n"));
    }
    assert_eq!(
        rewritten("(x + y) * (x + y) < 1"),
        "    define f_1 = x + y;\n    define f = f_1 * f_1 < 1.0;\n"
    );
}

#[test]
fn names_become_legal_and_distinct() {
    let mut terms = Terms::default();
    let names = ["x'", "x_next", "x_next", "and", "7 up", "", "cl_float_nan", "größe", "ite", "f_1"];
    let variables = names.map(|name| (terms.variable(name, Sort::Bool), Unsigned));
    let mut writer = Writer::new(&terms, &variables).expect("booles");
    let defined =
        ["f", "f", "ite"].map(|name| writer.definition(&terms, name, Term::TRUE).expect("true").name);
    assert_eq!(defined, ["f", "f_2", "ite_1"]);
    let formula = read(&mut terms, &writer.header());
    let written = Vec::from_iter(formula.variables.iter().filter_map(|variable| terms.name(variable.0)));
    let expected =
        ["x_next_1", "x_next", "x_next_2", "_and", "_7_up", "_", "_cl_float_nan", "gr__e", "ite", "f_1"];
    assert_eq!(written, expected);
}

#[test]
fn what_hys_lacks_is_named() {
    let mut terms = Terms::default();
    for (sort, part) in
        [(Sort::Float(Format::HALF), "5 exponent"), (Sort::BitVec(65), "65 bits"), (Sort::Mode, "mode")]
    {
        let variable = terms.variable("x", sort);
        let error = Writer::new(&terms, &[(variable, Unsigned)]).expect_err("no type");
        assert!(error.to_string().contains(part), "{error}");
    }
    let function =
        terms.function(Signature { name: "g".into(), arguments: vec![Sort::Bool], result: Sort::Bool });
    let call = terms.call(function, &[Term::TRUE]).expect("the right sort");
    for (formula, part) in
        [(terms.variable("b", Sort::Bool), "undeclared variable `b`"), (call, "function `g`")]
    {
        let error = Writer::new(&terms, &[]).and_then(|mut writer| writer.definition(&terms, "f", formula));
        assert!(error.expect_err("no words").to_string().contains(part));
    }
}

#[test]
fn deep_terms_are_written_in_short_lines() {
    const DEPTH: usize = 200_000;
    let text = rewritten(&format!("{} x {} > 0", "y - (".repeat(DEPTH), ")".repeat(DEPTH)));
    assert_eq!(text.matches('-').count(), DEPTH);
    assert!(text.lines().all(|line| line.len() < 120));
}
