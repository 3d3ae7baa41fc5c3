//! Values in the shape that iSAT3 gives them: a line with the name, and an indented line with an interval.

use icpsat_num::{Float, Real, Value};

use super::Column;

/// The lines for one state. In a trace each name has its step after an `@`.
pub(super) fn lines(columns: &[Column], values: &[Value], step: Option<usize>, hexadecimal: bool) -> String {
    let step = step.map(|step| format!("@{step}")).unwrap_or_default();
    let lines = |(column, value): (&Column, _)| {
        format!("{}{step}:\n    {}\n", column.name, interval(column, value, hexadecimal))
    };
    columns.iter().zip(values).map(lines).collect()
}

/// A value as an interval. A fraction without a decimal gets one around it, and then stands in a comment.
fn interval(column: &Column, value: &Value, hexadecimal: bool) -> String {
    let text = match value {
        Value::Bool(truth) => u8::from(*truth).to_string(),
        Value::Unknown(_) => return "(-inf, inf)".to_owned(),
        _ => column.text(value, hexadecimal),
    };
    match value {
        Value::Real(real) if real.as_ratio().is_none() => around(column, real, hexadecimal),
        Value::Real(real) if hexadecimal || text.contains('/') => {
            format!("{}  -- {text}", around(column, real, hexadecimal))
        }
        _ => format!("[{text}, {text}]"),
    }
}

fn around(column: &Column, real: &Real, hexadecimal: bool) -> String {
    let (lower, upper) = (real.enclosure().lower(), real.enclosure().upper());
    let [lo, hi] = [lower, upper].map(|end| column.text(&Float::from(end.value).into(), hexadecimal));
    format!("{}{lo}, {hi}{}", if lower.is_open { '(' } else { '[' }, if upper.is_open { ')' } else { ']' })
}
