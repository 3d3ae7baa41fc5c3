//! From terms to a flat program.
//!
//! A depth-first walk emits instructions that each define a fresh virtual register, so a value is made
//! close to its use. A backward scan then gives each a real register for just as long as it lives.
//! Inputs, outputs and constants keep theirs. An instruction reads a lane before it writes that lane, so
//! its target may be one of its operands.

use icpsat_num::{Op, Sort, Value};

use super::LANES;
use super::kernel::Kernel;
use super::registers::{Register, Registers};
use crate::{Function, Id, IdVec, Kind, Term, Terms, id};

/// The work of [`Op::apply`] on one word of one lane, with its conversions, roughly in nanoseconds.
const FALLBACK_TICKS: u64 = 150;

id!(pub(super) FallbackId);

#[derive(Clone, Debug, Default)]
pub(super) struct Program {
    pub(super) instructions: Vec<Instruction>,
    pub(super) fallbacks: IdVec<FallbackId, Fallback>,
    pub(super) ticks: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub(super) action: Action,
    pub(super) target: Register,
    /// A kernel with fewer operands has its last one repeated.
    pub(super) operands: [Register; 3],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Kernel(Kernel),
    Fallback(FallbackId),
}

/// An application that has no kernel.
#[derive(Clone, Debug)]
pub(super) struct Fallback {
    pub(super) head: Head,
    pub(super) operands: Vec<(Register, Sort)>,
    pub(super) result: Sort,
}

