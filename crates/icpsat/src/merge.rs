//! One report from the JSON reports of several runs on one input, such as its shards.
//!
//! Each target keeps one of its lines as it was written: a verdict rather than `unknown`, and of several
//! traces the shortest. Nothing is printed unless all reports are well formed and name the same input.

use std::io::Write;

use hashbrown::HashMap;
use serde_json::{Value as Json, json};

use crate::{Error, Input};

/// The reason of a target on which reports disagree.
const CONTRADICTION: &str = "contradiction";

/// One line of a report.
struct Line {
    object: Json,
    /// Its file and number.
    place: String,
}

/// Merges reports into `answers`, and remarks on targets that none of them has.
///
/// A target that is both safe and unsafe is written as unknown, and makes the result an error.
pub fn merge(reports: &[Input], answers: &mut impl Write, remarks: &mut impl Write) -> Result<(), Error> {
    let mut lines = Vec::new();
    reports.iter().try_for_each(|report| read(report).map(|more| lines.extend(more)))?;
    if lines.is_empty() {
        return Err(Error::Usage("the reports have no target".to_owned()));
    }
    if let Some(stranger) = lines.iter().find(|line| line.object["input"] != lines[0].object["input"]) {
        let (first, other) = (&lines[0].place, &stranger.place);
        return Err(Error::Usage(format!("{first} and {other} are reports on different inputs")));
    }
    let targets = by_target(&lines);
    let mut contradictions = Vec::new();
    for lines in &targets {
        let object = match contradiction(lines) {
            Some(message) => {
                contradictions.push(message);
                let (target, input) = (&lines[0].object["target"], &lines[0].object["input"]);
                json!({ "target": target, "verdict": "unknown", "reason": CONTRADICTION, "input": input })
            }
            None => {
                let shortest =
                    with(lines, "verdict", "unsafe").min_by_key(|line| line.object["depth"].as_u64());
                shortest.or(with(lines, "verdict", "safe").next()).unwrap_or(lines[0]).object.clone()
            }
        };
        writeln!(answers, "{object}").map_err(Error::Output)?;
    }
    answers.flush().map_err(Error::Output)?;

    let total = lines.iter().filter_map(|line| line.object["targets"].as_u64()).max().unwrap_or(0);
    if let missing @ 1.. = total.saturating_sub(targets.len() as u64) {
        let _ =
            writeln!(remarks, "warning: {missing} of {total} targets are in no report: is a shard missing?");
    }
    match contradictions.is_empty() {
        true => Ok(()),
        false => Err(Error::Rejected(format!(
            "the reports contradict each other:\n  {}",
            contradictions.join("\n  ")
        ))),
    }
}

fn with<'a>(lines: &[&'a Line], key: &str, value: &str) -> impl Iterator<Item = &'a Line> {
    lines.iter().copied().filter(move |line| line.object[key] == value)
}

/// What is wrong with the lines of one target, if they or those of an earlier merge contradict each other.
fn contradiction(lines: &[&Line]) -> Option<String> {
    let target = &lines[0].object["target"];
    if let Some(earlier) = with(lines, "reason", CONTRADICTION).next() {
        return Some(format!("{target} is already contradicted in {}", earlier.place));
    }
    let (reached, proved) =
        (with(lines, "verdict", "unsafe").next()?, with(lines, "verdict", "safe").next()?);
    Some(format!("{target} is unsafe in {} and safe in {}", reached.place, proved.place))
}

/// The lines of each target, in the order in which the targets first occur.
fn by_target(lines: &[Line]) -> Vec<Vec<&Line>> {
    let (mut groups, mut positions) = (Vec::<Vec<&Line>>::new(), HashMap::new());
    for line in lines {
        let position = *positions.entry(line.object["target"].as_str()).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[position].push(line);
    }
    groups
}

/// The lines of a report, but for those of a run that ended before it had read its input: they say nothing.
fn read(report: &Input) -> Result<Vec<Line>, Error> {
    let text = report.read()?;
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        if text.trim().is_empty() {
            continue;
        }
        let place = format!("{}:{number}", report.name());
        let refuse = |fault: &str| {
            Error::Usage(format!("{place}: {fault}: expected a line of `icpsat --json` on a system"))
        };
        let object: Json =
            serde_json::from_str(text).map_err(|_| refuse("this is not a whole JSON object"))?;
        match (object["verdict"].as_str(), object["target"].is_string() && object["input"].is_string()) {
            (Some("unsafe"), _) if !object["depth"].is_u64() => {
                return Err(refuse("its depth is no whole number"));
            }
            (Some("unsafe" | "safe" | "candidate" | "unknown"), true) => lines.push(Line { object, place }),
            (Some("unknown"), false) => {}
            _ => return Err(refuse("it lacks a target, its verdict or its input")),
        }
    }
    Ok(lines)
}
