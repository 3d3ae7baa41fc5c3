//! Seeded random formulas with arrays and functions on tiny sorts, against enumeration.

use fastrand::Rng;
use icpsat_num::{ArraySort, Format, Op, Sort};
use icpsat_solver::{Answer, Budget, Options, Partition, Solver, Statistics, Unknown, solve};
use icpsat_term::random::{all_models, all_values, seeds, value};
use icpsat_term::{Function, Kind, Signature, Term, Terms};

struct Instance {
    terms: Terms,
    rng: Rng,
    sort: ArraySort,
    /// Functions of one argument.
    functions: Vec<Function>,
    pool: Vec<Term>,
}

impl Instance {
    fn new(seed: u64) -> Self {
        let (bool, vector, float) = (Sort::Bool, Sort::BitVec, Sort::Float(Format::new(2, 2).unwrap()));
        let parts = [
            (bool, bool),
            (vector(2), bool),
            (vector(1), vector(2)),
            (Sort::Mode, bool),
            (bool, float),
            (float, bool),
        ];
        let kind = seed as usize % 8;
        let (index, element) = parts[kind % parts.len()];
        let sort = ArraySort::new(index, element).unwrap();
        let array = Sort::Array(sort);
        let (variables, functions) = match kind {
            0 => (vec![array, array, array, index, index, element], vec![]),
            1..=3 => (vec![array, array, index, element], vec![]),
            4 => (vec![array, index, index], vec![]),
            5 => (vec![index, index, element, element], vec![]),
            6 => (vec![array, index], vec![(array, bool), (index, array)]),
            _ => (vec![array, index, index], vec![(index, element)]),
        };
        let mut terms = Terms::default();
        let pool = variables.into_iter().map(|sort| terms.variable("x", sort)).collect();
        let declare = |(argument, result)| {
            terms.function(Signature { name: "f".into(), arguments: vec![argument], result })
        };
        let functions = functions.into_iter().map(declare).collect();
        Self { terms, rng: Rng::with_seed(seed), sort, functions, pool }
    }

    fn operand(&mut self, sort: Sort) -> Term {
        let fitting = Vec::from_iter(self.pool.iter().copied().filter(|&term| self.terms.sort(term) == sort));
        let chosen = self.rng.choice(fitting).filter(|_| self.rng.u8(..6) > 0);
        chosen.unwrap_or_else(|| self.terms.constant(value(&mut self.rng, sort)))
    }

    fn apply(&mut self, op: Op, sorts: &[Sort]) -> Term {
        let operands = Vec::from_iter(sorts.iter().map(|&sort| self.operand(sort)));
        self.terms.apply(op, &operands)
    }

    fn grow(&mut self) {
        let (array, index, element) = (Sort::Array(self.sort), self.sort.index(), self.sort.element());
        let term = match (self.rng.u8(..12), self.rng.choice(self.functions.clone())) {
            (0..4, Some(function)) => {
                let argument = self.operand(self.terms.signature(function).arguments[0]);
                self.terms.call(function, &[argument]).unwrap()
            }
            (0 | 4, _) if matches!(index, Sort::BitVec(_)) => self.apply(Op::BvAdd, &[index, index]),
            (0..3 | 5 | 6, _) => self.apply(Op::Store, &[array, index, element]),
            (7, _) => self.apply(Op::Ite, &[Sort::Bool, array, array]),
            (8, _) => self.apply(Op::ConstArray(self.sort), &[element]),
            (9, _) => self.apply(Op::Eq, &[array, array]),
            _ => self.apply(Op::Select, &[array, index]),
        };
        self.pool.push(term);
    }

    fn formula(&mut self) -> Term {
        (0..4).for_each(|_| self.grow());
        let literals = Vec::from_iter((0..self.rng.u8(1..3)).map(|_| {
            let sorts = [Sort::Array(self.sort), self.sort.element()];
            let sort = self.rng.choice(sorts).unwrap();
            let atom = self.apply(Op::Eq, &[sort, sort]);
            if self.rng.u8(..3) == 0 { self.terms.not(atom) } else { atom }
        }));
        self.terms.any(&literals)
    }

    fn is_satisfiable(&self, formulas: &[Term]) -> bool {
        let mut models = Vec::from_iter(all_models(&self.terms, &self.terms.variables(formulas)));
        let cone = self.terms.cone(formulas);
        for &function in self
            .functions
            .iter()
            .filter(|&&it| cone.iter().any(|&term| self.terms.kind(term) == Kind::Call(it)))
        {
            let signature = self.terms.signature(function);
            for argument in all_values(signature.arguments[0]) {
                for model in std::mem::take(&mut models) {
                    for result in all_values(signature.result) {
                        let mut model = model.clone();
                        model.functions.set(function, vec![argument.clone()], result);
                        models.push(model);
                    }
                }
            }
        }
        models.iter().any(|model| model.satisfies(&self.terms, formulas))
    }
}

