//! Writing a proof for the checker: first what its terms, gates and variables are, then its steps.
//!
//! The checker makes the same terms and gates in the same order, so both go by their numbers. Only the steps
//! that the refutation needs are written, each into a slot that is used again after its last reader.

use std::io::{self, Write};

use icpsat_check::format::{self, Line, Literal, Slot, VERSION, Writer};
use icpsat_term::{Id, IdVec, Kind, Term, TermMap, Terms};

use super::{Basis, Entry, StepId, slice};
use crate::encode::Encoder;
use crate::{Lit, Side, Solver, Var};

/// What [`prove`](crate::prove) keeps of an unsatisfiable query.
pub struct Refutation {
    pub(crate) terms: Terms,
    pub(crate) origin: Origin,
}

/// How a query was refuted.
pub(crate) struct Origin {
    /// The steps of preprocessing, and the number of terms after them.
    pub(crate) steps: usize,
    pub(crate) input: usize,
    /// The solver of the component without a model.
    pub(crate) solver: Box<Solver>,
}

impl Refutation {
    /// Writes the proof, as that of the query with this number in its input.
    pub fn write(&mut self, query: usize, sink: impl Write) -> io::Result<()> {
        let Self { terms, origin: Origin { steps, input, solver } } = self;
        let mut writer = Writer::new(sink);
        writer.write(&Line::Header(VERSION, query))?;
        writer.write(&Line::Preprocess(*steps, *input))?;
        let meanings = solver.theories.variables(terms);
        for term in (*input..terms.count()).map(Term::from_index) {
            writer.write(&definition(terms, term, &meanings)?)?;
        }
        for lemma in solver.theories.lemmas().iter().copied().chain(solver.portfolio.lemmas()) {
            writer.write(&Line::Lemma(lemma))?;
        }
        if !meanings.is_empty() {
            writer.write(&Line::Lower)?;
        }
        let (encoder, goal) = solver.portfolio.refuter().expect("the query was refuted");
        encoder.describe().try_for_each(|line| writer.write(&line))?;
        write_steps(encoder, goal, &mut writer)
    }
}

fn definition(terms: &Terms, term: Term, meanings: &TermMap<Line>) -> io::Result<Line> {
    match terms.kind(term) {
        Kind::Constant(value) => Ok(match value.to_ratio() {
            Some(number) => Line::Number(value.sort(), number),
            None => Line::Constant(value.sort(), value.ordinal()),
        }),
        Kind::Op(op) => Ok(Line::Apply(op, terms.operands(term).to_vec())),
        Kind::Variable(_) => Ok(meanings.get(&term).cloned().unwrap_or(Line::Fresh(terms.sort(term)))),
        Kind::Call(_) => Err(io::Error::other("the format has no way to add a call")),
    }
}

fn write_steps(encoder: &mut Encoder, goal: StepId, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let units = encoder.engine.derive_units(goal);
    let (log, unit) = (&encoder.engine.proof, |root| encoder.engine.unit(&units, root));
    let (order, mut readers) = log.needed(goal, unit);
    let mut slots: IdVec<StepId, Slot> = vec![Slot::from_index(0); readers.len()].into();
    let (mut free, mut unused) = (Vec::new(), (0..).map(Slot::from_index));
    for step in order {
        let mut read = |step: StepId| {
            readers[step] -= 1;
            free.extend((readers[step] == 0).then_some(slots[step]));
            slots[step]
        };
        let chain = log.first(step).map(|first| {
            (read(first), log.links(step, unit).map(|(side, other)| (side.into(), read(other))).collect())
        });
        let slot = free.pop().or_else(|| unused.next()).expect("slots do not run out");
        slots[step] = slot;
        writer.write(&match (chain, &log.entries[step]) {
            (Some((first, links)), _) => Line::Resolve(slot, first, links),
            (None, Entry::Leaf { basis, lits, .. }) => {
                let rule = match *basis {
                    Basis::Unstated => return Err(io::Error::other("the format has no rule for a step")),
                    Basis::Definition(var) => encoder.rule_of(var),
                    Basis::Formula(formula) => format::Rule::Term(formula),
                    Basis::Gate(node) => format::Rule::Gate(node),
                    Basis::Bit(term, index) => format::Rule::Bit(term, index),
                    Basis::Argument(id) => log.arguments[id].rule(|var| encoder.term_of(var)),
                    Basis::Equation(term, [below, above]) => format::Rule::Equation(term, below, above),
                    Basis::MeanValue(formula) => format::Rule::MeanValue(formula),
                    Basis::Farkas(id) => format::Rule::Linear(
                        log.sums[id]
                            .iter()
                            .map(|(limit, weight)| (limit.source, limit.multiplier(weight)))
                            .collect(),
                    ),
                };
                Line::Leaf(slot, rule, slice(&log.lits, lits).iter().map(|&lit| lit.into()).collect())
            }
            (None, Entry::Chain { .. }) => unreachable!("a chain has a first step"),
        })?;
    }
    writer.write(&Line::End(slots[goal]))
}

impl From<Var> for format::Variable {
    fn from(var: Var) -> Self {
        Self::from_index(var.index())
    }
}

impl From<Side> for format::Side {
    fn from(side: Side) -> Self {
        Self::from_index(side.index())
    }
}

impl From<Lit> for Literal {
    fn from(lit: Lit) -> Self {
        Self(lit.side().into(), lit.bound())
    }
}
