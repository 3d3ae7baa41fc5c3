//! The questions of a script, read without being answered.

use icpsat_syntax::Diagnostic;
use icpsat_syntax::smtlib::{Command, Reader, next_token};
use icpsat_term::{Term, Terms};

/// The formulas of each `check-sat`, up to `most` of them. A script without one asks for its assertions.
pub(crate) fn read(terms: &mut Terms, source: &str, most: usize) -> Result<Vec<Vec<Term>>, Diagnostic> {
    let (mut reader, mut position) = (Reader::default(), 0);
    let (mut assertions, mut levels, mut queries) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        let start = position;
        let command = reader.read(terms, source, &mut position)?;
        let refuse = |message: String| Err(Diagnostic::error(next_token(source, start)..position, message));
        match command {
            None | Some(Command::Exit) => {
                return Ok(if queries.is_empty() { vec![assertions] } else { queries });
            }
            Some(Command::Assert { formula, .. }) => assertions.push(formula.term),
            Some(Command::CheckSat(_)) if queries.len() == most => {
                return refuse(format!("too many queries: expected {most} `check-sat`"));
            }
            Some(Command::CheckSat(assumptions)) => {
                queries
                    .push(assertions.iter().copied().chain(assumptions.iter().map(|it| it.term)).collect());
            }
            Some(Command::Push(count)) => levels.resize(levels.len() + count as usize, assertions.len()),
            Some(Command::Pop(count)) => {
                let oldest = levels.drain(levels.len() - count as usize..).next();
                assertions.truncate(oldest.unwrap_or(assertions.len()));
            }
            Some(Command::Reset | Command::ResetAssertions) => (assertions, levels) = Default::default(),
            Some(Command::Minimize(..) | Command::Maximize(..)) => {
                return refuse("an objective is not part of a formula".to_owned());
            }
            Some(Command::Unsupported(name)) if !name.starts_with("get-") => {
                return refuse(format!("the command {name:?} is unknown"));
            }
            Some(_) => {}
        }
    }
}
