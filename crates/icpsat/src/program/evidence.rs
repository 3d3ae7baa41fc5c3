//! Traces and invariants, in the names and lines of the program.

use hashbrown::HashMap;
use icpsat_c::{Start, Step, Translation, Variable};
use icpsat_num::Value;
use icpsat_reach::Invariant;
use icpsat_syntax::smtlib::Writer;
use serde_json::{Value as Json, json};

use crate::output::{Column, Evidence};

const EQUATIONS_PER_LINE: usize = 4;

pub(crate) fn column(variable: &Variable) -> Column {
    Column { name: variable.name.clone(), signedness: variable.signedness, is_number: false }
}

/// Where a step starts, for people.
fn step_start(start: Start) -> String {
    match start {
        Start::Program => "the start".to_owned(),
        Start::Cycle => "the cycle".to_owned(),
        Start::Loop(line) => format!("line {line}"),
    }
}

/// For each step the state before it and what it reads. People see only what has changed of the state, and
/// programs also get the inputs in their order.
pub(super) fn trace(translation: &Translation, steps: &[Step], hexadecimal: bool) -> Evidence<'static> {
    let (mut lines, mut trace, mut inputs, mut shown) = (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
    let equation =
        |(column, value): &(Column, &Value)| format!("{} = {}", column.name, column.text(value, hexadecimal));
    for (number, step) in steps.iter().enumerate() {
        let states = translation.states.iter().map(column).zip(&step.states);
        let states = Vec::from_iter(states.filter(|_| step.start != Start::Program));
        let reads = translation.inputs.iter().zip(&step.inputs);
        let reads = Vec::from_iter(
            reads.filter_map(|(input, value)| Some((column(&input.variable), value.as_ref()?))),
        );
        let changes =
            states.iter().filter(|&(column, value)| shown.insert(column.name.clone(), *value) != Some(value));
        lines.push(format!("step {number}, from {}", step_start(step.start)));
        for (verb, equations) in
            [("with", Vec::from_iter(changes.map(equation))), ("read", reads.iter().map(equation).collect())]
        {
            lines.extend(
                equations.chunks(EQUATIONS_PER_LINE).map(|line| format!("  {verb} {}", line.join(", "))),
            );
        }
        inputs.extend(reads.iter().map(
            |(column, value)| json!({ "step": number, "name": column.name, "value": column.json(value) }),
        ));
        trace.push(Json::from_iter(
            states.iter().chain(&reads).map(|(column, value)| (column.name.clone(), column.json(value))),
        ));
    }
    Evidence::Prepared {
        heading: "Trace to",
        lines,
        fields: vec![("trace", trace.into()), ("inputs", inputs.into())],
    }
}

pub(super) fn invariant(invariant: Invariant<'_>, in_c: &str) -> Evidence<'static> {
    let Invariant { terms, formula, k } = invariant;
    Evidence::Prepared {
        heading: "Invariant against",
        lines: [format!("/* by induction with k = {k} */")]
            .into_iter()
            .chain(in_c.lines().map(str::to_owned))
            .collect(),
        fields: vec![
            ("invariant", Writer::formula_beside_input(terms, formula).into()),
            ("k", k.into()),
            ("invariant_c", in_c.into()),
        ],
    }
}

pub(super) fn obstacle(text: &str) -> Evidence<'static> {
    Evidence::Prepared {
        heading: "In the way to",
        lines: vec![text.to_owned()],
        fields: vec![("obstacle", text.into())],
    }
}
