//! Pieces of text that know their type and how tightly they bind.
//!
//! A phrase always has a type of its own. A bare literal has none, so it is only written where a
//! neighbour or a function gives it one.

use icpsat_num::Value;

use super::LONG;
use crate::hys::types::Type;

/// The levels of the operators, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Implication,
    Disjunction,
    Conjunction,
    Relation,
    Sum,
    Product,
    Signed,
    Primary,
}

#[derive(Clone, Debug)]
pub(super) struct Phrase {
    pub(super) text: String,
    pub(super) of: Type,
    pub(super) level: Level,
    /// The text of its negation, on the same level, if that needs no `not`.
    pub(super) negation: Option<String>,
}

impl Phrase {
    pub(super) fn new(text: String, of: Type, level: Level) -> Self {
        Self { text, of, level, negation: None }
    }

    pub(super) fn primary(text: String, of: Type) -> Self {
        Self::new(text, of, Level::Primary)
    }

    /// `cl_T_name(operands)`, where T is the type of the operands and of the result.
    pub(super) fn call(of: Type, name: &str, operands: &[&Operand]) -> Self {
        let arguments = Vec::from_iter(operands.iter().map(|operand| operand.beside(of).text));
        Self::primary(format!("{of}_{name}({})", arguments.join(", ")), of)
    }

    /// Operands of one type around an operator, grouped to the left. Long formulas get a line for each.
    pub(super) fn infix(of: Type, operator: &str, level: Level, operands: &[&Operand]) -> Self {
        let groups_left = !matches!(level, Level::Implication | Level::Relation);
        let texts = Vec::from_iter(Operand::together(of, operands).enumerate().map(|(index, phrase)| {
            // `or` around `and` needs no brackets, but reads better with them.
            let binds = phrase.level > level.max(Level::Conjunction)
                || (phrase.level == level && index == 0 && groups_left);
            phrase.bracketed_unless(binds)
        }));
        let is_long = of == Type::Boole && texts.iter().map(String::len).sum::<usize>() > LONG;
        let gap = if is_long { "\n        " } else { " " };
        Self::new(texts.join(&format!("{gap}{operator} ")), of, level)
    }

    /// The phrase after a prefix operator.
    pub(super) fn prefixed(self, operator: &str, level: Level) -> Self {
        let (of, binds) = (self.of, self.level == Level::Primary);
        Self::new(format!("{operator}{}", self.bracketed_unless(binds)), of, level)
    }

    /// The value in another `cl_` type.
    pub(super) fn cast(self, to: Type) -> Self {
        if self.of == to { self } else { Self::primary(format!("{to}_cast({})", self.text), to) }
    }

    fn bracketed_unless(self, binds: bool) -> String {
        if binds { self.text } else { format!("({})", self.text) }
    }
}

/// A term that is ready to be used in any type of its sort.
pub(super) enum Operand<'t> {
    Constant(&'t Value, Type),
    Phrase(Phrase),
}

impl Operand<'_> {
    /// The type that needs no cast.
    pub(super) fn of(&self) -> Type {
        match self {
            Self::Constant(_, of) | Self::Phrase(Phrase { of, .. }) => *of,
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        matches!(self, Self::Constant(..))
    }

    /// The operand where nothing else gives it a type.
    pub(super) fn typed(&self, of: Type) -> Phrase {
        if self.is_constant() && of != Type::Boole && !of.sort().is_number() {
            Phrase::call(of, "constant", &[self])
        } else {
            self.beside(of)
        }
    }

    /// Operands of one operator, of which at least one must show the type.
    pub(super) fn together(of: Type, operands: &[&Self]) -> impl Iterator<Item = Phrase> {
        let are_constants = operands.iter().all(|operand| operand.is_constant());
        operands.iter().map(move |operand| if are_constants { operand.typed(of) } else { operand.beside(of) })
    }

    /// The operand where its type is known.
    fn beside(&self, of: Type) -> Phrase {
        let literal = match self {
            Self::Phrase(phrase) => return phrase.clone().cast(of),
            Self::Constant(Value::BitVec(vector), _) => vector.integer(of.signedness()).to_string(),
            Self::Constant(Value::Float(float), _) => match (float.is_infinite(), float.is_negative()) {
                _ if float.is_nan() => format!("{of}_nan"),
                (true, true) => format!("{of}_neginf"),
                (true, false) => format!("{of}_posinf"),
                (false, _) => float.to_string(),
            },
            Self::Constant(Value::Int(integer), _) => integer.to_string(),
            Self::Constant(Value::Real(real), _) => {
                let text = real.to_string();
                if text.contains('/') { format!("({text})") } else { text }
            }
            Self::Constant(truth, _) => truth.is_true().to_string(),
        };
        Phrase::new(literal, of, if of == Type::Boole { Level::Primary } else { Level::Signed })
    }
}
