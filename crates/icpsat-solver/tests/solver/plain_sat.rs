//! The core on propositional formulas, against Varisat. These are large enough to restart and reduce.

use icpsat_num::Sort;
use icpsat_solver::{Answer, Budget, Options, Solver, Technique};
use icpsat_term::{Term, Terms};
use varisat::ExtendFormula;

#[test]
fn random_three_sat_agrees_with_varisat() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut satisfiable, mut conflicts) = (0, 0);
    for round in 0..40 {
        let count = 40 + 4 * round;
        let mut terms = Terms::default();
        let variables: Vec<Term> = (0..count).map(|_| terms.variable("b", Sort::Bool)).collect();
        let mut solver = Solver::new(Options {
            log_proof: round % 2 == 0,
            without: vec![Technique::LocalSearch],
            ..Options::default()
        });
        let mut oracle = varisat::Solver::new();
        let mut clauses = Vec::new();
        for _ in 0..count * 426 / 100 {
            let lits = [0; 3].map(|_| (rng.usize(..count), rng.bool()));
            oracle.add_clause(&lits.map(|(index, positive)| varisat::Lit::from_index(index, positive)));
            let lits = lits.map(
                |(index, positive)| if positive { variables[index] } else { terms.not(variables[index]) },
            );
            clauses.push(terms.any(&lits));
        }
        clauses.iter().for_each(|&clause| solver.assert(&mut terms, clause));
        match solver.check(&mut terms, &[], &mut Budget::default()) {
            Answer::Sat(model) => {
                assert!(model.satisfies(&terms, &clauses));
                satisfiable += 1;
            }
            Answer::Unsat => assert!(!oracle.solve().unwrap()),
            Answer::Unknown(reason) => panic!("{reason:?}"),
        }
        conflicts = conflicts.max(solver.statistics().conflicts);
    }
    assert!(
        (5..35).contains(&satisfiable) && conflicts > 2000,
        "{satisfiable} satisfiable, {conflicts} conflicts"
    );
}
