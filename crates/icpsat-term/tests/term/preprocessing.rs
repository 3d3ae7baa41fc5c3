//! Preprocessing against enumeration, and the kinds of formula that it must settle without a search.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{ArraySort, BitVec, Float, Format, Op, RoundingMode, Sort};
use icpsat_term::random::{Generator, all_models, seeds, value};
use icpsat_term::{Model, Preprocessed, Signature, Simplified, Term, Terms};

const NEAREST: RoundingMode = RoundingMode::NearestEven;

/// Terms from nested lists: `term!(terms, (BvAdd x (BvNot y)))`. Braces hold a Rust expression.
macro_rules! term {
    ($terms:ident, ($op:tt $($operand:tt)+)) => {{
        #[allow(unused_imports, reason = "the operator may be a variable")]
        use Op::*;
        let operands = [$(term!($terms, $operand)),+];
        $terms.apply(term!($terms, $op), &operands)
    }};
    ($terms:ident, {$leaf:expr}) => { $leaf };
    ($terms:ident, $leaf:ident) => { $leaf };
}

fn words<const N: usize>(terms: &mut Terms, width: u32) -> [Term; N] {
    [(); N].map(|()| terms.variable("x", Sort::BitVec(width)))
}

fn numbers<const N: usize>(terms: &mut Terms, width: u32, values: [i64; N]) -> [Term; N] {
    values.map(|value| terms.constant(BitVec::wrapping(width, &value.into())))
}

#[track_caller]
fn assert_refuted(terms: &mut Terms, formulas: &[Term]) {
    assert_eq!(Preprocessed::new(terms, formulas).assertions, [Term::FALSE]);
}

#[track_caller]
fn assert_identity(terms: &mut Terms, a: Term, b: Term) {
    let differ = terms.differ(a, b);
    assert_refuted(terms, &[differ]);
}

/// Every model of the result completes to one of the input, and there is one if the input has one.
fn check_against_enumeration(terms: &mut Terms, formulas: &[Term], seed: u64) -> bool {
    let satisfiable =
        all_models(terms, &terms.variables(formulas)).any(|model| model.satisfies(terms, formulas));
    let preprocessed = Preprocessed::new(terms, formulas);
    let mut found = false;
    for mut model in all_models(terms, &terms.variables(&preprocessed.assertions)) {
        if model.satisfies(terms, &preprocessed.assertions) {
            found = true;
            preprocessed.complete(terms, &mut model);
            assert!(model.satisfies(terms, formulas), "seed {seed}");
        }
    }
    assert_eq!(found, satisfiable, "seed {seed}");
    satisfiable
}

fn pick<T: Copy>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

#[test]
fn random_formulas_keep_their_satisfiability() {
    let float = Sort::Float(Format::new(2, 2).unwrap());
    let sorts = [Sort::Bool, Sort::BitVec(2), Sort::BitVec(4), float];
    let mut generator = Generator::new(5, &sorts);
    for seed in seeds(1200) {
        let mut terms = Terms::default();
        let leaves = [0, 1, 2 - seed as usize % 2, 3].map(|which| terms.variable("x", sorts[which]));
        let formulas =
            [0; 2].map(|_| generator.term(&mut terms, &leaves[seed as usize % 3..], Sort::Bool, 7));
        check_against_enumeration(&mut terms, &formulas, seed);
    }
}

