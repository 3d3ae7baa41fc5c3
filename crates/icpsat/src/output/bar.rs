//! The progress bar, which is drawn on standard error if that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const TEMPLATE: &str = "{elapsed:>4} {wide_bar} {pos}/{len} targets{msg}";
const REDRAW: Duration = Duration::from_millis(200);

/// The default has nothing to show. Dropping a bar wipes it.
#[derive(Default)]
pub(super) struct Bar(Option<ProgressBar>);

impl Bar {
    pub(super) fn new(targets: usize) -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is well formed");
        let bar = ProgressBar::new(targets as u64).with_style(style);
        Self((!bar.is_hidden()).then(|| {
            bar.enable_steady_tick(REDRAW);
            bar
        }))
    }

    /// Counts one more verdict.
    pub(super) fn advance(&self, summary: impl FnOnce() -> String) {
        if let Some(bar) = &self.0 {
            bar.set_message(format!(": {}", summary()));
            bar.inc(1);
        }
    }

    /// Lets `write` use the terminal, above the bar.
    pub(super) fn around<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}
