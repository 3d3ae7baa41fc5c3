//! Seeded random formulas and call sequences on tiny sorts, against enumeration.

use crate::support::Instance;
use icpsat_num::{Op, Sort};
use icpsat_solver::{Answer, Budget, Options, Solver, Statistics, solve};
use icpsat_term::random::seeds;
use icpsat_term::{Signature, Term, Terms};

impl Instance {
    fn formula(&mut self, size: usize) -> Term {
        self.generator.term(&mut self.terms, &self.variables, Sort::Bool, size)
    }
}

#[test]
fn one_query_agrees_with_enumeration() {
    let mut answers = [0, 0];
    for seed in seeds(1500) {
        let mut instance = Instance::new(seed);
        let formulas = [0; 3].map(|_| instance.formula(8));
        let satisfiable = instance.is_satisfiable(&formulas);
        answers[usize::from(satisfiable)] += 1;
        let options = instance.options();
        match solve(
            &mut instance.terms,
            &formulas,
            &options,
            &mut Budget::default(),
            &mut Statistics::default(),
        ) {
            Answer::Sat(model) => assert!(model.satisfies(&instance.terms, &formulas), "seed {seed}"),
            Answer::Unsat => assert!(!satisfiable, "seed {seed}"),
            Answer::Unknown(reason) => panic!("seed {seed}: {reason:?}"),
        }
    }
    assert!(answers.iter().all(|&count| count > 200), "{answers:?}");
}

#[test]
fn sequences_of_assertions_and_assumptions_agree_with_enumeration() {
    for seed in seeds(400) {
        let mut instance = Instance::new(seed);
        let mut solver = Solver::new(instance.options());
        let mut asserted = Vec::new();
        for _ in 0..8 {
            if instance.generator.rng.u8(..3) == 0 {
                asserted.push(instance.formula(6));
                solver.assert(&mut instance.terms, asserted[asserted.len() - 1]);
            }
            let assumptions =
                Vec::from_iter((0..instance.generator.rng.u8(..4)).map(|_| instance.formula(6)));
            // Short budgets make it pause and go on.
            let answer = loop {
                let mut budget = Budget::default().with_ticks(instance.generator.rng.u64(1..20_000));
                match solver.check(&mut instance.terms, &assumptions, &mut budget) {
                    Answer::Unknown(_) => {}
                    Answer::Sat(model) => break Some(model),
                    Answer::Unsat => break None,
                }
            };
            match answer {
                Some(model) => assert!(
                    model.satisfies(&instance.terms, &[&asserted[..], &assumptions].concat()),
                    "seed {seed}"
                ),
                None => {
                    assert!(
                        solver.core().iter().all(|assumption| assumptions.contains(assumption)),
                        "seed {seed}"
                    );
                    assert!(
                        !instance.is_satisfiable(&[&asserted[..], solver.core()].concat()),
                        "seed {seed}"
                    );
                }
            }
        }
    }
}

#[test]
fn equal_arguments_give_equal_results() {
    let (mut terms, sort) = (Terms::default(), Sort::BitVec(8));
    let function = terms.function(Signature { name: "f".into(), arguments: vec![sort], result: sort });
    let [x, y] = ["x", "y"].map(|name| terms.variable(name, sort));
    let [fx, fy] = [x, y].map(|argument| terms.call(function, &[argument]).unwrap());
    let (differ, same) = (terms.differ(fx, fy), terms.apply(Op::Eq, &[x, y]));
    let mut solver = Solver::new(Options::default());
    let mut check =
        |terms: &mut Terms, formulas: &[Term]| solver.check(terms, formulas, &mut Budget::default());
    assert!(matches!(check(&mut terms, &[differ]), Answer::Sat(model) if model.satisfies(&terms, &[differ])));
    assert!(matches!(check(&mut terms, &[differ, same]), Answer::Unsat));
}
