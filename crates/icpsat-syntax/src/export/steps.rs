//! A system as SMT-LIB definitions over one state or two, and the scripts that unroll them.
//!
//! The definitions come before any state is declared, so they can mention nothing but their parameters and
//! the uninterpreted functions. Each command takes one line.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use icpsat_term::{Function, System, Term, Terms};

use super::application;
use crate::smtlib::{Writer, sort_text, string_text};

const INVARIANT: &str = "invariant";

/// The queries of an unrolling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queries {
    /// For each depth, whether a run reaches the target there: `sat` means unsafe.
    Bmc,
    /// For each k, whether k states outside the target can lead into it: `unsat` means safe, unless it is
    /// reached at a depth below k.
    Induction,
    /// The former, and then the latter.
    Both,
}

impl Queries {
    /// Every choice.
    pub const ALL: [Self; 3] = [Self::Bmc, Self::Induction, Self::Both];

    /// The name on the command line, and in the script.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bmc => "bmc",
            Self::Induction => "induction",
            Self::Both => "both",
        }
    }
}

/// Writes one script about one system.
pub struct Steps<'a> {
    terms: &'a Terms,
    system: &'a System,
    writer: Writer,
    /// The logic and the functions.
    header: String,
    /// The symbols of the variables, for each step so far.
    states: Vec<Vec<String>>,
}

impl<'a> Steps<'a> {
    /// A writer of a script that declares these functions, among which must be those of the system.
    pub fn new(terms: &'a Terms, system: &'a System, functions: &[Function]) -> Self {
        let mut writer = Writer::default();
        for name in [INVARIANT, "constraint", "init", "trans"] {
            writer.fresh_symbol(name);
        }
        for variable in &system.variables {
            writer.variable_symbol(terms, variable.current);
        }
        let mut header = format!("(set-logic {})\n", Writer::logic(terms));
        header.extend(functions.iter().map(|&function| writer.function_declaration(terms, function)));
        Self { terms, system, writer, header, states: Vec::new() }
    }

    /// A formula over the current variables, as [`Self::certificate`] takes it.
    pub fn term(&self, formula: Term) -> String {
        self.writer.clone().term(self.terms, formula)
    }

    /// Three queries, which are all unsatisfiable if the term is an invariant by `k`-induction and excludes
    /// every target. Nothing else in the script depends on the term, and `k` is at least 1.
    pub fn certificate(mut self, invariant: &str, k: usize) -> String {
        let parameters = self.writer.parameters(self.terms, &self.currents());
        let (definitions, targets) = self.definitions();
        let declarations = String::from_iter((0..=k).map(|step| self.declare(step)));
        let holds = |step| self.at(INVARIANT, step);
        let state = |step| self.at("constraint", step);

        // A run may end early, so a step is required only by the failures that follow it.
        let later = |step| format!("(or (not {}) (and {} ", holds(step - 1), self.arrival(step));
        let fails = String::from_iter((1..k).map(later)) + &format!("(not {})", holds(k - 1));
        let base = [state(0), self.at("init", 0), fails + &"))".repeat(k - 1)];
        let mut step = vec![state(0)];
        step.extend((1..=k).flat_map(|step| [holds(step - 1), self.arrival(step)]));
        step.push(format!("(not {})", holds(k)));
        let reached = match &Vec::from_iter(targets.iter().map(|target| self.at(target, 0)))[..] {
            [only] => only.clone(),
            several => format!("(or {})", several.join(" ")),
        };
        [
            format!("{}(define-fun {INVARIANT} ({parameters}) Bool {invariant})\n", self.header),
            definitions,
            declarations,
            format!("; It holds in the first k states of every run.\n{}", query(&base)),
            format!("; It holds in a state whenever it held in the k before.\n{}", query(&step)),
            format!("; It excludes the target.\n{}", query(&[state(0), holds(0), reached])),
        ]
        .concat()
    }

