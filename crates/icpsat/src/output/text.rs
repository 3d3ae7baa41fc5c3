//! A verdict for people: its evidence under a heading, then one line that starts with iSAT3's word.
//!
//! Evidence is indented and names are escaped, so no other line can start with such a word. The exception is
//! iSAT3's shape for values, which numbers get: there a name stands alone on its line, before a colon.

use std::iter::once;

use icpsat_num::Value;

use super::{Bracket, Column, Evidence, Finding, Outcome, Style, intervals};

pub(super) fn lines(finding: &Finding<'_>, Style { hexadecimal, coverage, .. }: Style) -> String {
    let target = finding.target.map(|name| format!(" {name:?}")).unwrap_or_default();
    let engine = finding.engine.unwrap_or_default();
    let verdict = match finding.outcome {
        Outcome::Sat => "SATISFIABLE".to_owned(),
        Outcome::Unsat => "UNSATISFIABLE".to_owned(),
        Outcome::Unsafe { depth } if coverage => format!("covered{target} at step {depth} ({engine})"),
        Outcome::Safe if coverage => format!("dead{target} ({engine})"),
        Outcome::Unknown(reason) if coverage => format!("open{target} ({reason})"),
        Outcome::Unsafe { depth } => format!("UNSAFE{target} at depth {depth} ({engine})"),
        Outcome::Safe => format!("SAFE{target} ({engine})"),
        Outcome::Candidate { depth: None } => "CANDIDATE SOLUTION".to_owned(),
        Outcome::Candidate { depth: Some(depth) } => {
            format!("CANDIDATE SOLUTION{target} at depth {depth} ({engine})")
        }
        Outcome::Unknown(reason) => format!("UNKNOWN{target} ({reason})"),
    };
    let verdict = String::from_iter(finding.optimum.iter().map(optimum).chain([verdict]));
    let is_classic = |columns: &[Column]| {
        columns.iter().any(|column| column.is_number) && columns.iter().all(|column| is_word(&column.name))
    };
    let (heading, body) = match &finding.evidence {
        None => return verdict,
        Some(Evidence::Model { columns, values }) if is_classic(columns) => {
            return intervals::lines(columns, values, None, hexadecimal) + &verdict;
        }
        Some(Evidence::Trace { columns, states, functions })
            if is_classic(columns) && functions.is_empty() =>
        {
            let lines = states
                .iter()
                .enumerate()
                .map(|(step, values)| intervals::lines(columns, values, Some(step), hexadecimal));
            return format!("Trace to{target}:\n{}{verdict}", String::from_iter(lines));
        }
        Some(Evidence::Model { columns, values }) => {
            let line = |(column, value): (&Column, _)| {
                format!("{} = {}", escaped(&column.name), column.text(value, hexadecimal))
            };
            ("Model".to_owned(), columns.iter().zip(*values).map(line).collect())
        }
        Some(Evidence::Trace { columns, states, functions }) => {
            let mut body = table(columns, states, hexadecimal);
            body.extend(functions.iter().map(|function| escaped(function)));
            (format!("Trace to{target}"), body)
        }
        Some(Evidence::Prepared { heading, lines, .. }) => {
            (format!("{heading}{target}"), lines.iter().map(|line| escaped(line)).collect())
        }
        Some(Evidence::Invariant { formula, k }) => {
            (format!("Invariant against{target}, with k = {k}"), formula.lines().map(str::to_owned).collect())
        }
    };
    format!("{heading}:\n{}{verdict}", String::from_iter(body.iter().map(|line| format!("  {line}\n"))))
}

fn optimum(Bracket { variable, is_maximum, ends: [lo, hi], is_attained }: &Bracket) -> String {
    let (word, remark) = (
        if *is_maximum { "Maximum" } else { "Minimum" },
        if *is_attained { "" } else { ", not known to be attained" },
    );
    format!("{word} of {variable}: [{lo}, {hi}]{remark}\n")
}

/// Whether a name could be one of HYS.
fn is_word(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A row for each step and a column for each variable, aligned on the right.
fn table(columns: &[Column], states: &[Vec<Value>], hexadecimal: bool) -> Vec<String> {
    let header = once("step".to_owned()).chain(columns.iter().map(|column| escaped(&column.name)));
    let steps = states.iter().enumerate().map(|(step, values)| {
        let cells = columns.iter().zip(values).map(|(column, value)| column.text(value, hexadecimal));
        once(step.to_string()).chain(cells).collect()
    });
    let rows: Vec<Vec<String>> = once(header.collect()).chain(steps).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..=columns.len()).map(width));
    // `format!` pads to 65,535 places at most, and a name can be longer.
    let padded = |(cell, width): (&String, &usize)| " ".repeat(width - cell.chars().count()) + cell;
    rows.iter().map(|row| Vec::from_iter(row.iter().zip(&widths).map(padded)).join("  ")).collect()
}

/// The text on one line: a quoted symbol of VMT may have any character.
fn escaped(text: &str) -> String {
    let piece = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(piece).collect()
}
