//! The types of variables, and their names.

use std::fmt;

use icpsat_num::{Format, Signedness, Sort};

/// A sort that HYS has, with the reading of its bits if it is a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Boole,
    /// Single or double.
    Float(Format),
    /// Of 1 to 64 bits, if users can name it.
    Integer(Signedness, u32),
    /// The classic `int`.
    Int,
    /// The classic `float`.
    Real,
}

impl Type {
    /// The type with this sort, if there is one. `signedness` matters for vectors only.
    pub(super) fn of(sort: Sort, signedness: Signedness) -> Option<Self> {
        match sort {
            Sort::Bool => Some(Self::Boole),
            Sort::Float(format @ (Format::SINGLE | Format::DOUBLE)) => Some(Self::Float(format)),
            Sort::BitVec(width @ 1..=64) => Some(Self::Integer(signedness, width)),
            Sort::Int => Some(Self::Int),
            Sort::Real => Some(Self::Real),
            _ => None,
        }
    }

    /// The `cl_` type that a name starts with, and the rest of the name.
    pub(super) fn prefix_of(name: &str) -> Option<(Self, &str)> {
        let name = name.strip_prefix("cl_")?;
        let (word, rest) = name.split_at(name.bytes().position(|byte| byte == b'_').unwrap_or(name.len()));
        let integer = |signedness, width: &str| {
            Self::of(Sort::BitVec(width.parse().ok()?), signedness).filter(|_| !width.starts_with('0'))
        };
        let found = match word {
            "float" => Self::Float(Format::SINGLE),
            "double" => Self::Float(Format::DOUBLE),
            _ => match word.split_at_checked("sint".len())? {
                ("sint", width) => integer(Signedness::Signed, width)?,
                ("uint", width) => integer(Signedness::Unsigned, width)?,
                _ => return None,
            },
        };
        Some((found, rest))
    }

    pub(super) fn sort(self) -> Sort {
        match self {
            Self::Boole => Sort::Bool,
            Self::Float(format) => Sort::Float(format),
            Self::Integer(_, width) => Sort::BitVec(width),
            Self::Int => Sort::Int,
            Self::Real => Sort::Real,
        }
    }

    /// Unsigned, unless this is a signed integer.
    pub(super) fn signedness(self) -> Signedness {
        if let Self::Integer(signedness, _) = self { signedness } else { Signedness::Unsigned }
    }

    /// The unsigned integer of the same width.
    pub(super) fn bits(self) -> Self {
        Self::Integer(Signedness::Unsigned, self.sort().width())
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boole => f.write_str("boole"),
            Self::Int => f.write_str("int"),
            Self::Real => f.write_str("float"),
            Self::Float(Format::SINGLE) => f.write_str("cl_float"),
            Self::Float(_) => f.write_str("cl_double"),
            Self::Integer(Signedness::Signed, width) => write!(f, "cl_sint{width}"),
            Self::Integer(Signedness::Unsigned, width) => write!(f, "cl_uint{width}"),
        }
    }
}
