//! The commands of a script, with their terms built and their sorts checked.

use icpsat_num::Signedness;
use icpsat_term::{Function, Term};

use super::{Interpolation, Type};

/// A term as the script states it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    /// The term.
    pub term: Term,
    /// Its sort in the script.
    pub sort: Type,
    /// Its text, for responses that repeat it.
    pub text: String,
}

/// A symbol that a model must interpret. The store of terms has its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// A symbol without arguments: the variable that stands for it, and its sort.
    Constant(Term, Type),
    /// A symbol with arguments.
    Function(DeclaredFunction),
}

/// An uninterpreted function with its sorts in the script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredFunction {
    /// The function.
    pub function: Function,
    /// The sorts of its arguments.
    pub arguments: Vec<Type>,
    /// The sort of its result.
    pub result: Type,
}

/// A command. The reader has already done what it means for the symbols in scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// `assert`.
    Assert {
        /// The formula.
        formula: Expression,
        /// The name that `:named` gives to the whole formula, without quotes.
        name: Option<String>,
        /// The group that `:interpolation-group` puts the whole formula in, without quotes.
        group: Option<String>,
    },
    /// `declare-const` or `declare-fun`.
    Declare(Declaration),
    /// `define-fun`, `define-const`, `define-sort` or `declare-sort`, which concern only the reader.
    Define,
    /// `check-sat`, or `check-sat-assuming` with its assumptions.
    CheckSat(Vec<Expression>),
    /// `get-model`.
    GetModel,
    /// `get-value`.
    GetValue(Vec<Expression>),
    /// `get-unsat-core`.
    GetUnsatCore,
    /// `get-unsat-assumptions`.
    GetUnsatAssumptions,
    /// `get-assertions`.
    GetAssertions,
    /// `get-assignment`.
    GetAssignment,
    /// `get-interpolant` or `get-interpolants`.
    Interpolate(Interpolation),
    /// `push`, with its number of levels.
    Push(u32),
    /// `pop`, with its number of levels, which all exist.
    Pop(u32),
    /// `reset`. The reader is as new, and may be handed another store of terms.
    Reset,
    /// `reset-assertions`.
    ResetAssertions,
    /// `echo`, with its string as written, quotes included.
    Echo(String),
    /// `get-info`, with its keyword, colon included.
    GetInfo(String),
    /// `get-option`, with its keyword, colon included.
    GetOption(String),
    /// `set-option`.
    SetOption {
        /// The keyword, colon included.
        keyword: String,
        /// The value as written; empty if there is none.
        value: String,
    },
    /// `set-info`. Nothing of it is kept.
    SetInfo,
    /// `set-logic`. The logic is not enforced.
    SetLogic,
    /// `exit`.
    Exit,
    /// `minimize`, of a float or a vector, which is unsigned unless `:signed` follows it.
    Minimize(Expression, Signedness),
    /// `maximize`, likewise.
    Maximize(Expression, Signedness),
    /// `get-objectives`.
    GetObjectives,
    /// Any other command, with its name.
    Unsupported(String),
}
