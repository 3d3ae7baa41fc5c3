//! The report as one page: totals, the source with each goal under its line, and the tests.
//!
//! It has no script and loads nothing. All text of the user's goes through [`escaped`].

use std::fmt::Write;

use hashbrown::HashMap;
use icpsat_c::{SourceFile, Translation};

use super::plot::Plot;
use super::suite::Test;
use super::{Entry, escaped};
use crate::Program;
use crate::program::Decision;

const STYLE: &str = include_str!("page.css");
const STATUSES: [&str; 3] = ["covered", "dead", "open"];
/// The characters of a condition that are quoted, and the rows of a test that are shown.
const MAX_QUOTE: usize = 70;
const MAX_ROWS: usize = 200;

type Plots<'a> = HashMap<&'a str, Plot>;

pub(super) fn text(
    translation: &Translation,
    entries: &[Entry<'_>],
    tests: &[Test<'_>],
    program: &Program,
) -> String {
    let plots: Plots<'_> = tests.iter().map(|test| (&test.name[..], Plot::new(test))).collect();
    let files = Vec::from_iter(
        entries
            .chunk_by(|a, b| a.position.file == b.position.file)
            .map(|it| (&translation.files[it[0].position.file], it)),
    );
    let title = format!("Coverage of {}", escaped(&translation.files.iter().next().expect("a file").name));
    let (criterion, model) =
        (program.criterion.unwrap_or_default().name(), program.dialect.data_model.name());
    let steps: usize = tests.iter().map(|test| test.steps.len()).sum();
    let mut page = format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>{STYLE}</style></head><body><h1>{title}</h1>
<p>Criterion <b>{criterion}</b>, data model {model}; {}, {} in all. A <span class="badge covered">covered</span> goal has a test,
a <span class="badge dead">dead</span> one a proof that no run reaches it, and an <span class="badge open">open</span> one neither. Click a goal for its evidence.</p>
<table class="totals"><tr><th>file</th><th>goals</th><th>covered</th><th>dead</th><th>open</th><th></th></tr>
"#,
        counted(tests.len(), "test"),
        counted(steps, "step"),
    );
    for (number, (file, entries)) in files.iter().enumerate() {
        page += &totals(&format!(r##"<a href="#file-{number}">{}</a>"##, escaped(&file.name)), entries);
    }
    if files.len() != 1 {
        page += &totals("all", entries);
    }
    page += "</table>\n";
    for (number, (file, entries)) in files.iter().enumerate() {
        let _ = writeln!(
            page,
            r#"<h2 id="file-{number}">{}</h2><div class="source">{}</div>"#,
            escaped(&file.name),
            source(file, entries, &plots)
        );
    }
    page += "<h2>Tests</h2><p>Inputs are blue. Variables are grey, with their values before each step.</p>\n";
    page.extend(tests.iter().map(|test| section(test, &plots[&test.name[..]])));
    let drawings = String::from_iter(tests.iter().map(|test| plots[&test.name[..]].definition()));
    page + &format!("<svg class=\"store\"><defs>{drawings}</defs></svg></body></html>\n")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn totals(name: &str, entries: &[Entry<'_>]) -> String {
    let counts =
        STATUSES.map(|status| (status, entries.iter().filter(|entry| entry.status() == status).count()));
    let cells = String::from_iter(counts.map(|(_, count)| format!("<td>{count}</td>")));
    let bar = String::from_iter(
        counts.map(|(status, count)| format!(r#"<span class="{status}" style="flex:{count}"></span>"#)),
    );
    format!(
        "<tr><td>{name}</td><td>{}</td>{cells}<td><div class=\"bar\">{bar}</div></td></tr>\n",
        entries.len()
    )
}

fn source(file: &SourceFile, mut entries: &[Entry<'_>], plots: &Plots<'_>) -> String {
    let mut lines = Vec::from_iter(file.text.trim_start_matches('\u{feff}').lines().zip(1..));
    // After `#line`, goals can lie in lines that the file does not have.
    let beyond =
        entries.chunk_by(|a, b| a.position.line == b.position.line).map(|it| ("", it[0].position.line));
    let count = lines.len();
    lines.extend(beyond.filter(|&(_, number)| number > count));
    let mut text = String::new();
    for (line, number) in lines {
        let (own, later) = entries.split_at(entries.partition_point(|entry| entry.position.line <= number));
        let worst = STATUSES.iter().rev().find(|&&status| own.iter().any(|entry| entry.status() == status));
        let _ = writeln!(
            text,
            r#"<div class="line {}"><i>{number}</i><code>{}</code></div>"#,
            worst.unwrap_or(&""),
            escaped(line)
        );
        if !own.is_empty() {
            let _ = writeln!(
                text,
                r#"<div class="goals">{}</div>"#,
                String::from_iter(own.iter().map(|entry| goal(file, entry, plots)))
            );
        }
        entries = later;
    }
    text
}

fn goal(file: &SourceFile, entry: &Entry<'_>, plots: &Plots<'_>) -> String {
    let words =
        Vec::from_iter(file.text[entry.position.span.clone()].split_whitespace().take(MAX_QUOTE)).join(" ");
    let cut = if words.chars().count() > MAX_QUOTE { "…" } else { "" };
    let quote = escaped(&String::from_iter(words.chars().take(MAX_QUOTE))) + cut;
    let evidence = match (&entry.decision, entry.test) {
        (Decision::Unreachable { invariant, k }, _) if invariant == "1" => {
            format!(
                "<p>No run reaches it. This needs no invariant: it follows by induction with k = {k}.</p>"
            )
        }
        (Decision::Unreachable { invariant, k }, _) => format!(
            "<p>No run reaches it. This holds between all steps, by induction with k = {k}, and rules it out:</p><pre>{}</pre>",
            escaped(invariant)
        ),
        (Decision::Open { reason, obstacle }, _) => {
            let obstacle = obstacle.as_ref().map(|it| format!("<p>In the way: {}.</p>", escaped(it)));
            format!("<p>Not decided: {reason}.</p>{}", obstacle.unwrap_or_default())
        }
        (_, test) => String::from_iter(test.map(|(Test { name, .. }, step)| {
            format!(
                r##"<p>Covered by <a href="#{name}">{name}</a> at step {step}.</p>{}"##,
                plots[&name[..]].picture(Some(step))
            )
        })),
    };
    let (status, name) = (entry.status(), escaped(&entry.goal.name));
    format!(
        r#"<details><summary><span class="badge {status}">{status}</span> <code>{quote}</code> {}</summary><div><p><code>{name}</code></p>{evidence}</div></details>"#,
        if matches!(entry.what, "case" | "default") { "taken" } else { entry.what }
    )
}

fn section(test: &Test<'_>, plot: &Plot) -> String {
    let Test { name, steps, .. } = test;
    let mut table = escaped(&Vec::from_iter(test.table().lines().take(1 + MAX_ROWS)).join("\n"));
    if steps.len() > MAX_ROWS {
        table += "\n…";
    }
    format!(
        "<section id=\"{name}\"><h3>{name}: {}</h3>{}<details><summary>tests/{name}.csv</summary><pre>{table}</pre></details></section>\n",
        counted(steps.len(), "step"),
        plot.picture(None)
    )
}