impl Fallback {
    fn ticks(&self) -> u64 {
        let widest = self.operands.iter().map(|(_, sort)| sort.width()).fold(self.result.width(), u32::max);
        // A call without a table only fills its row.
        let lanes = if let Head::Call(_) = self.head { 1 } else { LANES as u64 };
        FALLBACK_TICKS * lanes * u64::from(widest.div_ceil(u64::BITS))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Head {
    Identity,
    Op(Op),
    Call(Function),
}

/// The program, and its registers with the constants loaded.
pub(super) fn compile(terms: &Terms, inputs: &[Term], outputs: &[Term]) -> (Program, Registers) {
    let mut compiler = Compiler {
        terms,
        program: Program::default(),
        virtuals: vec![0; terms.count()].into(),
        homes: IdVec::default(),
        stack: Vec::new(),
        constants: Vec::new(),
        fixed: inputs.len() + outputs.len(),
    };
    for (position, &input) in inputs.iter().enumerate() {
        let register = compiler.homes.push(Some(Register::from_index(position)));
        compiler.define(input, register);
    }
    for (position, &output) in outputs.iter().enumerate() {
        compiler.output(output, Register::from_index(inputs.len() + position));
    }
    let mut registers = Registers::new(compiler.allocate());
    for (register, value) in compiler.constants {
        registers.fill(register, value);
    }
    (compiler.program, registers)
}

struct Compiler<'a> {
    terms: &'a Terms,
    program: Program,
    /// One more than the index of a term's virtual register, or zero. The system hands out zeroed pages
    /// lazily, so a small program pays little for a large store.
    virtuals: IdVec<Term, u32>,
    /// The real register of each virtual one, once it has one.
    homes: IdVec<Register, Option<Register>>,
    stack: Vec<Frame>,
    constants: Vec<(Register, &'a Value)>,
    /// The number of real registers that are never reused.
    fixed: usize,
}

/// A term whose first `done` operands are compiled.
struct Frame {
    term: Term,
    done: usize,
    /// The conjunction or disjunction so far. Folding early lets the operands of a long one die at once.
    folded: Option<Register>,
}

impl<'a> Compiler<'a> {
    fn output(&mut self, term: Term, home: Register) {
        let mut register = self.walk(term);
        if self.homes[register].is_some() {
            register = match self.terms.sort(term).is_narrow() {
                true => self.emit(Kernel::Copy, &[register]),
                false => self.fall_back(Head::Identity, term, &[term]),
            };
        }
        self.homes[register] = Some(home);
    }

    /// Compiles a term and returns its virtual register.
    fn walk(&mut self, root: Term) -> Register {
        if self.virtuals[root] == 0 {
            self.stack.push(Frame { term: root, done: 0, folded: None });
        }
        while let Some(mut frame) = self.stack.pop() {
            if let Some(operand) = self.advance(&mut frame) {
                self.stack.push(frame);
                self.stack.push(Frame { term: operand, done: 0, folded: None });
            } else {
                let register = frame.folded.unwrap_or_else(|| self.lower(frame.term));
                self.define(frame.term, register);
            }
        }
        self.register(root)
    }

    /// Passes over the operands that are compiled, and returns the first that is not.
    fn advance(&mut self, frame: &mut Frame) -> Option<Term> {
        let fold = match self.terms.kind(frame.term) {
            Kind::Op(Op::And) => Some(Kernel::And),
            Kind::Op(Op::Or) => Some(Kernel::Or),
            _ => None,
        };
        for &operand in &self.terms.operands(frame.term)[frame.done..] {
            if self.virtuals[operand] == 0 {
                return Some(operand);
            }
            frame.done += 1;
            if let Some(kernel) = fold {
                let next = self.register(operand);
                frame.folded = Some(frame.folded.map_or(next, |so_far| self.emit(kernel, &[so_far, next])));
            }
        }
        None
    }

    /// Compiles a term whose operands are compiled.
    fn lower(&mut self, term: Term) -> Register {
        let terms = self.terms;
        let operands = terms.operands(term);
        match terms.kind(term) {
            Kind::Constant(value) => self.constant(Some(value)),
            Kind::Variable(_) => self.constant(None),
            Kind::Call(function) => self.fall_back(Head::Call(function), term, operands),
            Kind::Op(op) => {
                let Some(&last) = operands.last() else {
                    return self.fall_back(Head::Op(op), term, operands);
                };
                let Some((kernel, then)) = Kernel::select(op, terms.sort(last), terms.sort(term)) else {
                    return self.fall_back(Head::Op(op), term, operands);
                };
                let registers = [0, 1, 2].map(|index| self.register(*operands.get(index).unwrap_or(&last)));
                let first = self.emit(kernel, &registers);
                then.map_or(first, |kernel| self.emit(kernel, &[first]))
            }
        }
    }

    /// A register that always holds `value`, or else the default value.
    fn constant(&mut self, value: Option<&'a Value>) -> Register {
        let home = Register::from_index(self.fixed);
        self.fixed += 1;
        self.constants.extend(value.map(|value| (home, value)));
        self.homes.push(Some(home))
    }

    fn emit(&mut self, kernel: Kernel, operands: &[Register]) -> Register {
        let target = self.homes.push(None);
        let operands = [0, 1, 2].map(|index| operands[index.min(operands.len() - 1)]);
        self.program.instructions.push(Instruction { action: Action::Kernel(kernel), target, operands });
        self.program.ticks += kernel.ticks();
        target
    }

    fn fall_back(&mut self, head: Head, term: Term, operands: &[Term]) -> Register {
        let operands = operands.iter().map(|&operand| (self.register(operand), self.terms.sort(operand)));
        let fallback = Fallback { head, operands: operands.collect(), result: self.terms.sort(term) };
        self.program.ticks += fallback.ticks();
        let action = Action::Fallback(self.program.fallbacks.push(fallback));
        let target = self.homes.push(None);
        self.program.instructions.push(Instruction { action, target, operands: [target; 3] });
        target
    }

    fn define(&mut self, term: Term, register: Register) {
        self.virtuals[term] = register.index() as u32 + 1;
    }

    fn register(&self, term: Term) -> Register {
        Register::from_index(self.virtuals[term] as usize - 1)
    }

    /// Replaces virtual registers by real ones, and returns how many there are.
    fn allocate(&mut self) -> usize {
        let mut count = self.fixed;
        let mut free = Vec::new();
        for instruction in self.program.instructions.iter_mut().rev() {
            instruction.target = self.homes[instruction.target].expect("every result is used");
            if instruction.target.index() >= self.fixed {
                free.push(instruction.target);
            }
            let mut place = |register: &mut Register| {
                *register = *self.homes[*register].get_or_insert_with(|| {
                    free.pop().unwrap_or_else(|| {
                        count += 1;
                        Register::from_index(count - 1)
                    })
                });
            };
            match instruction.action {
                Action::Kernel(_) => instruction.operands.iter_mut().for_each(place),
                Action::Fallback(id) => {
                    self.program.fallbacks[id].operands.iter_mut().for_each(|(register, _)| place(register));
                }
            }
        }
        count
    }
}
