//! Independent components share the budget, and their models are merged.

use icpsat_num::{BitVec, Op, Signedness, Sort};
use icpsat_solver::{Answer, Budget, Options, Statistics, solve};
use icpsat_term::{Signature, Term, Terms};

fn answer(terms: &mut Terms, formulas: &[Term]) -> Answer {
    let mut budget = Budget::default().with_ticks(100_000_000);
    solve(terms, formulas, &Options::default(), &mut budget, &mut Statistics::default())
}

#[test]
fn a_small_hard_component_does_not_hide_a_large_easy_one() {
    let mut terms = Terms::default();
    let factors = ["a", "b"].map(|name| {
        let factor = terms.variable(name, Sort::BitVec(32));
        terms.apply(Op::Extend(Signedness::Unsigned, 64), &[factor])
    });
    let (product, prime) =
        (terms.apply(Op::BvMul, &factors), terms.constant(BitVec::new(64, (1u64 << 61) - 1)));
    let mut formulas = vec![terms.apply(Op::Eq, &[product, prime])];

    // Twenty ascending values do not fit in four bits.
    let chain = [(); 20].map(|()| terms.variable("x", Sort::BitVec(4)));
    for pair in chain.windows(2) {
        let descends = terms.apply(Op::BvLe(Signedness::Unsigned), &[pair[1], pair[0]]);
        formulas.push(terms.not(descends));
    }
    assert!(matches!(answer(&mut terms, &formulas), Answer::Unsat));
}

#[test]
fn the_functions_of_all_components_are_in_the_model() {
    let (mut terms, sort) = (Terms::default(), Sort::BitVec(8));
    let formulas = ["f", "g"].map(|name| {
        let function = terms.function(Signature { name: name.into(), arguments: vec![sort], result: sort });
        let [a, b] = ["x", "y"].map(|name| {
            let argument = terms.variable(name, sort);
            terms.call(function, &[argument]).unwrap()
        });
        terms.differ(a, b)
    });
    assert!(
        matches!(answer(&mut terms, &formulas), Answer::Sat(model) if model.satisfies(&terms, &formulas))
    );
}
