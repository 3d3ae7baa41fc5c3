//! A verdict as one line of JSON.

use std::time::Duration;

use icpsat_num::Value;
use serde_json::{Map, Value as Json};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Column, Evidence, Finding, Outcome};

/// What lets the reports of several runs be merged.
#[derive(Default)]
pub(super) struct Provenance {
    /// The digest of the input, once it has been read.
    input: Option<u64>,
    /// For a shard, the number of targets in all shards.
    pub(super) targets: Option<usize>,
}

impl Provenance {
    /// Takes the digest of an input's text. A byte order mark and the ends of lines do not count.
    pub(super) fn identify(&mut self, source: &str) {
        let mut digest = Xxh3Default::new();
        for line in source.trim_start_matches('\u{feff}').trim_end().lines() {
            digest.update(line.as_bytes());
            digest.update(b"\n");
        }
        self.input = Some(digest.digest());
    }
}

pub(super) fn line(finding: &Finding<'_>, provenance: &Provenance, elapsed: Duration) -> String {
    let mut object = Map::new();
    let mut put = |key: &str, value: Json| {
        object.insert(key.to_owned(), value);
    };
    if let Some(target) = finding.target {
        put("target", target.into());
    }
    put("verdict", finding.outcome.name().into());
    match finding.outcome {
        Outcome::Unsafe { depth } => put("depth", depth.into()),
        Outcome::Unknown(reason) => put("reason", reason.name().into()),
        Outcome::Sat | Outcome::Unsat | Outcome::Safe => {}
    }
    if let Some(engine) = finding.engine {
        put("engine", engine.into());
    }
    put("seconds", ((elapsed.as_secs_f64() * 1e3).round() / 1e3).into());
    if let (Some(_), Some(digest)) = (finding.target, provenance.input) {
        put("input", format!("{digest:016x}").into());
    }
    if let Some(count) = provenance.targets {
        put("targets", count.into());
    }
    match &finding.evidence {
        Some(Evidence::Model { columns, values }) => put("model", state(columns, values)),
        Some(Evidence::Trace { columns, states, functions }) => {
            put("trace", states.iter().map(|values| state(columns, values)).collect());
            if !functions.is_empty() {
                put("functions", functions.as_slice().into());
            }
        }
        Some(Evidence::Invariant { formula, k }) => {
            put("invariant", formula.as_str().into());
            put("k", (*k).into());
        }
        None => {}
    }
    Json::Object(object).to_string()
}

fn state(columns: &[Column], values: &[Value]) -> Json {
    let json = |column: &Column, value: &Value| match value {
        Value::Bool(truth) => Json::Bool(*truth),
        _ => Json::String(column.text(value, false)),
    };
    columns.iter().zip(values).map(|(column, value)| (column.name.clone(), json(column, value))).collect()
}
