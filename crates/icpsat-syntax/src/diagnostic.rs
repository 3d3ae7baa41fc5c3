//! Errors and warnings about input, and their display beside the source.

use codespan_reporting::diagnostic::{self as report, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

/// A range of bytes in the source.
pub type Span = std::ops::Range<usize>;

/// A message about a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether the input is refused; otherwise this is a warning.
    pub is_error: bool,
    /// The place.
    pub span: Span,
    /// What is wrong, and what was expected.
    pub message: String,
}

impl Diagnostic {
    /// A reason to refuse the input.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { is_error: true, span, message: message.into() }
    }

    /// A remark on input that is accepted.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { is_error: false, span, message: message.into() }
    }

    /// The message with its file, line, column and source line.
    pub fn render(&self, file: &str, source: &str) -> String {
        let report = if self.is_error { report::Diagnostic::error() } else { report::Diagnostic::warning() };
        let report = report.with_message(&self.message).with_label(Label::primary((), self.span.clone()));
        term::emit_into_string(&term::Config::default(), &SimpleFile::new(file, source), &report)
            .expect("the span lies in the source")
    }
}