#[test]
fn random_arithmetic_keeps_its_satisfiability() {
    use Op::*;
    let families: [&[Op]; 4] = [
        &[BvAdd, BvSub, BvMul, BvShl, BvNot],
        &[BvAdd, BvSub],
        &[BvXor, BvXor, BvAnd, BvOr, BvNot],
        &[
            BvAdd,
            BvSub,
            BvMul,
            BvOr,
            BvXor,
            BvAnd,
            BvRem(Signed),
            BvDiv(Signed),
            BvRem(Unsigned),
            BvDiv(Unsigned),
        ],
    ];
    let mut answers = [0, 0];
    for seed in seeds(3000) {
        let (mut terms, rng) = (Terms::default(), &mut fastrand::Rng::with_seed(seed));
        let ([x, y], [narrow]) = (words(&mut terms, 3), words(&mut terms, 1));
        let mut pool = vec![x, y, terms.apply(Extend(pick(rng, &[Signed, Unsigned]), 3), &[narrow])];
        let constants = [0; 3].map(|_| terms.constant(value(rng, Sort::BitVec(3))));
        pool.extend(&constants[..2]);
        for _ in 0..7 {
            let (op, a, b) = (pick(rng, families[seed as usize % 4]), pick(rng, &pool), pick(rng, &pool));
            let choice = term!(terms, (Ite (Eq x y) a b));
            pool.push(if rng.u8(..8) == 0 {
                choice
            } else {
                terms.try_apply(op, &[a, b]).unwrap_or_else(|| terms.apply(op, &[a]))
            });
        }
        let formulas = [(&pool[..2], &constants[..]), (&pool[5..], &pool[..]), (&pool[5..], &pool[..])].map(
            |(left, right)| {
                let mut sides = [pick(rng, left), pick(rng, right)];
                rng.shuffle(&mut sides);
                let atom = terms.apply(pick(rng, &[Eq, BvLe(Signed), BvLe(Unsigned)]), &sides);
                if rng.bool() { atom } else { terms.not(atom) }
            },
        );
        answers[usize::from(check_against_enumeration(&mut terms, &formulas, seed))] += 1;
    }
    assert!(answers.iter().all(|&count| count > 500), "{answers:?}");
}

#[test]
fn ieee_equalities_keep_their_satisfiability() {
    let float = Sort::Float(Format::new(2, 2).unwrap());
    let mut generator = Generator::new(6, &[Sort::Bool, float]);
    for seed in seeds(800) {
        let mut terms = Terms::default();
        let [x, y] = ["x", "y"].map(|name| terms.variable(name, float));
        let zero = terms.constant(Float::zero(terms.format(x), seed % 2 == 0));
        let uses = [0; 2].map(|_| generator.term(&mut terms, &[x], Sort::Bool, 3));
        let formula = term!(terms, (And (FpEq x y) (Eq y zero) {uses[0]} {uses[1]}));
        check_against_enumeration(&mut terms, &[formula], seed);
    }
}

#[test]
fn joining_cases_keeps_exactly_the_models() {
    let mut eliminated = 0;
    for seed in seeds(1500) {
        let (mut terms, rng) = (Terms::default(), &mut fastrand::Rng::with_seed(seed));
        let ([p, q], [x, y]) =
            (["p", "q"].map(|name| terms.variable(name, Sort::Bool)), words(&mut terms, 2));
        let [one, two] = numbers(&mut terms, 2, [1, 2]);
        let mut pool = vec![q, terms.not(q)];
        pool.extend(
            [[x, one], [x, y], [y, one], [y, two], [x, two]].map(|sides| terms.apply(Op::Eq, &sides)),
        );
        for _ in 0..4 {
            let ([a, b, c], guard) = ([0; 3].map(|_| pick(rng, &pool)), pick(rng, &[p, p, q, pool[5]]));
            pool.push(match rng.u8(..6) {
                5 => term!(terms, (Or (And a b) (And c guard) (And {pool[2]} {pool[3]}))),
                0 => term!(terms, (Ite guard a (And b c))),
                1 => term!(terms, (Or (And guard a c) (And (Not guard) b))),
                2 => term!(terms, (And (Or guard a) (Or (Not guard) b))),
                3 => term!(terms, (Or (And a b) (And a c) (And a guard))),
                _ => term!(terms, (And (Or guard a) (Or (Not guard) b) (Or (Not a) c))),
            });
        }
        let formulas = &pool[pool.len() - 1 - seed as usize % 2..];
        let simplified = Simplified::new(&mut terms, formulas, |variable| variable != y);
        eliminated += simplified.definitions.len();
        for model in all_models(&terms, &[p, q, x, y]) {
            let mut completed = model.clone();
            simplified.complete(&terms, &mut completed);
            let holds =
                model.satisfies(&terms, &simplified.assertions) && completed.variables == model.variables;
            assert_eq!(holds, model.satisfies(&terms, formulas), "seed {seed}");
        }
    }
    assert!(eliminated > 500, "{eliminated}");
}

