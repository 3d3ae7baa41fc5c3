//! A small suite: runs are chosen greedily, tidied, and dropped again if the others cover their goals.

use std::collections::BTreeSet;

use icpsat_c::{Replayer, Step, Stimulus, Translation};

use super::tidy::tidy;
use crate::Limits;
use crate::evidence::trace::as_text;
use crate::program::column;

/// The effort for tidying a whole suite, in ticks.
const TICKS_TO_TIDY: u64 = 2_000_000_000;
const PREFIX: &str = "test_";

pub(super) struct Test<'a> {
    pub(super) name: String,
    pub(super) translation: &'a Translation,
    pub(super) steps: Vec<Step>,
    /// For each goal, the first step that covers it.
    pub(super) hits: Vec<Option<usize>>,
}

struct Candidate {
    /// Which translation it is a run of.
    source: usize,
    stimulus: Stimulus,
    hits: Vec<Option<usize>>,
}

impl Candidate {
    fn covered(&self, goals: &BTreeSet<usize>) -> impl Iterator<Item = usize> {
        goals.iter().copied().filter(|&goal| self.hits[goal].is_some())
    }
}

pub(super) fn is_test_name(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|number| number.parse::<usize>().is_ok())
}

/// Tests that cover some goals, from runs that do.
pub(super) fn build<'a>(
    runs: Vec<(&'a Translation, Stimulus)>,
    goals: BTreeSet<usize>,
    limits: &Limits,
) -> Vec<Test<'a>> {
    let mut replayers: Vec<(&Translation, Replayer<'_>)> = Vec::new();
    let mut candidates = Vec::new();
    for (translation, stimulus) in runs {
        let source =
            replayers.iter().position(|(own, _)| std::ptr::eq(*own, translation)).unwrap_or_else(|| {
                replayers.push((translation, Replayer::new(translation)));
                replayers.len() - 1
            });
        let hits = replayers[source].1.effects(std::slice::from_ref(&stimulus)).remove(0).hits;
        candidates.push(Candidate { source, stimulus, hits });
    }
    let mut chosen = choose(candidates, &goals);
    let ticks = TICKS_TO_TIDY / chosen.len().max(1) as u64;
    // From the last, which has the least to add, each need only cover what no other does.
    for index in (0..chosen.len()).rev() {
        let mut own = chosen.remove(index);
        let owed = Vec::from_iter(
            own.covered(&goals).filter(|&goal| chosen.iter().all(|other| other.hits[goal].is_none())),
        );
        if !owed.is_empty() {
            let replayer = &mut replayers[own.source].1;
            own.stimulus = tidy(replayer, own.stimulus, &owed, &mut limits.system_budget().with_ticks(ticks));
            own.hits = replayer.effects(std::slice::from_ref(&own.stimulus)).remove(0).hits;
            chosen.insert(index, own);
        }
    }
    chosen.sort_by_key(|candidate| candidate.stimulus.len());
    let digits = chosen.len().to_string().len();
    let test = |(number, Candidate { source, stimulus, hits }): (usize, _)| {
        let (translation, replayer) = &mut replayers[source];
        Test {
            name: format!("{PREFIX}{number:0digits$}"),
            translation,
            steps: replayer.steps(&stimulus),
            hits,
        }
    };
    (1..).zip(chosen).map(test).collect()
}

/// Again and again the run that covers most of what is left, and of those the shortest.
fn choose(mut candidates: Vec<Candidate>, goals: &BTreeSet<usize>) -> Vec<Candidate> {
    let (mut chosen, mut left) = (Vec::new(), goals.clone());
    loop {
        candidates.retain(|candidate| candidate.covered(&left).next().is_some());
        let merit = |&index: &usize| {
            (candidates[index].covered(&left).count(), std::cmp::Reverse(candidates[index].stimulus.len()))
        };
        let Some(best) = (0..candidates.len()).max_by_key(merit) else { return chosen };
        let best = candidates.swap_remove(best);
        left.retain(|&goal| best.hits[goal].is_none());
        chosen.push(best);
    }
}

impl Test<'_> {
    /// The inputs that it reads at all.
    pub(super) fn inputs(&self) -> impl Iterator<Item = usize> {
        (0..self.translation.inputs.len())
            .filter(|&input| self.steps.iter().any(|step| step.inputs[input].is_some()))
    }

    /// As CSV: a row for each step, with an empty cell for an input that it does not read.
    pub(super) fn table(&self) -> String {
        let columns = Vec::from_iter(
            self.inputs().map(|input| (input, column(&self.translation.inputs[input].variable))),
        );
        let header = ["step".to_owned()]
            .into_iter()
            .chain(columns.iter().map(|(_, column)| as_text(&column.name)))
            .collect();
        let row = |(number, step): (usize, &Step)| {
            let cells = columns
                .iter()
                .map(|(input, column)| step.inputs[*input].as_ref().map(|it| column.text(it, false)));
            Vec::from_iter([number.to_string()].into_iter().chain(cells.map(Option::unwrap_or_default)))
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [header].into_iter().chain(self.steps.iter().enumerate().map(row)) {
            writer.write_record(row).expect("rows of one length");
        }
        String::from_utf8(writer.into_inner().expect("memory takes any text")).expect("text")
    }
}
