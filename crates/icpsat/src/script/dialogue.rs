//! A script from a file or a pipe, answered command by command.
//!
//! A command that cannot be read has no effect. On a pipe the other side sees the error and decides what
//! follows. A file cannot, and its later queries would be about other formulas than it states, so it ends.

use std::io::BufRead;
use std::ops::ControlFlow;

use icpsat_syntax::Diagnostic;
use icpsat_syntax::smtlib::{Command, Framer, next_token};

use super::{Script, error_text};
use crate::{Error, Run, proof};

/// Answers the run's input as a whole.
pub(crate) fn answer_file(run: &Run, script: &mut Script) -> Result<(), Error> {
    script.stops_at_errors = true;
    // A file that takes too long to read still gets an answer to its first query.
    run.console().expect_response(true);
    let mut dialogue = Dialogue::new(run, script);
    let outcome = run.input.read().and_then(|source| dialogue.advance(&source));
    run.console().expect_response(false);
    if outcome.is_ok() && !dialogue.has_asked {
        run.console().warn(|| format!("warning: {} asks nothing: expected a `check-sat`", run.input.name()));
    }
    outcome.map(drop)
}

/// Answers each command as soon as its last parenthesis has arrived.
pub(crate) fn answer_pipe(run: &Run, script: &mut Script, mut pipe: impl BufRead) -> Result<(), Error> {
    let (mut dialogue, mut framer) = (Dialogue::new(run, script), Framer::default());
    let (mut source, mut piece) = (String::new(), Vec::new());
    loop {
        piece.clear();
        let is_closed = pipe.read_until(b')', &mut piece).map_err(|error| run.input.unreadable(&error))? == 0;
        source += &String::from_utf8_lossy(&piece);
        let whole = if is_closed { source.len() } else { framer.whole(&source) };
        if dialogue.advance(&source[..whole])?.is_break() || is_closed {
            return dialogue.first_error.map_or(Ok(()), |diagnostic| Err(run.refuse(&diagnostic, &source)));
        }
    }
}

struct Dialogue<'a> {
    run: &'a Run,
    script: &'a mut Script,
    /// How far the source has been read.
    position: usize,
    place: Place,
    /// Whether there has been a `check-sat`.
    has_asked: bool,
    /// Of the first command that could not be read.
    first_error: Option<Diagnostic>,
}

impl<'a> Dialogue<'a> {
    fn new(run: &'a Run, script: &'a mut Script) -> Self {
        let place = Place { offset: 0, line: 1, column: 1 };
        Self { run, script, position: 0, place, has_asked: false, first_error: None }
    }

    /// Answers the commands that are new in `source`, and breaks at `exit`.
    fn advance(&mut self, source: &str) -> Result<ControlFlow<()>, Error> {
        while self.position < source.len() {
            let start = self.position;
            match self.script.read(source, &mut self.position) {
                Ok(Some(Command::Exit)) => {
                    return self.obey(Command::Exit, source, start).map(ControlFlow::Break);
                }
                Ok(Some(command)) => self.obey(command, source, start)?,
                Ok(None) => {}
                Err(diagnostic) => {
                    self.complain(source, diagnostic.span.start, &diagnostic.message)?;
                    if self.script.stops_at_errors {
                        return Err(self.run.refuse(&diagnostic, source));
                    }
                    self.first_error.get_or_insert(diagnostic);
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Prints the response to the command that was read from `start` on.
    fn obey(&mut self, command: Command, source: &str, start: usize) -> Result<(), Error> {
        let is_query = matches!(command, Command::CheckSat(_));
        if is_query {
            self.has_asked = true;
            self.run.console().expect_response(true);
        }
        // In a file nobody reads the `unsupported` in time, and it may stand for a misspelt `assert`.
        if let Command::Unsupported(name) = &command
            && self.script.stops_at_errors
        {
            let place = self.locate(source, next_token(source, start));
            self.run
                .console()
                .warn(|| format!("warning: {place}: the command {name:?} is unknown, and is skipped"));
        }
        let outcome = self.script.execute(command)?;
        if let Some((query, mut refutation)) = self.script.prover.found.take() {
            proof::save(self.run, query, &mut refutation)?;
        }
        match outcome {
            Ok(None) => Ok(()),
            Ok(Some(response)) => self.run.console().respond(response, is_query),
            Err(message) => self.complain(source, next_token(source, start), &message),
        }
    }

    fn complain(&mut self, source: &str, offset: usize, message: &str) -> Result<(), Error> {
        let response = error_text(&format!("{}: {message}", self.locate(source, offset)));
        self.run.console().respond(response, false)
    }

    /// `FILE:LINE:COLUMN` for an offset that is not before the previous one.
    fn locate(&mut self, source: &str, offset: usize) -> String {
        let Place { offset: previous, line, column } = &mut self.place;
        for character in source[std::mem::replace(previous, offset)..offset].chars() {
            (*line, *column) = if character == '\n' { (*line + 1, 1) } else { (*line, *column + 1) };
        }
        format!("{}:{line}:{column}", self.run.input.name())
    }
}

/// The last place that a message named. Counting on from it keeps many messages linear in the source.
struct Place {
    offset: usize,
    line: usize,
    column: usize,
}
