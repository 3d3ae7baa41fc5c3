//! The goals as JUnit XML: a covered or dead goal passes, and an open one fails.

use icpsat_c::Translation;

use super::{Entry, escaped};
use crate::program::Decision;

pub(super) fn text(translation: &Translation, entries: &[Entry<'_>]) -> String {
    let counts = |entries: &[Entry<'_>]| {
        format!(
            r#"tests="{}" failures="{}""#,
            entries.len(),
            entries.iter().filter(|entry| entry.status() == "open").count()
        )
    };
    let suite = |entries: &[Entry<'_>]| {
        let file = escaped(&translation.files[entries[0].position.file].name);
        let cases = String::from_iter(entries.iter().map(|entry| case(entry, &file)));
        format!("  <testsuite name=\"{file}\" {}>\n{cases}  </testsuite>\n", counts(entries))
    };
    let suites = String::from_iter(entries.chunk_by(|a, b| a.position.file == b.position.file).map(suite));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"icpsat cover\" {}>\n{suites}</testsuites>\n",
        counts(entries)
    )
}

fn case(entry: &Entry<'_>, file: &str) -> String {
    let body =
        match (&entry.decision, entry.test) {
            (Decision::Open { reason, obstacle }, _) => {
                format!(
                    r#"<failure type="open" message="{reason}">{}</failure>"#,
                    escaped(obstacle.as_deref().unwrap_or_default())
                )
            }
            (Decision::Unreachable { invariant, .. }, _) => {
                format!("<system-out>dead, by the invariant\n{}</system-out>", escaped(invariant))
            }
            (_, test) => String::from_iter(test.map(|(test, step)| {
                format!("<system-out>covered by {} at step {step}</system-out>", test.name)
            })),
        };
    let (name, line) = (escaped(&entry.goal.name), entry.position.line);
    format!(
        "    <testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" line=\"{line}\">{body}</testcase>\n"
    )
}