#[test]
fn identities_of_rings_and_of_bits_need_no_search() {
    let mut terms = Terms::default();
    let ([a, b, c], [one, three, eight]) = (words(&mut terms, 64), numbers(&mut terms, 64, [1, 3, 8]));
    let identities = [
        term!(terms, (Eq (BvMul (BvAdd a b) (BvSub a b)) (BvSub (BvMul a a) (BvMul b b)))),
        term!(terms, (Eq (BvMul (BvShl a c) b) (BvShl (BvMul b a) c))),
        term!(terms, (Eq (BvAdd (BvNot a) (BvAdd b one)) (BvSub b a))),
        term!(terms, (Eq (BvShl a three) (BvMul a eight))),
        term!(terms, (Eq (BvSub a ({BvRem(Signed)} a b)) (BvMul b ({BvDiv(Signed)} a b)))),
        term!(terms, (Eq (BvSub (BvOr a b) (BvAnd a b)) (BvXor a b))),
        term!(terms, (Eq (BvXor (BvXor a c) (BvNot (BvXor b c))) (BvXor (BvNot a) b))),
        term!(terms, (Eq (BvAnd (BvAnd a b) c) (BvAnd (BvAnd c a) (BvAnd b a)))),
        term!(terms, (Eq ({BvDiv(Unsigned)} (BvMul (BvMul a b) c) a) ({BvDiv(Unsigned)} (BvMul a (BvMul b c)) a))),
        term!(terms, (Not (Eq (BvAdd (BvMul a eight) three) (BvAdd b b)))),
    ];
    for identity in identities {
        assert_identity(&mut terms, identity, Term::TRUE);
    }
}

#[test]
fn linear_equations_are_solved() {
    let mut terms = Terms::default();
    let ([x, y], [three, five, six, ten]) = (words(&mut terms, 32), numbers(&mut terms, 32, [3, 5, 6, 10]));
    let first = term!(terms, (Eq (BvAdd (BvMul x three) (BvMul y five)) three));
    let doubled = term!(terms, (Eq (BvAdd (BvMul x six) (BvMul y ten)) ten));
    assert_refuted(&mut terms, &[first, doubled]);
}

#[test]
fn a_chain_of_diamonds_moves_a_bounded_value_by_a_bounded_amount() {
    for (reach, is_refuted) in [(180, true), (179, false)] {
        let mut terms = Terms::default();
        let ([start], [up, down, limit, reach]) =
            (words(&mut terms, 32), numbers(&mut terms, 32, [3, -2, 1 << 20, reach]));
        let (mut formulas, mut last) = (vec![term!(terms, ({BvLe(Unsigned)} start limit))], start);
        for step in 0..60 {
            let (p, [next]) = (terms.variable("p", Sort::Bool), words(&mut terms, 32));
            let [rise, fall] = [up, down].map(|offset| term!(terms, (Eq next (BvAdd last offset))));
            formulas.push(match step % 3 {
                0 => term!(terms, (Ite p rise fall)),
                1 => term!(terms, (Or (And p rise) (And (Not p) fall))),
                _ => term!(terms, (And (Or (Not p) rise) (Or p fall))),
            });
            last = next;
        }
        formulas.push(term!(terms, (Not ({BvLe(Signed)} last (BvAdd start reach)))));
        assert_eq!(Preprocessed::new(&mut terms, &formulas).assertions == [Term::FALSE], is_refuted);
    }
}

#[test]
fn bytes_and_slices_rejoin_into_a_float() {
    let mut terms = Terms::default();
    let ([a, b], [word], [eight]) =
        (words(&mut terms, 8), words(&mut terms, 40), numbers(&mut terms, 16, [8]));
    let low = term!(terms, (BvOr (BvShl ({Extend(Unsigned, 16)} a) eight) ({Extend(Unsigned, 16)} b)));
    let high =
        term!(terms, (Concat ({Extract { high: 9, low: 2 }} word) ({Extract { high: 31, low: 24 }} word)));
    let x = term!(terms, ({FromBits(Format::SINGLE)} (Concat high low)));
    let formula = term!(terms, (FpLt x ({FpSqrt(NEAREST)} x)));
    let preprocessed = Preprocessed::new(&mut terms, &[formula]);
    let [variable] = terms.variables(&preprocessed.assertions)[..] else { panic!("one variable remains") };
    let mut model = Model::default();
    model.variables.insert(variable, Float::from(0.3).convert(Format::SINGLE, NEAREST).into());
    preprocessed.complete(&terms, &mut model);
    assert_eq!(model.value(&terms, x), model.variables[&variable]);
}

