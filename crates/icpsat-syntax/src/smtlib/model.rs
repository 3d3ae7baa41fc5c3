//! Models as SMT-LIB: the response to `get-model`, and the values in the response to `get-value`.
//!
//! Symbols are those of the script, unchanged, and the same model always gives the same text.

use icpsat_num::Value;
use icpsat_term::{Function, Functions, Model, Term, Terms};

use super::array::array_text;
use super::{Declaration, DeclaredFunction, Reader, Type, symbol_text, value_text};

impl Reader {
    /// A value of a sort of this script. An element of a declared sort is abstract: `(as @U_0 U)`.
    pub fn value_text(&self, sort: Type, value: &Value) -> String {
        match (sort, value) {
            (Type::Declared(declared), Value::BitVec(element)) => {
                let name = format!("@{}_{}", self.sort_names[declared], element.unsigned());
                format!("(as {} {})", symbol_text(&name), self.sort_text(sort))
            }
            (Type::Array(..), Value::Array(array)) => {
                let [index, element] = sort.parts().expect("a type of arrays");
                array_text(
                    array,
                    &self.sort_text(sort),
                    |it| self.value_text(index, it),
                    |it| self.value_text(element, it),
                )
            }
            _ => value_text(value),
        }
    }

    /// The response to `get-model`: a line for each declaration in scope, and a float's decimal in a comment.
    pub fn model_text(&self, terms: &Terms, model: &Model) -> String {
        let lines = self.declarations(terms).map(|declaration| match declaration {
            Declaration::Constant(variable, sort) => self.constant_text(terms, model, variable, sort),
            Declaration::Function(declared) => {
                let symbol = symbol_text(&terms.signature(declared.function).name);
                self.table_text(&symbol, &declared, &model.functions)
            }
        });
        format!("(\n{})", String::from_iter(lines.map(|line| format!("  {line}\n"))))
    }

    fn constant_text(&self, terms: &Terms, model: &Model, variable: Term, sort: Type) -> String {
        let (symbol, value) =
            (symbol_text(terms.name(variable).expect("a variable")), model.value(terms, variable));
        let comment = value.as_float().map(|float| format!(" ; {float}")).unwrap_or_default();
        format!(
            "(define-fun {symbol} () {} {}){comment}",
            self.sort_text(sort),
            self.value_text(sort, &value)
        )
    }

    fn table_text(&self, symbol: &str, declared: &DeclaredFunction, functions: &Functions) -> String {
        let DeclaredFunction { function, arguments: sorts, result: result_sort } = declared;
        let default = result_sort.carrier().default_value();
        let row = |(arguments, result): (&[Value], &Value)| {
            let test = |(i, value)| format!("(= x{i} {})", self.value_text(sorts[i], value));
            let condition = match &Vec::from_iter(arguments.iter().enumerate().map(test))[..] {
                [] => "true".to_owned(),
                [only] => only.clone(),
                several => format!("(and {})", several.join(" ")),
            };
            format!("(ite {condition} {} ", self.value_text(*result_sort, result))
        };
        let mut rows =
            Vec::from_iter(functions.table(*function).filter(|(_, result)| **result != default).map(row));
        rows.sort_unstable();
        let parameter = |(i, &sort)| format!("(x{i} {})", self.sort_text(sort));
        format!(
            "(define-fun {symbol} ({}) {} {}{}{})",
            Vec::from_iter(sorts.iter().enumerate().map(parameter)).join(" "),
            self.sort_text(*result_sort),
            rows.concat(),
            self.value_text(*result_sort, &default),
            ")".repeat(rows.len())
        )
    }
}

/// The table of a function as a `define-fun` of this symbol, for a function that no script has declared.
pub fn table_text(terms: &Terms, symbol: &str, function: Function, functions: &Functions) -> String {
    let signature = terms.signature(function);
    let arguments = signature.arguments.iter().copied().map(Type::Plain).collect();
    let declared = DeclaredFunction { function, arguments, result: Type::Plain(signature.result) };
    Reader::default().table_text(symbol, &declared, functions)
}
