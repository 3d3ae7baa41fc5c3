//! The two streams of a run, and the answers that it still owes.
//!
//! An answer is printed and struck off in one call, under the run's lock. So whenever the run is
//! abandoned, each question has had either its verdict or an `unknown`, and none has had both.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use icpsat_solver::Statistics;

use super::bar::Bar;
use super::json::Provenance;
use super::{Finding, Outcome, Style, json, text};
use crate::{Error, Reason};

type Stream = Box<dyn Write + Send>;

pub(crate) struct Console {
    style: Style,
    answers: Stream,
    remarks: Stream,
    start: Instant,
    /// How long it took to read a formula or a system.
    reading: Option<Duration>,
    /// Whether a script waits for the answer to a `check-sat`.
    owes_response: bool,
    /// The questions without a verdict, each with its position in the input.
    open: HashMap<Option<String>, usize>,
    /// How often each verdict was given.
    tally: HashMap<&'static str, usize>,
    provenance: Provenance,
    bar: Bar,
}

impl Console {
    pub(crate) fn new(style: Style, answers: Stream, remarks: Stream) -> Self {
        Self {
            style,
            answers,
            remarks,
            start: Instant::now(),
            reading: None,
            owes_response: false,
            open: HashMap::new(),
            tally: HashMap::new(),
            provenance: Provenance::default(),
            bar: Bar::default(),
        }
    }

    /// From now on these targets are owed a verdict; without any, one nameless question is.
    pub(crate) fn expect_verdicts<'a>(&mut self, targets: impl Iterator<Item = &'a str>) {
        self.open = targets.map(|name| Some(name.to_owned())).zip(0..).collect();
        if self.open.is_empty() {
            self.open.insert(None, 0);
        }
    }

    /// From now on exactly these targets of a system are owed a verdict.
    pub(crate) fn expect_targets<'a>(&mut self, targets: impl Iterator<Item = &'a str>) -> Result<(), Error> {
        self.expect_verdicts(targets);
        self.open.remove(&None);
        if self.open.is_empty() {
            return self.summarize();
        }
        if self.style.bar {
            self.bar = Bar::new(self.open.len());
        }
        Ok(())
    }

    /// Prints a verdict, and after the last of several a summary.
    pub(crate) fn report(&mut self, finding: &Finding<'_>) -> Result<(), Error> {
        self.open.remove(&finding.target.map(str::to_owned));
        *self.tally.entry(finding.outcome.name()).or_default() += 1;
        self.bar.advance(|| self.counts());
        if self.open.is_empty() {
            self.bar = Bar::default();
        }
        self.print(match self.style.json {
            true => self.json_line(finding),
            false => text::lines(finding, self.style),
        })?;
        if self.open.is_empty() { self.summarize() } else { Ok(()) }
    }

    pub(crate) fn json_line(&self, finding: &Finding<'_>) -> String {
        json::line(finding, &self.provenance, self.start.elapsed())
    }

    fn summarize(&mut self) -> Result<(), Error> {
        match self.tally.values().sum::<usize>() {
            total if total == 1 || self.style.json => Ok(()),
            total => self.print(format!(
                "{total} {}: {}",
                if self.style.coverage { "goals" } else { "targets" },
                self.counts()
            )),
        }
    }

    fn counts(&self) -> String {
        let count = |(name, word)| {
            format!(
                "{} {}",
                self.tally.get(name).unwrap_or(&0),
                if self.style.coverage { word } else { name }
            )
        };
        let names =
            [("unsafe", "covered"), ("safe", "dead"), ("candidate", "open"), ("unknown", "open")].into_iter();
        Vec::from_iter(
            names.filter(|&(name, _)| name != "candidate" || self.tally.contains_key(name)).map(count),
        )
        .join(", ")
    }

    /// Whether every question has had its verdict.
    pub(crate) fn is_complete(&self) -> bool {
        self.open.is_empty()
    }

    /// Says whether a script is owed the answer to a `check-sat`.
    pub(crate) fn expect_response(&mut self, is_owed: bool) {
        self.owes_response = is_owed;
    }

    /// Prints the response to a command, which may be the `check-sat` that waits.
    pub(crate) fn respond(&mut self, response: String, is_query: bool) -> Result<(), Error> {
        self.owes_response &= !is_query;
        self.print(response)
    }

    /// Answers all that is owed with `unknown`, and drops whatever is printed later.
    pub(crate) fn close(&mut self, reason: Reason) -> Result<(), Error> {
        if self.owes_response {
            self.respond("unknown".to_owned(), true)?;
        }
        let mut open = Vec::from_iter(self.open.clone());
        open.sort_unstable_by_key(|&(_, position)| position);
        for (target, _) in &open {
            let outcome = Outcome::Unknown(reason);
            self.report(&Finding {
                target: target.as_deref(),
                outcome,
                engine: None,
                evidence: None,
                optimum: None,
            })?;
        }
        self.counters(Vec::new());
        (self.answers, self.remarks) = (Box::new(io::sink()), Box::new(io::sink()));
        Ok(())
    }

    pub(crate) fn warn(&mut self, warning: impl FnOnce() -> String) {
        if !self.style.quiet {
            self.remark(warning().trim_end());
        }
    }

    pub(crate) fn progress(&mut self, target: &str, engine: &str, depth: usize) {
        let seconds = self.start.elapsed().as_secs_f64();
        self.remark(&format!("{seconds:8.3} s  {target:?}: {engine} at depth {depth}"));
    }

    /// Notes the text that has been read, which is all that the verdicts depend on.
    pub(crate) fn note_input_read(&mut self, source: &str) {
        self.reading = Some(self.start.elapsed());
        if self.style.json || self.style.coverage {
            self.provenance.identify(source);
        }
    }

    /// Notes that this run has a share of so many targets.
    pub(crate) fn note_sharding(&mut self, targets: usize) {
        self.provenance.targets = Some(targets);
    }

    pub(crate) fn statistics(&mut self, statistics: Statistics) {
        self.counters(statistics.entries());
    }

    fn counters(&mut self, counters: Vec<(&str, u64)>) {
        if self.style.statistics {
            let times = [("reading-seconds", self.reading), ("seconds", Some(self.start.elapsed()))];
            let times = times.into_iter().filter_map(|(name, time)| Some((name, time?.as_secs_f64())));
            counters.into_iter().for_each(|(name, count)| self.remark(&format!("{name:<24}{count:>14}")));
            times.for_each(|(name, seconds)| self.remark(&format!("{name:<24}{seconds:>14.3}")));
        }
    }

    fn print(&mut self, text: String) -> Result<(), Error> {
        let write = || self.answers.write_all((text + "\n").as_bytes()).and_then(|()| self.answers.flush());
        self.bar.around(write).map_err(Error::Output)
    }

    /// A remark that cannot be written is no reason to withhold the answers.
    fn remark(&mut self, text: &str) {
        let _ = self.bar.around(|| self.remarks.write_all(format!("{text}\n").as_bytes()));
    }
}
