//! The subcommands and their arguments. The comments on the fields are their help.

use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use icpsat::reach::Settings;
use icpsat::syntax::export::Queries;
use icpsat::{Conversion, Error, Format, Input, Language, Options, Run, Style, merge};

use crate::arguments::{one_of, seconds};
use crate::program::{Compilation, Coverage};

#[derive(clap::Subcommand)]
pub(crate) enum Subcommand {
    /// Find a test or a dead-code proof for every coverage goal of a C program
    #[command(args_override_self = true)]
    Cover(Box<Coverage>),
    /// Check a proof, a trace or a certificate against its input; exit 1 if it fails
    Check {
        #[command(flatten)]
        source: Source,
        /// The file that --proof or --evidence wrote
        evidence: PathBuf,
        /// Wall-clock seconds for solving; evidence that is not confirmed by then fails
        #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
        timeout: Option<Duration>,
    },
    /// Write the input in another format, on standard output
    Convert {
        #[command(flatten)]
        source: Source,
        /// The format
        #[arg(long, value_name = "FORMAT", value_parser = one_of(Format::ALL, Format::name))]
        to: Format,
        /// The queries of the script
        #[arg(long, default_value = "both", help_heading = "A system as smt2")]
        #[arg(value_parser = one_of(Queries::ALL, Queries::name))]
        queries: Queries,
        /// The least depth at which it asks for a trace
        #[arg(long, value_name = "N", default_value_t = 0, help_heading = "A system as smt2")]
        start_depth: usize,
        /// The greatest depth, and the greatest k of induction
        #[arg(long, value_name = "N", default_value_t = 10, help_heading = "A system as smt2")]
        max_depth: usize,
    },
    /// Join the JSON reports of several shards; exit 1 if they contradict each other or their inputs differ
    Merge {
        /// The files that --json wrote, or - for standard input
        #[arg(value_name = "REPORT", required = true)]
        reports: Vec<PathBuf>,
    },
}

#[derive(Args)]
pub(crate) struct Source {
    /// The input: .hys, .smt2, .vmt, .c or .i, or - for standard input
    file: PathBuf,
    /// The language of the input, whatever its extension; smt2 for standard input
    #[arg(long, value_parser = one_of(Language::ALL, Language::name))]
    lang: Option<Language>,
    /// Only this target (repeatable); in VMT, the number of a property
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// Print no warnings
    #[arg(short = 'n')]
    no_warnings: bool,
    #[command(flatten)]
    compilation: Compilation,
}

impl Subcommand {
    pub(crate) fn execute(self) -> Result<(), Error> {
        match self {
            Self::Cover(coverage) => crate::answer(coverage.into_run()),
            Self::Check { source, evidence, timeout } => {
                source.into_run(Options { timeout, ..Options::default() }).check(&evidence)
            }
            Self::Convert { source, to, queries, start_depth, max_depth } => {
                let settings = Settings { start_depth, max_depth, ..Settings::default() };
                let run = source.into_run(Options { settings, ..Options::default() });
                let conversion = Conversion { format: to, queries, depths: start_depth..=max_depth };
                run.convert(&conversion, &mut BufWriter::new(io::stdout()))
            }
            Self::Merge { reports } => {
                let reports = Vec::from_iter(reports.into_iter().map(Input::from));
                merge(&reports, &mut BufWriter::new(io::stdout()), &mut io::stderr())
            }
        }
    }
}

impl Source {
    fn into_run(self, options: Options) -> Run {
        let style = Style { quiet: self.no_warnings, ..Style::default() };
        let program = self.compilation.into_program(Vec::new());
        let options = Options { language: self.lang, targets: self.target, program, style, ..options };
        Run::new(self.file.into(), options, io::stdout(), io::stderr())
    }
}
