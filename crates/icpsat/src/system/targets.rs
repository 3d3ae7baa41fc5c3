//! The choice of targets by name.

use hashbrown::HashSet;
use icpsat_term::Target;

use crate::Error;

/// How many names a refusal offers.
const SUGGESTIONS: usize = 5;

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
    let last = offers.pop().expect("a system has a target");
    if offers.is_empty() { last } else { format!("{} or {last}", offers.join(", ")) }
}