#[test]
fn one_query_agrees_with_enumeration() {
    let mut answers = [0, 0];
    for seed in seeds(240) {
        let mut instance = Instance::new(seed);
        let formulas = [0; 5].map(|_| instance.formula());
        let (options, mut statistics) = (Options::default(), Statistics::default());
        let answer = solve(&mut instance.terms, &formulas, &options, &mut Budget::default(), &mut statistics);
        answers[usize::from(matches!(answer, Answer::Unsat))] += 1;
        match answer {
            Answer::Sat(model) => assert!(model.satisfies(&instance.terms, &formulas), "seed {seed}"),
            Answer::Unsat => assert!(!instance.is_satisfiable(&formulas), "seed {seed}"),
            Answer::Unknown(reason) => panic!("seed {seed}: {reason:?}"),
        }
    }
    assert!(answers.iter().all(|&count| count > 30), "{answers:?}");
}

#[test]
fn sequences_of_assertions_and_assumptions_agree_with_enumeration() {
    for seed in seeds(96) {
        let mut instance = Instance::new(seed);
        let mut solver = Solver::new(Options { hasty: instance.rng.bool(), ..Options::default() });
        let mut asserted = Vec::new();
        for _ in 0..4 {
            let [assertion, assumptions @ ..] = [0; 3].map(|_| instance.formula());
            solver.assert(&mut instance.terms, assertion);
            asserted.push(assertion);
            // Short budgets make it pause and go on.
            let answer = loop {
                let mut budget = Budget::default().with_ticks(instance.rng.u64(1..50_000));
                match solver.check(&mut instance.terms, &assumptions, &mut budget) {
                    Answer::Unknown(Unknown::Budget) => {}
                    answer => break answer,
                }
            };
            match answer {
                Answer::Sat(model) => assert!(
                    model.satisfies(&instance.terms, &[&asserted[..], &assumptions].concat()),
                    "seed {seed}"
                ),
                Answer::Unsat => {
                    assert!(!instance.is_satisfiable(&[&asserted[..], solver.core()].concat()), "seed {seed}")
                }
                Answer::Unknown(reason) => panic!("seed {seed}: {reason:?}"),
            }
        }
    }
}

#[test]
fn interpolants_separate_and_mention_only_shared_variables() {
    let mut refuted = 0;
    for seed in seeds(96) {
        let mut instance = Instance::new(seed);
        let mut solver = Solver::new(Options { log_proof: true, ..Options::default() });
        let [a, b] = [0, 1].map(|partition| {
            let formulas = [0; 3].map(|_| instance.formula());
            let part = instance.terms.all(&formulas);
            solver.set_partition(Partition(partition));
            solver.assert(&mut instance.terms, part);
            part
        });
        match solver.check(&mut instance.terms, &[], &mut Budget::default()) {
            Answer::Sat(model) => assert!(model.satisfies(&instance.terms, &[a, b]), "seed {seed}"),
            Answer::Unknown(reason) => assert_eq!(reason, Unknown::Incomplete),
            Answer::Unsat => {
                let proof = solver.proof().unwrap();
                let interpolant = solver.interpolant(&mut instance.terms, &proof, Partition(1));
                let denial = instance.terms.not(interpolant);
                assert!(
                    !instance.is_satisfiable(&[a, denial]) && !instance.is_satisfiable(&[interpolant, b]),
                    "seed {seed}"
                );
                let [in_a, in_b, used] = [a, b, interpolant].map(|it| instance.terms.variables(&[it]));
                assert!(used.iter().all(|it| in_a.contains(it) && in_b.contains(it)), "seed {seed}");
                refuted += 1;
            }
        }
    }
    assert!(refuted > 15, "{refuted}");
}

#[test]
fn rewriting_keeps_every_value() {
    for seed in seeds(300) {
        let mut instance = Instance::new(seed);
        (0..60).for_each(|_| instance.grow());
        let Instance { mut terms, mut rng, pool, .. } = instance;
        let mut images = icpsat_term::TermMap::new();
        let rewritten = Vec::from_iter(pool.iter().map(|&term| terms.simplify(term, &mut images)));
        for _ in 0..4 {
            let variables =
                terms.variables(&pool).into_iter().map(|it| (it, value(&mut rng, terms.sort(it))));
            let model = icpsat_term::Model { variables: variables.collect(), ..Default::default() };
            let values = model.values(&terms, &[&pool[..], &rewritten].concat());
            assert!(pool.iter().zip(&rewritten).all(|(a, b)| values[a] == values[b]), "seed {seed}");
        }
    }
}

#[test]
fn proofs_with_arrays_and_functions_are_accepted() {
    let mut proofs = String::new();
    for seed in seeds(600) {
        let (mut instance, mut formulas) = (Instance::new(seed), Vec::new());
        proofs.extend((0..8).find_map(|_| {
            formulas.push(instance.formula());
            crate::support::checked::checked_proof(&instance.terms, &formulas, &Options::default())
        }));
    }
    for lemma in ["congruent", "read", "agree", "agree-elsewhere", "differ"] {
        assert!(proofs.contains(&format!("lemma {lemma} ")), "{lemma}");
    }
}
