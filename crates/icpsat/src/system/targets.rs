//! The choice of targets, by name and by shard.

use std::str::FromStr;

use hashbrown::HashSet;
use icpsat_term::Target;

use crate::Error;

/// How many names a refusal offers.
const SUGGESTIONS: usize = 5;

/// One of several equal shares of the targets. It is written `K/N`, with `K` from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|it| (1..=it.count).contains(&it.number));
        shard.ok_or("expected K/N with K from 1 to N, such as 1/4")
    }
}

impl Shard {
    /// Its share. Targets are dealt out in turn, since the hard ones tend to stand together.
    pub(crate) fn of(self, targets: Vec<&Target>) -> Vec<&Target> {
        targets.into_iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

/// The targets with these names, each once and in the order of the input; without names, all of them.
pub(crate) fn select<'a>(all: &'a [Target], names: &[String], input: &str) -> Result<Vec<&'a Target>, Error> {
    let known: HashSet<&String> = all.iter().map(|target| &target.name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        return Err(Error::Usage(format!("{input} has no target {name:?}: expected {}", closest(all, name))));
    }
    let wanted: HashSet<&String> = names.iter().collect();
    Ok(all.iter().filter(|target| names.is_empty() || wanted.contains(&target.name)).collect())
}

fn closest(all: &[Target], name: &str) -> String {
    let mut candidates = Vec::from_iter(all.iter().map(|target| &target.name));
    candidates.sort_by_cached_key(|candidate| strsim::levenshtein(candidate, name));
    let mut offers = Vec::from_iter(candidates.iter().take(SUGGESTIONS).map(|name| format!("{name:?}")));
    if all.len() > SUGGESTIONS {
        offers.push(format!("another of its {} targets", all.len()));
    }
    let last = offers.pop().unwrap_or_else(|| "none".to_owned());
    if offers.is_empty() { last } else { format!("{} or {last}", offers.join(", ")) }
}
