//! Evaluation of terms at [`LANES`] points at once.
//!
//! Terms are compiled to a flat program over registers, each a [`Row`] with one [`word`] a point. Common
//! operators are loops that the compiler turns into vector instructions. All others, and all sorts that
//! are not narrow, go lane by lane through [`Op::apply`](icpsat_num::Op::apply), so every term compiles
//! and every result is the one that [`Model::value`](crate::Model::value) gives. The exception is a result
//! that is [unknown](Value::Unknown), which only numbers can cause: it becomes the default value.
//!
//! ```
//! use icpsat_num::{BitVec, Op, Sort};
//! use icpsat_term::lanes::Evaluator;
//! use icpsat_term::{Functions, Terms};
//!
//! let mut terms = Terms::default();
//! let x = terms.variable("x", Sort::BitVec(8));
//! let twice = terms.apply(Op::BvAdd, &[x, x]);
//! let mut evaluator = Evaluator::new(&terms, &[x], &[twice]);
//! evaluator.set(0, 5, &BitVec::new(8, 3u8).into());
//! for _ in 0..4 {
//!     evaluator.run(&Functions::default());
//!     evaluator.feed(0, 0);
//! }
//! assert_eq!(evaluator.output(0)[5], 48);
//! ```

mod compile;
mod execute;
mod kernel;
mod registers;
pub mod word;

use icpsat_num::{Sort, Value};

use self::compile::Program;
use self::registers::{Register, Registers};
use crate::{Functions, Id, Term, Terms};

/// Points evaluated at once: enough to hide the decoding of an instruction, and few enough that a
/// hundred registers fit the first-level cache.
pub const LANES: usize = 32;

/// A [`word`] for each lane.
pub type Row = [u64; LANES];

/// A compiled program with its registers. Inputs and outputs are named by their positions in the lists
/// given to [`Self::new`].
#[derive(Clone, Debug)]
pub struct Evaluator {
    program: Program,
    /// First the inputs, then the outputs. No two of these share a register.
    registers: Registers,
    input_sorts: Vec<Sort>,
    output_sorts: Vec<Sort>,
}

impl Evaluator {
    /// Compiles `outputs` as functions of `inputs`, which are distinct terms, usually variables.
    ///
    /// Inputs start with their sort's default value, and all other variables keep it.
    pub fn new(terms: &Terms, inputs: &[Term], outputs: &[Term]) -> Self {
        let (program, registers) = compile::compile(terms, inputs, outputs);
        let sorts = |list: &[Term]| list.iter().map(|&term| terms.sort(term)).collect();
        Self { program, registers, input_sorts: sorts(inputs), output_sorts: sorts(outputs) }
    }

    /// Computes the outputs in every lane. The inputs stay as they are.
    pub fn run(&mut self, functions: &Functions) {
        execute::execute(&self.program, &mut self.registers, functions);
    }

    /// The work of one run without function tables, roughly in nanoseconds.
    pub fn ticks(&self) -> u64 {
        self.program.ticks
    }

    /// The words of a narrow input.
    #[inline]
    pub fn input(&self, input: usize) -> &Row {
        self.registers.row(self.input_register(input))
    }

    /// The words of a narrow input. Each word written must be the [`word`] of a value of its sort.
    #[inline]
    pub fn input_mut(&mut self, input: usize) -> &mut Row {
        self.registers.row_mut(self.input_register(input))
    }

    /// The words of a narrow output after the last run.
    #[inline]
    pub fn output(&self, output: usize) -> &Row {
        self.registers.row(self.output_register(output))
    }

    /// Sets an input in one lane.
    pub fn set(&mut self, input: usize, lane: usize, value: &Value) {
        debug_assert_eq!(value.sort(), self.input_sorts[input]);
        self.registers.set(self.input_register(input), lane, value);
    }

    /// Sets an input in every lane.
    pub fn fill(&mut self, input: usize, value: &Value) {
        debug_assert_eq!(value.sort(), self.input_sorts[input]);
        self.registers.fill(self.input_register(input), value);
    }

    /// The value of an input in one lane.
    pub fn input_value(&self, input: usize, lane: usize) -> Value {
        self.registers.get(self.input_register(input), self.input_sorts[input], lane)
    }

    /// The value of an output in one lane after the last run.
    pub fn output_value(&self, output: usize, lane: usize) -> Value {
        self.registers.get(self.output_register(output), self.output_sorts[output], lane)
    }

    /// Copies an output to an input of the same sort, in every lane. No output changes before the next
    /// run, so several calls make a simultaneous assignment.
    #[inline]
    pub fn feed(&mut self, output: usize, input: usize) {
        debug_assert_eq!(self.output_sorts[output], self.input_sorts[input]);
        let (from, to) = (self.output_register(output), self.input_register(input));
        self.registers.copy(from, to, self.input_sorts[input]);
    }

    /// Sets an input to an input of another evaluator, of the same sort, in every lane.
    #[inline]
    pub fn copy_input(&mut self, input: usize, source: &Self, source_input: usize) {
        if self.input_sorts[input].is_narrow() {
            *self.input_mut(input) = *source.input(source_input);
        } else {
            (0..LANES).for_each(|lane| self.set(input, lane, &source.input_value(source_input, lane)));
        }
    }

    #[inline]
    fn input_register(&self, input: usize) -> Register {
        debug_assert!(input < self.input_sorts.len());
        Register::from_index(input)
    }

    #[inline]
    fn output_register(&self, output: usize) -> Register {
        debug_assert!(output < self.output_sorts.len());
        Register::from_index(self.input_sorts.len() + output)
    }
}
