//! The system's preprocessor, with our own standard headers and none of the host's macros.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{DataModel, Dialect, Refusal, SourceFile, decode};

macro_rules! headers {
    ($($name:literal),*) => {
        [$((concat!($name, ".h"), include_str!(concat!("../../include/", $name, ".h")))),*]
    };
}

const HEADERS: [(&str, &str); 11] = headers!(
    "assert", "float", "inttypes", "limits", "math", "stdbool", "stddef", "stdint", "stdio", "stdlib",
    "string"
);

const MACROS: [&str; 5] = [
    "-D__ICPSAT__",
    "-D__CHAR_BIT__=8",
    "-D__ORDER_LITTLE_ENDIAN__=1234",
    "-D__ORDER_BIG_ENDIAN__=4321",
    "-D__BYTE_ORDER__=1234",
];

/// The text of a file after preprocessing, with line markers.
pub(super) fn preprocess(file: &SourceFile, dialect: &Dialect) -> Result<String, Refusal> {
    let output = run(file, dialect)
        .map_err(|error| Refusal(format!("error: cannot run the C preprocessor `cc`: {error}")))?;
    if output.status.success() {
        Ok(decode(&output.stdout))
    } else {
        Err(Refusal(String::from_utf8_lossy(&output.stderr).into_owned()))
    }
}

fn run(file: &SourceFile, dialect: &Dialect) -> io::Result<std::process::Output> {
    let headers = TempDir::new()?;
    for (name, text) in HEADERS {
        std::fs::write(headers.path().join(name), text)?;
    }
    let mut command = Command::new("cc");
    command.args(["-E", "-w", "-nostdinc", "-undef", "-std=gnu11", "-x", "c"]).args(MACROS);
    command.arg(match dialect.data_model {
        DataModel::Ilp32 => "-D__ILP32__",
        DataModel::Lp64 => "-D__LP64__",
    });
    for definition in &dialect.definitions {
        command.arg(format!("-D{definition}"));
    }
    for folder in dialect.include_folders.iter().map(AsRef::as_ref).chain([headers.path()]) {
        command.arg("-I").arg::<&Path>(folder);
    }
    match &file.path {
        // With a leading dash the name would pass for an option, and with `@` for a file of options.
        Some(path) if file.name.starts_with(['-', '@']) => command.arg(Path::new(".").join(path)),
        Some(path) => command.arg(path),
        None => {
            let mut copy = tempfile::tempfile()?;
            copy.write_all(file.text.as_bytes())?;
            io::Seek::rewind(&mut copy)?;
            command.arg("-").stdin(Stdio::from(copy))
        }
    };
    command.output()
}
