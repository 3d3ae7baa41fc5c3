//! The `icpsat` command: arguments, signals and exit statuses around [`icpsat::Run`].

mod arguments;
mod program;
mod subcommands;

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, process, thread};

use icpsat::{Error, Input, Options, Run};

use arguments::Arguments;

/// The status for any verdict, `UNKNOWN` included.
const ANSWERED: i32 = 0;
/// The status for bad usage or input, and for evidence that fails its check.
const REFUSED: i32 = 1;
/// The status for a fault of icpsat: `EX_SOFTWARE` of `sysexits.h`.
const FAULTY: i32 = 70;

/// How long a run that must end may take to end by itself, with its counters and its remaining responses.
const GRACE: Duration = Duration::from_millis(100);

/// Whether some thread has panicked. If that was in an engine, the run goes on without it.
static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

fn main() {
    panic::set_hook(Box::new(|panic| {
        HAS_PANICKED.store(true, Ordering::Relaxed);
        let _ = writeln!(io::stderr(), "{}", Error::Internal(panic.to_string()));
    }));
    exit(panic::catch_unwind(execute).unwrap_or(Ok(())));
}

fn execute() -> Result<(), Error> {
    let arguments = Arguments::of_process().unwrap_or_else(|error| {
        let _ = error.print();
        process::exit(if error.use_stderr() { REFUSED } else { ANSWERED })
    });
    match arguments.subcommand {
        Some(subcommand) => subcommand.execute(),
        None => answer(arguments.question.into_run()),
    }
}

fn answer((input, options): (Input, Options)) -> Result<(), Error> {
    let run = Arc::new(Run::new(input, options, io::stdout(), io::stderr()));
    watch(&run);
    run.execute(|| exit(Ok(())))
}

/// Sees to it that the process ends soon after Ctrl-C or a limit, whatever the run is doing.
fn watch(run: &Arc<Run>) {
    let abandon = |run: &Run| {
        // A run that is out of memory may still be growing.
        thread::sleep(if run.limits().out_of_memory.is_raised() { Duration::ZERO } else { GRACE });
        exit(run.abandon())
    };
    let interrupted = Arc::clone(run);
    // Without a handler Ctrl-C still ends the process, and the verdicts so far have been flushed.
    let _ = ctrlc::set_handler(move || {
        interrupted.limits().interrupt.raise();
        abandon(&interrupted)
    });
    if run.has_watched_limits() {
        let run = Arc::clone(run);
        thread::spawn(move || {
            run.watch();
            abandon(&run)
        });
    }
}

/// Ends the process, without freeing anything.
fn exit(outcome: Result<(), Error>) -> ! {
    process::exit(match outcome {
        Ok(()) if HAS_PANICKED.load(Ordering::Relaxed) => FAULTY,
        Ok(()) => ANSWERED,
        // The reader has seen all that it wants.
        Err(Error::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ANSWERED,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            if matches!(error, Error::Internal(_)) { FAULTY } else { REFUSED }
        }
    })
}
