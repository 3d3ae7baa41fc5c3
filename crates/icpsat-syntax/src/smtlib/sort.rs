//! Sorts as a script has them, and their syntax.
//!
//! A script can tell apart sorts that the store of terms cannot, so the reader checks [`Type`]s itself.

use hashbrown::HashMap;
use icpsat_num::{ArraySort, BitVec, Format, Sort};
use icpsat_term::id;

use super::Result;
use super::array::NESTED;
use super::lexer::{Cursor, Token, Word};
use super::reader::Parser;

/// The vectors that carry a declared sort. A formula without quantifiers needs no more elements than
/// it has terms, and terms are numbered in as many bits.
const CARRIER: Sort = Sort::BitVec(32);

id!(
    /// A sort that `declare-sort` has made.
    pub DeclaredSort
);

/// The sort of a term in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A sort that the store of terms has too.
    Plain(Sort),
    /// An uninterpreted sort.
    Declared(DeclaredSort),
    /// Arrays with this carrier, whose indices or elements, or both, are of these uninterpreted sorts.
    Array(ArraySort, [Option<DeclaredSort>; 2]),
}

impl Type {
    /// The sort that terms of this type have in the store.
    pub fn carrier(self) -> Sort {
        match self {
            Self::Plain(sort) => sort,
            Self::Declared(_) => CARRIER,
            Self::Array(carrier, _) => Sort::Array(carrier),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Leaf {
    Known(Type),
    Parameter(usize),
}

/// A sort within a `define-sort`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Template {
    Leaf(Leaf),
    /// Arrays whose indices or elements are of a parameter's sort.
    Array(Leaf, Leaf),
}

impl Template {
    fn known(sort: Type) -> Self {
        Self::Leaf(Leaf::Known(sort))
    }

    /// Arrays from `index` to `element`, unless that nests arrays.
    fn array(index: Self, element: Self) -> Option<Self> {
        let (Self::Leaf(index), Self::Leaf(element)) = (index, element) else { return None };
        match (index, element) {
            (Leaf::Known(index), Leaf::Known(element)) => Type::array(index, element).map(Self::known),
            _ => Some(Self::Array(index, element)),
        }
    }
}

/// What the name of a sort stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct SortDefinition {
    pub(super) arity: usize,
    pub(super) body: Template,
}

impl SortDefinition {
    pub(super) fn known(sort: Type) -> Self {
        Self { arity: 0, body: Template::known(sort) }
    }

    fn apply(self, word: &Word, arguments: &[Template]) -> Result<Template> {
        let fill = |leaf| match leaf {
            Leaf::Parameter(position) if self.arity > 0 => arguments[position],
            _ => Template::Leaf(leaf),
        };
        match self.body {
            _ if arguments.len() != self.arity => {
                Err(word.error(format!("has arity {}, not {}", self.arity, arguments.len())))
            }
            Template::Leaf(leaf) => Ok(fill(leaf)),
            Template::Array(index, element) => {
                Template::array(fill(index), fill(element)).ok_or_else(|| word.error(NESTED))
            }
        }
    }
}

impl Parser<'_> {
    pub(super) fn sort(&mut self) -> Result<Type> {
        match self.template(&HashMap::new())? {
            Template::Leaf(Leaf::Known(sort)) => Ok(sort),
            _ => unreachable!("no parameter is in scope"),
        }
    }

    /// A sort that may mention the parameters, which are given with their positions.
    pub(super) fn template(&mut self, parameters: &HashMap<&str, usize>) -> Result<Template> {
        let mut applications = Vec::new();
        loop {
            let is_list = self.cursor.eat(Token::Open);
            let mut sort = if is_list && self.cursor.eat(Token::Underscore) {
                Template::known(Type::Plain(self.cursor.indexed_sort()?))
            } else {
                let word = self.cursor.symbol("a sort")?;
                let definition = match parameters.get(word.text) {
                    Some(&position) => {
                        SortDefinition { arity: 0, body: Template::Leaf(Leaf::Parameter(position)) }
                    }
                    None => self.sort_definition(&word)?,
                };
                if is_list {
                    applications.push((word, definition, Vec::new()));
                    continue;
                }
                definition.apply(&word, &[])?
            };
            loop {
                let Some((word, definition, arguments)) = applications.last_mut() else { return Ok(sort) };
                arguments.push(sort);
                if !self.cursor.eat(Token::Close) {
                    break;
                }
                sort = definition.apply(word, arguments)?;
                applications.pop();
            }
        }
    }

    fn sort_definition(&self, word: &Word) -> Result<SortDefinition> {
        if let Some(definition) = self.reader.symbols.sort(word.text) {
            return Ok(*definition);
        }
        let sort = match word.text {
            "Bool" => Sort::Bool,
            "RoundingMode" => Sort::Mode,
            "Float16" => Sort::Float(Format::HALF),
            "Float32" => Sort::Float(Format::SINGLE),
            "Float64" => Sort::Float(Format::DOUBLE),
            "Float128" => Sort::Float(Format::QUAD),
            "Array" => {
                let body = Template::Array(Leaf::Parameter(0), Leaf::Parameter(1));
                return Ok(SortDefinition { arity: 2, body });
            }
            "Int" => Sort::Int,
            "Real" => Sort::Real,
            "String" => {
                return Err(word.error(
                    "is not supported: expected `Bool`, a number, a bit-vector, a float or an array sort",
                ));
            }
            _ => return Err(word.error("is not a known sort")),
        };
        Ok(SortDefinition::known(Type::Plain(sort)))
    }
}

impl Cursor<'_> {
    /// What follows `(_` in a sort.
    fn indexed_sort(&mut self) -> Result<Sort> {
        let word = self.symbol("`BitVec` or `FloatingPoint`")?;
        let sort = match word.text {
            "BitVec" => Sort::BitVec(self.width()?),
            "FloatingPoint" => Sort::Float(self.format()?),
            _ => return Err(word.error("is not a known sort: expected `BitVec` or `FloatingPoint`")),
        };
        self.close()?;
        Ok(sort)
    }

    /// The index of a sort of vectors.
    pub(super) fn width(&mut self) -> Result<u32> {
        let start = self.start();
        match self.index()? {
            width @ 1..=BitVec::MAX_WIDTH => Ok(width),
            _ => Err(self.since(start).error(format!("is not a width: expected 1 to {}", BitVec::MAX_WIDTH))),
        }
    }

    /// The two indices of a sort of floats.
    pub(super) fn format(&mut self) -> Result<Format> {
        let start = self.start();
        Format::new(self.index()?, self.index()?).ok_or_else(|| {
            self.since(start).error(format!(
                "is not a format: expected 2 to {} exponent bits and 2 to {} significand bits",
                Format::MAX_EXPONENT_BITS,
                Format::MAX_SIGNIFICAND_BITS
            ))
        })
    }
}
