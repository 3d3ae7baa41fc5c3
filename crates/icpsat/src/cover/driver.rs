//! `replay.c`: the tests as tables of events, and the code that feeds them to the program.
//!
//! Nothing of the user's gets into it but names that the C parser has taken for identifiers.

use std::collections::BTreeSet;
use std::fmt::Write;

use icpsat_c::{DataModel, Entry, Origin, Start, Translation};
use icpsat_num::{Signedness, Sort, Value};

use super::suite::Test;
use crate::Program;
use crate::program::column;

const TEMPLATE: &str = include_str!("replay.c");

pub(super) fn text(translation: &Translation, tests: &[Test<'_>], program: &Program) -> String {
    let origins = tests.iter().flat_map(|test| &test.translation.inputs).map(|input| &input.origin);
    let symbols = origins
        .filter_map(|origin| if let Origin::Variable { symbol, .. } = origin { Some(symbol) } else { None });
    let mut tables =
        String::from_iter(BTreeSet::from_iter(symbols).iter().map(|symbol| format!("VARIABLE({symbol});\n")));
    for test in tests {
        let _ = write!(
            tables,
            "\nstatic const struct event replay_{}[] = {{\n{}    {{END, 0, 0, 0, 0}},\n}};\n",
            test.name,
            events(test)
        );
    }
    let list =
        String::from_iter(tests.iter().map(|test| format!("    {{\"{0}\", replay_{0}}},\n", test.name)));
    let inputs = translation
        .sources_of_input
        .iter()
        .map(|(name, sort, signedness)| format!("INPUT({}, {name})\n", c_type(*sort, *signedness)));
    let start = match &program.entry {
        Entry::Main => "#define RUNS_MAIN\n".to_owned(),
        Entry::Cycle { init, step, .. } => {
            let init = init.as_ref().map_or("static void replay_init(void) {}".to_owned(), |init| {
                format!("extern void replay_init(void) SYMBOL({init});")
            });
            format!("{init}\nextern void replay_step(void) SYMBOL({step});\n")
        }
    };
    let (long, flags) = match program.dialect.data_model {
        DataModel::Ilp32 => ("4", "-m32 -msse2 -mfpmath=sse "),
        DataModel::Lp64 => ("8", ""),
    };
    let parts = [
        ("@FLAGS@", flags),
        ("@LONG@", long),
        ("@START@\n", &start),
        ("@INPUTS@\n", &String::from_iter(inputs)),
        ("@LIST@\n", &list),
        ("@TABLES@\n", &tables),
    ];
    parts.iter().fold(TEMPLATE.to_owned(), |text, (mark, part)| text.replace(mark, part))
}

fn events(test: &Test<'_>) -> String {
    let mut lines = String::new();
    for step in &test.steps {
        if step.start == Start::Cycle {
            lines += "    {CYCLE, 0, 0, 0, 0},\n";
        }
        for (input, value) in test.translation.inputs.iter().zip(&step.inputs) {
            let Some(value) = value else { continue };
            let event = match &input.origin {
                Origin::Variable { symbol, offset, width } => {
                    format!("WRITE, variable_{symbol}, {offset}, {width}")
                }
                Origin::Call(_) | Origin::Volatile => "RETURN, 0, 0, 0".to_owned(),
            };
            let bits = match value {
                Value::Float(float) => float.to_bits().to_u64(),
                Value::BitVec(bits) => bits.to_u64(),
                _ => value.is_true().into(),
            };
            let _ = writeln!(
                lines,
                "    {{{event}, {bits:#x}}}, /* {} */",
                column(&input.variable).text(value, false)
            );
        }
    }
    lines
}

fn c_type(sort: Sort, signedness: Signedness) -> String {
    match sort {
        Sort::Float(format) => if format.width() == 32 { "float" } else { "double" }.to_owned(),
        Sort::BitVec(width) => {
            format!("{}int{width}_t", if signedness == Signedness::Signed { "" } else { "u" })
        }
        _ => "_Bool".to_owned(),
    }
}