    /// The tokens of the invariant's term, among those of a certificate.
    pub fn invariant_in<'t>(tokens: &'t [&'t str]) -> Option<&'t [&'t str]> {
        let name = tokens.windows(2).position(|pair| pair == ["define-fun", INVARIANT])? + 1;
        let parameters_and_more = &tokens[name + 1..];
        let term_and_more = parameters_and_more.get(first_expression(parameters_and_more)?.len() + 1..)?;
        first_expression(term_and_more)
    }

    /// Writes an incremental script with the queries for each target in turn, each after an `echo` that names it.
    /// Induction starts at k = 1 and goes as far as the depths do.
    pub fn unroll(
        mut self,
        queries: Queries,
        depths: RangeInclusive<usize>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let (definitions, targets) = self.definitions();
        write!(out, "{}{definitions}", self.header)?;
        // A lone unrolling is not pushed, since solvers simplify the outermost assertions best.
        let is_alone = targets.len() == 1 && queries != Queries::Both;
        for (target, symbol) in self.system.targets.iter().zip(&targets) {
            for part in [Queries::Bmc, Queries::Induction] {
                if queries != part && queries != Queries::Both {
                    continue;
                }
                out.write_all(if is_alone { b"" } else { b"(push 1)\n" })?;
                let first = if part == Queries::Bmc { *depths.start() } else { 1 };
                for step in 0..=*depths.end() {
                    out.write_all(self.extension(part, symbol, step).as_bytes())?;
                    if step >= first {
                        let label = string_text(&format!("{} {step} {}", part.name(), target.name));
                        write!(out, "(echo {label})\n{}", query(&[self.at(symbol, step)]))?;
                    }
                }
                out.write_all(if is_alone { b"" } else { b"(pop 1)\n" })?;
            }
        }
        Ok(())
    }

    /// The commands that add a state to an unrolling.
    fn extension(&mut self, part: Queries, target: &str, step: usize) -> String {
        let declarations = self.declare(step);
        let facts = match (part, step) {
            (Queries::Bmc, 0) => vec![self.at("constraint", 0), self.at("init", 0)],
            (Queries::Bmc, _) => vec![self.arrival(step)],
            (_, 0) => vec![self.at("constraint", 0)],
            _ => vec![format!("(not {})", self.at(target, step - 1)), self.arrival(step)],
        };
        declarations + &assertions(&facts)
    }

    fn currents(&self) -> Vec<Term> {
        self.system.variables.iter().map(|variable| variable.current).collect()
    }

    /// The definitions of the system's formulas, and the symbols of its targets.
    fn definitions(&mut self) -> (String, Vec<String>) {
        let (currents, Self { terms, system, writer, .. }) = (self.currents(), self);
        let both = Vec::from_iter(currents.iter().copied().chain(system.variables.iter().map(|it| it.next)));
        let mut text = writer.definition(terms, "constraint", &currents, system.constraint);
        text += &writer.definition(terms, "init", &currents, system.init);
        text += &writer.definition(terms, "trans", &both, system.trans);
        let symbols = Vec::from_iter(system.targets.iter().map(|_| writer.fresh_symbol("target")));
        for (target, symbol) in system.targets.iter().zip(&symbols) {
            text += &writer.definition(terms, symbol, &currents, target.condition);
        }
        (text, symbols)
    }

    /// The declarations of a state. Those before it must have been declared.
    fn declare(&mut self, step: usize) -> String {
        let (currents, Self { terms, writer, states, .. }) = (self.currents(), self);
        if step == states.len() {
            let copy = |&it| writer.fresh_symbol(&format!("{}@{step}", terms.name(it).expect("a variable")));
            states.push(currents.iter().map(copy).collect());
        }
        let line = |(symbol, it)| format!("(declare-fun {symbol} () {})\n", sort_text(terms.sort(it)));
        states[step].iter().zip(currents).map(line).collect()
    }

    fn at(&self, definition: &str, step: usize) -> String {
        application(definition, &self.states[step])
    }

    /// That a state is a successor of the one before.
    fn arrival(&self, step: usize) -> String {
        let trans = application("trans", &self.states[step - 1..=step].concat());
        format!("(and {trans} {})", self.at("constraint", step))
    }
}

fn assertions(formulas: &[String]) -> String {
    formulas.iter().map(|formula| format!("(assert {formula})\n")).collect()
}

fn query(formulas: &[String]) -> String {
    format!("(push 1)\n{}(check-sat)\n(pop 1)\n", assertions(formulas))
}

/// The first token, or the list that it opens.
fn first_expression<'t>(tokens: &'t [&'t str]) -> Option<&'t [&'t str]> {
    let mut depth = 0;
    let last = tokens.iter().position(|&token| {
        depth += isize::from(token == "(") - isize::from(token == ")");
        depth <= 0
    })?;
    Some(&tokens[..=last])
}
