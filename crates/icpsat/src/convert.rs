//! An input in another format. See `docs/convert.md`.

use std::fmt::Display;
use std::io::Write;
use std::ops::RangeInclusive;

use icpsat_num::Signedness;
use icpsat_syntax::export::{self, Queries, Steps};
use icpsat_syntax::hys::{self, Formula, Problem};
use icpsat_term::Terms;

use crate::system::{Slicer, select};
use crate::{Error, Language, Run, queries};

/// A format of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A formula or a system in HYS.
    Hys,
    /// A formula as a script, or a system as an incremental one.
    SmtLib,
    /// A system in VMT.
    Vmt,
    /// A system as constrained Horn clauses.
    Horn,
    /// A system as binary AIGER.
    Aiger,
    /// A formula as clauses.
    Dimacs,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 6] = [Self::Hys, Self::SmtLib, Self::Vmt, Self::Horn, Self::Aiger, Self::Dimacs];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hys => "hys",
            Self::SmtLib => "smt2",
            Self::Vmt => "vmt",
            Self::Horn => "chc",
            Self::Aiger => "aiger",
            Self::Dimacs => "dimacs",
        }
    }
}

/// What an input is converted to.
#[derive(Clone, Debug)]
pub struct Conversion {
    /// The format.
    pub format: Format,
    /// For a system as SMT-LIB, the queries of the script.
    pub queries: Queries,
    /// For a system as SMT-LIB, their depths.
    pub depths: RangeInclusive<usize>,
}

impl Run {
    /// Writes the input in another format; with targets in the options, only what they depend on.
    ///
    /// Nothing is written if the format cannot express it.
    pub fn convert(&self, conversion: &Conversion, out: &mut impl Write) -> Result<(), Error> {
        self.options.validate(&self.input)?;
        let terms = &mut Terms::default();
        let problem = self.read_part(terms)?;
        let Conversion { format, queries, depths } = conversion.clone();
        let refuse = |reason: &dyn Display| {
            Error::Usage(format!("cannot convert {} to {}: {reason}", self.input.name(), format.name()))
        };
        let bytes = match (&problem, format) {
            (_, Format::Hys) => hys::write(terms, &problem).map_err(|error| refuse(&error))?.into_bytes(),
            (Problem::Formula(formula), Format::SmtLib) => export::script(terms, &formula.assertions).into(),
            (Problem::Formula(formula), Format::Dimacs) => {
                export::dimacs(terms, &formula.assertions).map_err(|error| refuse(&error))?.into()
            }
            (Problem::Formula(_), _) => {
                return Err(refuse(&"it is a formula, which needs hys, smt2 or dimacs"));
            }
            (Problem::System(system), Format::SmtLib) => {
                let steps = Steps::new(terms, system, &system.functions(terms));
                return steps.unroll(queries, depths, out).and_then(|()| out.flush()).map_err(Error::Output);
            }
            (Problem::System(system), Format::Vmt) => export::vmt(terms, system).into(),
            (Problem::System(system), Format::Horn) => {
                export::horn(terms, system).map_err(|error| refuse(&error))?.into()
            }
            (Problem::System(system), Format::Aiger) => {
                export::aiger(terms, system).map_err(|error| refuse(&error))?
            }
            (Problem::System(_), Format::Dimacs) => {
                return Err(refuse(&"it is a system, which needs hys, smt2, vmt, chc or aiger"));
            }
        };
        out.write_all(&bytes).and_then(|()| out.flush()).map_err(Error::Output)
    }

    /// The input, or the part of it that the options name.
    fn read_part(&self, terms: &mut Terms) -> Result<Problem, Error> {
        let problem = match self.language()? {
            Language::SmtLib => {
                let source = self.input.read()?;
                let assertions =
                    queries::read(terms, &source, 1).map_err(|it| self.refuse(&it, &source))?.concat();
                let variables = terms.variables(&assertions).into_iter().map(|it| (it, Signedness::Unsigned));
                Problem::Formula(Formula { variables: variables.collect(), assertions })
            }
            language => self.read_problem(language, terms)?,
        };
        match problem {
            Problem::System(system) if !self.options.targets.is_empty() => {
                let targets = select(&system.targets, &self.options.targets, &self.input.name())?;
                let slicer = Slicer::new(terms, &system, self.limits.budget());
                Ok(Problem::System(slicer.slice(terms, &system, &targets, &[])))
            }
            Problem::System(_) => Ok(problem),
            Problem::Formula(_) => self.without_targets().map(|()| problem),
        }
    }
}
