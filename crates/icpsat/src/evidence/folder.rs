//! The folder of evidence: a file for each decided target.
//!
//! A file is written under a hidden name and then renamed, so it appears whole or not at all, and a link that
//! had its name is replaced and not followed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use icpsat_reach::{Invariant, Verdict};
use icpsat_term::{Function, System, Target, Term, TermMap, Terms};

use super::{certificate, names, trace, vcd};
use crate::system::Slicer;
use crate::{Error, Run};

/// Of a certificate, a trace and a waveform.
const EXTENSIONS: [&str; 3] = ["smt2", "csv", "vcd"];

pub(crate) struct Folder<'a> {
    run: &'a Run,
    path: &'a Path,
    stems: HashMap<String, String>,
    /// A copy of the system's store, which the engines own.
    terms: Terms,
    system: &'a System,
    variables: HashMap<String, Term>,
    functions: Vec<Function>,
    /// Made for the first certificate.
    slicer: Option<Slicer>,
}

impl<'a> Folder<'a> {
    /// Makes the folder if need be.
    pub(crate) fn create(
        run: &'a Run,
        path: &'a Path,
        terms: &Terms,
        system: &'a System,
    ) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(|error| Error::file("create", path, &error))?;
        let named = |variable| (terms.name(variable).expect("a variable").to_owned(), variable);
        Ok(Self {
            run,
            path,
            stems: names::stems(system.targets.iter().map(|target| target.name.as_str())),
            terms: terms.clone(),
            system,
            variables: system.variables.iter().map(|variable| named(variable.current)).collect(),
            functions: system.functions(terms),
            slicer: None,
        })
    }

    /// Writes the evidence for a verdict, in place of all earlier evidence for its target.
    pub(crate) fn add(&mut self, target: &Target, verdict: &Verdict<'_>) -> Result<(), Error> {
        let contents = match verdict {
            Verdict::Safe(invariant) => [Some(self.certificate(target, invariant).into_bytes()), None, None],
            Verdict::Unsafe { trace, .. } => {
                let (Self { terms, system, functions, .. }, trace) =
                    (&*self, trace.as_ref().expect("it was kept"));
                let table = trace::write(terms, system, functions, &target.name, trace);
                [
                    None,
                    Some(table),
                    self.run.options.vcd.then(|| vcd::write(terms, system, trace).into_bytes()),
                ]
            }
            Verdict::Unknown(_) => return Ok(()),
        };
        let names = EXTENSIONS.map(|extension| format!("{}.{extension}", self.stems[&target.name]));
        if names.iter().any(|name| self.run.input.is_at(&self.path.join(name))) {
            return Err(Error::Usage(format!(
                "--evidence would overwrite the input {}",
                self.run.input.name()
            )));
        }
        // With the console in hand, the run is not abandoned in the middle of a file.
        let _console = self.run.console();
        for (name, contents) in names.iter().zip(contents) {
            let path = self.path.join(name);
            match contents {
                Some(contents) => {
                    replace(&path, self.path.join(format!(".{name}.{}", std::process::id())), |mut file| {
                        file.write_all(&contents)
                    })
                }
                None => remove(&path),
            }
            .map_err(|error| Error::file("write", &path, &error))?;
        }
        Ok(())
    }

    fn certificate(&mut self, target: &Target, invariant: &Invariant<'_>) -> String {
        let (Self { run, terms, system, variables, functions, slicer, .. }, source) = (self, invariant.terms);
        let namesake = |variable| (variable, variables[source.name(variable).expect("a variable")]);
        let mut images: TermMap<Term> =
            source.variables(&[invariant.formula]).into_iter().map(namesake).collect();
        let formula = terms.import(source, invariant.formula, &mut images);
        let slicer = slicer.get_or_insert_with(|| Slicer::new(terms, system, run.limits.budget()));
        let slice = slicer.slice(terms, system, &[target], &[formula]);
        certificate::write(terms, &slice, functions, formula, invariant.k)
    }
}

/// Writes a file under another name and then renames it, so that it is whole or absent.
pub(crate) fn replace(
    path: &Path,
    temporary: PathBuf,
    write: impl FnOnce(File) -> io::Result<()>,
) -> io::Result<()> {
    remove(&temporary)?;
    let written = File::create_new(&temporary).and_then(write);
    written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| drop(fs::remove_file(&temporary)))
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
