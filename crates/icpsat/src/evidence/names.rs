//! The names of evidence files.
//!
//! A stem has only ASCII letters, digits and `_-.%~`, and does not start with a dot, so it names a plain file
//! in the folder. No two targets of a system get the same one, even where case is ignored, and a target's stem
//! does not depend on which others were asked for.

use hashbrown::{HashMap, HashSet};

/// Leaves room for a position, an extension and the marks of a temporary file within the usual 255 bytes.
const MAX_STEM: usize = 200;
/// Names of devices on Windows, with or without a digit after them.
const DEVICES: [&str; 6] = ["aux", "com", "con", "lpt", "nul", "prn"];

/// The stem for each name, given all the names of a system in order.
pub(super) fn stems<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
    let mut taken = HashSet::new();
    let entry = |(position, name): (usize, &str)| {
        let mut stem = String::from_iter(name.bytes().enumerate().map(|(index, byte)| {
            let is_plain =
                byte.is_ascii_alphanumeric() || b"_-".contains(&byte) || (byte == b'.' && index > 0);
            if is_plain { char::from(byte).to_string() } else { format!("%{byte:02X}") }
        }));
        let folded = stem.to_ascii_lowercase();
        let word =
            folded.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit());
        if DEVICES.contains(&word) {
            stem.replace_range(..1, &format!("%{:02X}", name.as_bytes()[0]));
        }
        if stem.is_empty() || stem.len() > MAX_STEM || !taken.insert(folded) {
            stem.truncate(MAX_STEM);
            stem += &format!("~{position}");
        }
        (name.to_owned(), stem)
    };
    names.enumerate().map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_stay_in_the_folder_and_apart() {
        let long = ["x".repeat(300), "x".repeat(301)];
        let cases = [
            ("over.speed-1", "over.speed-1"),
            ("../up", "%2E.%2Fup"),
            ("C:\\ä", "C%3A%5C%C3%A4"),
            ("a", "a"),
            ("A", "A~4"),
            ("A~4", "A%7E4"),
            ("", "~6"),
            ("nul", "%6Eul"),
            (&long[0], &format!("{}~8", "x".repeat(MAX_STEM))),
            (&long[1], &format!("{}~9", "x".repeat(MAX_STEM))),
        ];
        let stems = stems(cases.iter().map(|case| case.0));
        assert_eq!(cases.map(|(name, _)| stems[name].as_str()), cases.map(|case| case.1));
    }
}