#[test]
fn facts_and_ieee_equalities_reach_the_other_assertions() {
    let mut terms = Terms::default();
    let ([a, b, c], [one]) = (words(&mut terms, 32), numbers(&mut terms, 32, [1]));
    let formula = term!(terms, (And (Eq (BvAnd a b) one) (Not (Eq (BvMul c (BvAnd a b)) c))));
    assert_refuted(&mut terms, &[formula]);

    let [x, y, z] = ["x", "y", "z"].map(|name| terms.variable(name, Sort::Float(Format::DOUBLE)));
    let formula = term!(terms, (And (FpEq x y) (FpLt ({FpMul(NEAREST)} x z) ({FpMul(NEAREST)} y z))));
    assert_refuted(&mut terms, &[formula]);
}

#[test]
fn exact_conversions_cancel() {
    let mut terms = Terms::default();
    let [k] = words(&mut terms, 24);
    let back = term!(terms, ({FpToInt(Signed, 32, NEAREST)} ({IntToFp(Unsigned, Format::SINGLE, RoundingMode::Up)} k)));
    let extended = terms.apply(Op::Extend(Unsigned, 32), &[k]);
    assert_identity(&mut terms, back, extended);
}

#[test]
fn components_are_joined_by_variables_and_functions_but_not_by_constants() {
    let (mut terms, sort) = (Terms::default(), Sort::BitVec(8));
    let function = terms.function(Signature { name: "f".into(), arguments: vec![sort], result: sort });
    let ([a, b, c], [nine]) = (words(&mut terms, 8), numbers(&mut terms, 8, [9]));
    let [fa, fb] = [a, b].map(|argument| terms.call(function, &[argument]).unwrap());
    let formulas = [fa, fb, b, c].map(|side| terms.apply(Op::BvLe(Signed), &[side, nine]));
    let components = Preprocessed::new(&mut terms, &formulas).components(&terms);
    assert_eq!(
        Vec::from_iter(components.iter().map(|part| &part.assertions[..])),
        [&formulas[3..], &formulas[..3]]
    );
}

#[test]
fn deep_sums_and_deep_cases_need_no_stack() {
    let mut terms = Terms::default();
    let [x] = words(&mut terms, 32);
    let (mut sum, mut cases) = (x, Term::TRUE);
    for _ in 0..30_000 {
        let [y] = words(&mut terms, 32);
        sum = term!(terms, (BvAdd sum y));
        cases = term!(terms, (Ite ({BvLe(Signed)} sum x) (Eq x y) cases));
    }
    assert_eq!(Preprocessed::new(&mut terms, &[cases]).components(&terms).len(), 1);
}

#[test]
fn an_array_becomes_its_elements_only_if_every_index_is_constant() {
    let (mut terms, byte) = (Terms::default(), Sort::BitVec(8));
    let array = terms.variable("a", Sort::Array(ArraySort::new(byte, byte).unwrap()));
    let ([i], [one, two]) = (words(&mut terms, 8), numbers(&mut terms, 8, [1, 2]));
    let fixed = term!(terms, (And (Eq (Select array one) two) (Not (Eq (Select array two) two))));
    let (preprocessed, mut model) = (Preprocessed::new(&mut terms, &[fixed]), Model::default());
    preprocessed.complete(&terms, &mut model);
    assert!(preprocessed.assertions.is_empty() && model.satisfies(&terms, &[fixed]));

    let open = term!(terms, (Eq (Select array i) one));
    let preprocessed = Preprocessed::new(&mut terms, &[fixed, open]);
    assert!(terms.variables(&preprocessed.assertions).contains(&array));
}

#[test]
fn what_every_case_makes_equal_is_equal() {
    let mut terms = Terms::default();
    let chain: [Term; 40] = words(&mut terms, 32);
    let mut formulas = vec![terms.differ(chain[0], chain[39])];
    for pair in chain.windows(2) {
        let paths =
            words::<3>(&mut terms, 32).map(|via| term!(terms, (And (Eq {pair[0]} via) (Eq via {pair[1]}))));
        formulas.push(terms.any(&paths));
    }
    assert_refuted(&mut terms, &formulas);
}
