//! SMT-LIB and VMT, in and out.

mod arrays;
mod commands;
mod errors;
mod floats;
mod pipe;
mod scale;
mod terms;
mod vectors;
mod vmt;
mod writer;

use icpsat_num::Value;
use icpsat_syntax::Diagnostic;
use icpsat_syntax::smtlib::{Command, Reader};
use icpsat_term::{Model, Term, Terms};

/// A reader with its terms, which is given one piece of a script after another.
#[derive(Default)]
struct Script {
    reader: Reader,
    terms: Terms,
}

impl Script {
    fn new(source: &str) -> Self {
        let mut script = Self::default();
        script.run(source);
        script
    }

    /// Every command or error in the source.
    fn outcomes(&mut self, source: &str) -> Vec<Result<Command, Diagnostic>> {
        let mut position = 0;
        std::iter::from_fn(|| self.reader.read(&mut self.terms, source, &mut position).transpose()).collect()
    }

    #[track_caller]
    fn run(&mut self, source: &str) -> Vec<Command> {
        let commands: Result<_, _> = self.outcomes(source).into_iter().collect();
        commands.unwrap_or_else(|error| panic!("{}", error.render("script", source)))
    }

    fn accepts(&mut self, source: &str) -> bool {
        self.outcomes(source).iter().all(Result::is_ok)
    }

    #[track_caller]
    fn term(&mut self, text: &str) -> Term {
        match &self.run(&format!("(get-value ({text}))"))[..] {
            [Command::GetValue(expressions)] => expressions[0].term,
            other => panic!("{other:?}"),
        }
    }

    /// The value of a term with every variable and function at its default.
    #[track_caller]
    fn value(&mut self, text: &str) -> Value {
        let term = self.term(text);
        Model::default().value(&self.terms, term)
    }

    #[track_caller]
    fn assert_same_terms(&mut self, pairs: &[(&str, &str)]) {
        for (text, expansion) in pairs {
            assert_eq!(self.term(text), self.term(expansion), "{text}");
        }
    }
}
