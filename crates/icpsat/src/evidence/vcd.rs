//! Traces as value change dumps, for waveform viewers. A step takes one unit of time.
//!
//! A float that a double can hold is a real, as is a number, and any other value is its bits.

use icpsat_num::{Sort, Value};
use icpsat_term::circuit::{self, Network, Wire};
use icpsat_term::{System, Terms, Trace};

pub(super) fn write(terms: &Terms, system: &System, trace: &Trace) -> String {
    let mut text = "$timescale 1 s $end\n$scope module system $end\n".to_owned();
    for (index, variable) in system.variables.iter().enumerate() {
        let (name, sort) = (terms.name(variable.current).expect("a variable"), terms.sort(variable.current));
        let name = name.replace(|c: char| !c.is_ascii_graphic() || c == '$', "_");
        let kind = if is_real(sort) { "real 64".to_owned() } else { format!("wire {}", sort.width()) };
        text += &format!("$var {kind} v{index} {} $end\n", if name.is_empty() { "_" } else { &name });
    }
    text += "$upscope $end\n$enddefinitions $end\n";
    let network = Network::default();
    for (step, state) in trace.states.iter().enumerate() {
        text += &format!("#{step}\n");
        for (index, value) in state.iter().enumerate() {
            if step == 0 || trace.states[step - 1][index] != *value {
                text += &format!("{}v{index}\n", change(&network, value));
            }
        }
    }
    text + &format!("#{}\n", trace.states.len())
}

fn is_real(sort: Sort) -> bool {
    sort.format().is_some() && sort.is_narrow() || sort.is_number()
}

/// What stands before a variable's code.
fn change(network: &Network, value: &Value) -> String {
    match value {
        Value::Bool(truth) => u8::from(*truth).to_string(),
        Value::Float(float) if is_real(value.sort()) => format!("r{:?} ", float.to_f64()),
        Value::Int(integer) => format!("r{integer} "),
        Value::Real(real) => format!("r{:?} ", real.enclosure().middle()),
        _ => {
            let bits = circuit::constant(network, value).into_iter().rev();
            format!("b{} ", String::from_iter(bits.map(|bit| if bit == Wire::TRUE { '1' } else { '0' })))
        }
    }
}
