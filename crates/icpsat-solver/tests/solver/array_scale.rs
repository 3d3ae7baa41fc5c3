//! Long chains of stores and thousands of calls, within budgets of ticks that quadratic work would exceed.

use icpsat_num::{ArraySort, BitVec, Op, Signedness, Sort};
use icpsat_solver::{Answer, Budget, Options, Statistics, solve};
use icpsat_term::{Signature, Term, TermMap, Terms};

const WORD: Sort = Sort::BitVec(32);

fn word(terms: &mut Terms, value: u32) -> Term {
    terms.constant(BitVec::new(32, value))
}

fn memory() -> ArraySort {
    ArraySort::new(WORD, WORD).unwrap()
}

/// The answer and the number of searches. A model is checked.
#[track_caller]
fn decide(terms: &mut Terms, formulas: &[Term]) -> (bool, u64) {
    let (mut budget, mut statistics) = (Budget::default().with_ticks(1_000_000_000), Statistics::default());
    match solve(terms, formulas, &Options::default(), &mut budget, &mut statistics) {
        Answer::Sat(model) if model.satisfies(terms, formulas) => (true, statistics.checks),
        Answer::Unsat => (false, statistics.checks),
        Answer::Sat(_) => panic!("a wrong model"),
        Answer::Unknown(reason) => panic!("{reason:?}"),
    }
}

#[test]
fn rewriting_settles_every_read_of_a_long_chain() {
    let mut terms = Terms::default();
    for base in [word(&mut terms, 0), terms.variable("p", WORD)] {
        let mut array = terms.variable("a", Sort::Array(memory()));
        let cells = Vec::from_iter((0..100_000).map(|offset| {
            let offset = word(&mut terms, offset);
            let (index, element) = (terms.apply(Op::BvAdd, &[base, offset]), terms.variable("x", WORD));
            array = terms.apply(Op::Store, &[array, index, element]);
            (index, element)
        }));
        let mut images = TermMap::new();
        for (index, element) in cells {
            let read = terms.apply(Op::Select, &[array, index]);
            assert_eq!(terms.simplify(read, &mut images), element);
        }
    }
}

#[test]
fn thousands_of_calls_with_different_results_take_few_rounds() {
    let mut terms = Terms::default();
    let function = terms.function(Signature { name: "f".into(), arguments: vec![WORD], result: WORD });
    let formulas = Vec::from_iter((0..3000).map(|result| {
        let argument = terms.variable("x", WORD);
        let sides = [terms.call(function, &[argument]).unwrap(), word(&mut terms, result)];
        terms.apply(Op::Eq, &sides)
    }));
    assert!(matches!(decide(&mut terms, &formulas), (true, ..5)));
}

#[test]
fn a_search_through_a_table_takes_few_rounds() {
    let mut terms = Terms::default();
    let (array, index) = (terms.variable("a", Sort::Array(memory())), terms.variable("i", WORD));
    let mut formulas = Vec::from_iter((0..500).map(|position| {
        let position = word(&mut terms, position);
        let read = terms.apply(Op::Select, &[array, position]);
        terms.apply(Op::Eq, &[read, position])
    }));
    let (read, last) = (terms.apply(Op::Select, &[array, index]), word(&mut terms, 499));
    let [inside, small] = [index, read].map(|it| terms.apply(Op::BvLe(Signedness::Unsigned), &[it, last]));
    formulas.extend([inside, terms.not(small)]);
    assert!(matches!(decide(&mut terms, &formulas), (false, ..20)));
}

#[test]
fn few_stores_cannot_turn_one_constant_array_into_another() {
    let mut terms = Terms::default();
    let [zero, one] = [0, 1].map(|value| word(&mut terms, value));
    let [mut array, ones] = [zero, one].map(|element| terms.apply(Op::ConstArray(memory()), &[element]));
    for _ in 0..100 {
        let index = terms.variable("i", WORD);
        array = terms.apply(Op::Store, &[array, index, one]);
    }
    let same = terms.apply(Op::Eq, &[array, ones]);
    assert!(matches!(decide(&mut terms, &[same]), (false, ..5)));
}
