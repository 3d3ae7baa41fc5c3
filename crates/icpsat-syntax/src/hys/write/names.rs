//! The names under which variables and definitions are written: each legal, and no two alike.

use hashbrown::{HashMap, HashSet};

use crate::hys::lexer::{Token, tokens};
use crate::hys::types::Type;

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    given: HashSet<String>,
    /// The last number that was put after each stem.
    numbers: HashMap<String, u64>,
}

impl Names {
    /// The name itself, if it is legal and new.
    pub(super) fn keep(&mut self, name: &str) -> Option<String> {
        (is_legal(name) && self.given.insert(name.to_owned())).then(|| name.to_owned())
    }

    /// A new name that is as close to `name` as it can be.
    pub(super) fn give(&mut self, name: &str) -> String {
        let mut stem = name.replace('\'', "_next").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if !is_legal(&stem) {
            stem.insert(0, '_');
        }
        self.keep(&stem).unwrap_or_else(|| self.numbered(&stem))
    }

    /// A new name: a legal stem with a number after it.
    pub(super) fn numbered(&mut self, stem: &str) -> String {
        let number = self.numbers.entry_ref(stem).or_default();
        loop {
            *number += 1;
            let name = format!("{stem}_{number}");
            if self.given.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// Whether it is one name that hides no constant such as `cl_float_nan`.
fn is_legal(name: &str) -> bool {
    let is_name =
        matches!(tokens(name).next(), Some(Ok((0, Token::Name, end))) if end as usize == name.len());
    is_name && Type::prefix_of(name).is_none()
}
