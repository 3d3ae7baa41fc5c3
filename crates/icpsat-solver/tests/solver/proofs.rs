//! Proofs and interpolants of seeded random formulas, checked by resolution and by enumeration.

use crate::support::Instance;
use icpsat_solver::{Answer, Budget, Lit, Options, Partition, Proof, Solver, Step, StepId};
use icpsat_term::random::seeds;
use icpsat_term::{IdVec, Term};

const PARTITIONS: usize = 3;

struct Refuted {
    instance: Instance,
    parts: Vec<Term>,
    solver: Solver,
    proof: Proof,
}

/// Three parts that each have a model, grown until together they have none. The first is assumed.
fn refuted(seed: u64) -> Option<Refuted> {
    let mut instance = Instance::new(seed);
    let parts = instance.contradicting_parts(PARTITIONS)?;
    let mut solver = Solver::new(Options { log_proof: true, ..instance.options() });
    for index in [2, 1] {
        solver.set_partition(Partition(index as u32));
        solver.assert(&mut instance.terms, parts[index]);
    }
    solver.set_partition(Partition(0));
    // An earlier query leaves learned clauses behind.
    let opposite = instance.terms.not(parts[0]);
    solver.check(&mut instance.terms, &[opposite], &mut Budget::default());
    let assumptions = instance.terms.conjuncts(&parts[..1]);
    let answer = solver.check(&mut instance.terms, &assumptions, &mut Budget::default());
    assert!(matches!(answer, Answer::Unsat), "seed {seed}");
    let proof = solver.proof().unwrap();
    Some(Refuted { instance, parts, solver, proof })
}

/// Whether each leaf follows from its part and the resolutions end in the empty clause.
fn is_valid(Refuted { instance, parts, solver, proof }: &mut Refuted) -> bool {
    let mut clauses = IdVec::<StepId, Vec<Lit>>::default();
    for step in proof.steps.iter() {
        let clause = match step {
            Step::Leaf(partition, lits) => {
                let mut denial: Vec<Term> =
                    lits.iter().map(|&lit| solver.formula(&mut instance.terms, !lit)).collect();
                denial.push(parts[partition.0 as usize]);
                if instance.is_satisfiable(&denial) {
                    return false;
                }
                lits.clone()
            }
            Step::Resolution(first, links) => {
                links.iter().fold(clauses[*first].clone(), |mut clause, &(side, other)| {
                    let (pivots, rest): (Vec<Lit>, Vec<Lit>) =
                        clauses[other].iter().partition(|lit| lit.side() == side);
                    clause.retain(|&lit| !pivots.iter().all(|pivot| pivot.implies(!lit)));
                    clause.extend(rest);
                    clause
                })
            }
        };
        clauses.push(clause);
    }
    clauses.last().unwrap().is_empty()
}

#[test]
fn proofs_check_and_spoiled_ones_do_not() {
    let (mut checked, mut refused) = (0, 0);
    for (seed, mut refuted) in seeds(60).filter_map(|seed| Some((seed, refuted(seed)?))) {
        assert!(is_valid(&mut refuted), "seed {seed}");
        checked += 1;
        for step in refuted.proof.steps.iter_mut() {
            if let Step::Leaf(_, lits) = step {
                lits.pop();
            }
        }
        refused += usize::from(!is_valid(&mut refuted));
    }
    assert!(checked > 30 && refused * 10 >= checked * 9, "{refused} of {checked}");
}

#[test]
fn interpolants_form_a_sequence_over_shared_variables() {
    let mut proper = 0;
    for (seed, refuted) in seeds(120).filter_map(|seed| Some((seed, refuted(seed)?))) {
        let Refuted { mut instance, parts, mut solver, proof } = refuted;
        let interpolant = |cut| solver.interpolant(&mut instance.terms, &proof, Partition(cut as u32));
        let mut sequence = Vec::from_iter((1..=PARTITIONS).map(interpolant));
        assert_eq!(sequence.pop(), Some(Term::FALSE), "seed {seed}");
        assert!(instance.is_sequence(&parts, &sequence), "seed {seed}");
        proper += sequence.iter().filter(|&&it| !instance.terms.variables(&[it]).is_empty()).count();
    }
    assert!(proper > 50, "{proper}");
}
