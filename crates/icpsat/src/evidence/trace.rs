//! Traces as CSV: a row for each step, and a column for each variable.
//!
//! Beside those stand `step`, `target`, whose last cell names what is reached, and perhaps `functions`, whose
//! first cell has their tables. A name gets an apostrophe before it if a spreadsheet might take it for a
//! formula or a number, or a reader for one of these columns.

use hashbrown::HashMap;
use icpsat_num::{Signedness, Value};
use icpsat_syntax::smtlib::Writer;
use icpsat_term::{Function, Functions, System, Terms, Trace};

use crate::output::{exact_text, read_value};

const STEP: &str = "step";
const TARGET: &str = "target";
const FUNCTIONS: &str = "functions";

/// A function's symbol, some arguments, and the result for them.
type Point = (String, Vec<String>, String);

/// The file for a trace. `functions` are those of the system.
pub(super) fn write(
    terms: &Terms,
    system: &System,
    functions: &[Function],
    target: &str,
    trace: &Trace,
) -> Vec<u8> {
    let mut header = vec![STEP.to_owned()];
    header.extend(system.variables.iter().map(|it| as_text(terms.name(it.current).expect("a variable"))));
    header.push(TARGET.to_owned());
    let mut tables = (!functions.is_empty()).then(|| tables_text(terms, functions, &trace.functions));
    header.extend(tables.is_some().then(|| FUNCTIONS.to_owned()));

    let rows = trace.states.iter().enumerate().map(|(step, values)| {
        let mut row = vec![step.to_string()];
        row.extend(values.iter().zip(&system.variables).map(|(value, it)| exact_text(value, it.signedness)));
        row.push(if step + 1 == trace.states.len() { as_text(target) } else { String::new() });
        row.extend(tables.as_mut().map(std::mem::take));
        row
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    [header].into_iter().chain(rows).for_each(|row| writer.write_record(row).expect("rows of one length"));
    writer.into_inner().expect("memory takes any text")
}

/// The trace in a file, and the name of its target if it has one.
pub(crate) fn read(terms: &Terms, system: &System, text: &str) -> Result<(Trace, Option<String>), String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().map_err(|error| error.to_string())?.clone();
    let mut columns = HashMap::new();
    if let Some((name, _)) = header.iter().zip(0..).find(|&(name, it)| columns.insert(name, it).is_some()) {
        return Err(format!("it has two columns {name:?}"));
    }
    let [step_column, target_column, tables_column] = [STEP, TARGET, FUNCTIONS].map(|it| columns.remove(it));
    let mut sources = Vec::new();
    for variable in &system.variables {
        let name = terms.name(variable.current).expect("a variable");
        // A spreadsheet may have saved the name without its apostrophe.
        let column = columns.remove(&*as_text(name)).or_else(|| columns.remove(name));
        let missing = || {
            let first = String::from_iter(header.iter().next().unwrap_or_default().chars().take(40));
            format!(
                "it has no column for the variable {name:?}; columns are parted by commas alone, and the first is {first:?}"
            )
        };
        sources.push(column.ok_or_else(missing)?);
    }
    if let Some(name) = columns.keys().min() {
        return Err(format!("the input has no variable {name:?}"));
    }

    let (mut trace, mut target) = (Trace::default(), None);
    let is_blank = |row: &csv::StringRecord| row.iter().all(|cell| cell.trim().is_empty());
    for (step, row) in reader.records().filter(|row| !row.as_ref().is_ok_and(is_blank)).enumerate() {
        let row = row.map_err(|error| error.to_string())?;
        let cell = |column: Option<usize>| column.map(|column| &row[column]).filter(|cell| !cell.is_empty());
        if let Some(number) = cell(step_column).filter(|number| number.parse() != Ok(step)) {
            return Err(format!("expected step {step}, found {number:?}"));
        }
        let values = system.variables.iter().zip(&sources).map(|(variable, &column)| {
            read_value(&row[column], terms.sort(variable.current), variable.signedness).ok_or_else(|| {
                format!("at step {step}, {:?} is no value of {:?}", &row[column], &header[column])
            })
        });
        trace.states.push(values.collect::<Result<_, _>>()?);
        target = cell(target_column).map(|name| name.strip_prefix('\'').unwrap_or(name).to_owned());
        if let Some(tables) = cell(tables_column) {
            read_tables(terms, &system.functions(terms), tables, &mut trace.functions)
                .ok_or_else(|| format!("at step {step}, the tables do not fit the functions of the input"))?;
        }
    }
    // The rows that remain of a longer trace might end in some other target.
    if target_column.is_some() && target.is_none() {
        return Err("its last row names no target: is it cut short?".to_owned());
    }
    Ok((trace, target))
}

/// A name as a spreadsheet leaves it alone.
pub(crate) fn as_text(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_taken = [STEP, TARGET, FUNCTIONS, "true", "false"].iter().any(|it| it.eq_ignore_ascii_case(name));
    if is_word && !is_taken { name.to_owned() } else { format!("'{name}") }
}

/// Symbols that tell the functions apart: those for unspecified results share their names.
fn symbols(terms: &Terms, functions: &[Function]) -> Vec<(String, Function)> {
    let mut writer = Writer::beside_input();
    functions.iter().map(|&it| (writer.function_symbol(terms, it).to_owned(), it)).collect()
}

fn tables_text(terms: &Terms, functions: &[Function], tables: &Functions) -> String {
    let text = |value: &Value| exact_text(value, Signedness::Unsigned);
    let mut points = Vec::<Point>::new();
    for (symbol, function) in symbols(terms, functions) {
        let rows = tables.table(function);
        points.extend(rows.map(|(at, result)| (symbol.clone(), at.iter().map(text).collect(), text(result))));
    }
    points.sort_unstable();
    serde_json::to_string(&points).expect("lists of strings")
}

fn read_tables(terms: &Terms, functions: &[Function], text: &str, tables: &mut Functions) -> Option<()> {
    let functions: HashMap<String, Function> = symbols(terms, functions).into_iter().collect();
    let value = |text: &String, sort| read_value(text, sort, Signedness::Unsigned);
    for (symbol, arguments, result) in serde_json::from_str::<Vec<Point>>(text).ok()? {
        let function = *functions.get(&symbol)?;
        let signature = Some(terms.signature(function)).filter(|it| it.arguments.len() == arguments.len())?;
        let arguments = arguments.iter().zip(&signature.arguments).map(|(text, &sort)| value(text, sort));
        tables.set(function, arguments.collect::<Option<_>>()?, value(&result, signature.result)?);
    }
    Some(())
}
