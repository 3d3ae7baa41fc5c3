//! Random instances over tiny sorts, and their truth by enumeration.

pub(crate) mod checked;
pub(crate) mod parts;

use icpsat_num::{Format, Sort};
use icpsat_solver::{Options, Technique};
use icpsat_term::lanes::{Evaluator, LANES};
use icpsat_term::random::{Generator, all_values};
use icpsat_term::{Functions, Term, Terms};

pub(crate) struct Instance {
    pub(crate) terms: Terms,
    pub(crate) variables: Vec<Term>,
    pub(crate) generator: Generator,
}

impl Instance {
    pub(crate) fn new(seed: u64) -> Self {
        let float = |exponent, significand| Sort::Float(Format::new(exponent, significand).unwrap());
        let (bool, vector) = (Sort::Bool, Sort::BitVec);
        let sorts = match seed % 5 {
            0 => vec![float(3, 3), float(3, 3), bool],
            1 => vec![float(2, 2), float(2, 2), float(2, 2), bool],
            2 => vec![vector(4), vector(4), vector(2), vector(2), bool],
            3 => vec![float(2, 3), vector(5), bool, bool],
            _ => vec![float(2, 2), float(3, 3), vector(2), bool],
        };
        let mut terms = Terms::default();
        let variables = sorts.iter().map(|&sort| terms.variable("x", sort)).collect();
        let mut distinct = sorts;
        distinct.dedup();
        Self { terms, variables, generator: Generator::new(seed, &distinct) }
    }

    pub(crate) fn options(&mut self) -> Options {
        let rng = &mut self.generator.rng;
        let without = Technique::ALL.into_iter().filter(|_| rng.u8(..3) == 0).collect();
        Options {
            seed: rng.u64(..),
            jobs: if rng.u8(..8) == 0 { 3 } else { 1 },
            log_proof: rng.bool(),
            without,
            hasty: rng.u8(..4) > 0,
            ..Options::default()
        }
    }

    pub(crate) fn is_satisfiable(&mut self, formulas: &[Term]) -> bool {
        let (formula, variables) = (self.terms.all(formulas), self.terms.variables(formulas));
        let values: Vec<_> =
            variables.iter().map(|&variable| all_values(self.terms.sort(variable))).collect();
        let mut evaluator = Evaluator::new(&self.terms, &variables, &[formula]);
        (0..values.iter().map(Vec::len).product()).step_by(LANES).any(|first: usize| {
            for lane in 0..LANES {
                let mut code = first + lane;
                for (input, choices) in values.iter().enumerate() {
                    evaluator.set(input, lane, &choices[code % choices.len()]);
                    code /= choices.len();
                }
            }
            evaluator.run(&Functions::default());
            evaluator.output(0).iter().any(|&word| word != 0)
        })
    }
}
