//! The interpolation commands, in the forms of several solvers, and the text of their results.
//!
//! The standard has no such command. The forms differ in their first argument, so none is ambiguous.

use icpsat_term::{Term, Terms};

use super::lexer::{Cursor, Token};
use super::reader::Parser;
use super::{Expression, Reader, Result, Writer};

/// A request for interpolants. A label is the name of an assertion or of a group, without quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// One interpolant, between the assertions with these labels and all others.
    Binary(Vec<String>),
    /// An interpolant after each of these parts. The other assertions are the last part.
    Sequence {
        /// The labels of each part.
        parts: Vec<Vec<String>>,
        /// Those labels of the last part that were spelled out.
        last: Vec<String>,
    },
    /// A definition of `name` that the assertions imply and that implies the conjecture.
    Conjecture {
        /// The name to define, without quotes.
        name: String,
        /// What the assertions are to imply.
        conjecture: Expression,
    },
}

impl Parser<'_> {
    /// The arguments of `get-interpolant`: `(A B)`, or a new name and a conjecture.
    pub(super) fn interpolant(&mut self) -> Result<Interpolation> {
        if self.cursor.token == Token::Open {
            return self.list(Self::part_label).map(Interpolation::Binary);
        }
        let name = self.cursor.symbol("a list of assertions, or a name for the interpolant")?;
        if self.reader.symbols.find(name.text).and_then(|id| self.reader.symbols.meaning(id)).is_some() {
            return Err(name.error("is taken: expected a list of assertions, or a new name"));
        }
        Ok(Interpolation::Conjecture { name: name.text.to_owned(), conjecture: self.formula()? })
    }

    /// The arguments of `get-interpolants`: `(A) (B C)` before an implied last part, or `A (and B C) D`.
    pub(super) fn interpolants(&mut self) -> Result<Interpolation> {
        let start = self.cursor.start();
        let (first, is_list) = self.part()?;
        let mut parts = vec![first];
        while self.cursor.token != Token::Close {
            let start = self.cursor.start();
            match self.part()? {
                (part, alike) if alike == is_list => parts.push(part),
                _ => {
                    return Err(self.cursor.since(start).error("is not supported: parts cannot form a tree"));
                }
            }
        }
        if !is_list && parts.len() == 1 {
            return Err(self.cursor.since(start).error("is the only part: expected at least two"));
        }
        let last = parts.pop_if(|_| !is_list).unwrap_or_default();
        Ok(Interpolation::Sequence { parts, last })
    }

    /// The labels of a part, and whether they were a plain list.
    fn part(&mut self) -> Result<(Vec<String>, bool)> {
        if self.cursor.token != Token::Open {
            return Ok((vec![self.part_label()?], false));
        }
        let mut labels = self.list(Self::part_label)?;
        let is_conjunction = labels.first().is_some_and(|first| first == "and");
        labels.drain(..usize::from(is_conjunction));
        Ok((labels, !is_conjunction))
    }

    fn part_label(&mut self) -> Result<String> {
        Ok(self.cursor.symbol("the name of an assertion or of a group")?.text.to_owned())
    }
}

impl Reader {
    /// A formula over the symbols in scope as text, unless that cannot be read in this script.
    ///
    /// It cannot if it treats a declared sort as the vectors that stand for it, or needs a constant
    /// whose name the script has taken.
    pub fn formula_text(&mut self, terms: &mut Terms, formula: Term) -> Option<String> {
        let text = Writer::formula_beside_input(terms, formula);
        let is_read = Parser { cursor: Cursor::new(&text, 0), terms, reader: self }.formula().is_ok();
        self.symbols.unbind(0);
        (is_read && !super::tokens(&text).any(|token| self.symbols.hides_constant(token))).then_some(text)
    }

    /// Whether the script has ever declared a sort.
    pub fn has_declared_sorts(&self) -> bool {
        !self.sort_names.is_empty()
    }
}
