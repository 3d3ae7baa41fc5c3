//! Arrays as a script has them: their indices and elements may be of declared sorts.

use icpsat_num::{Array, ArraySort, Op, Sort, Value};
use icpsat_term::Terms;

use super::lexer::Word;
use super::symbols::Operand;
use super::{Result, Type};

pub(super) const NESTED: &str =
    "is not supported here: indices and elements must not be arrays, integers or reals";

impl Type {
    /// The type of arrays from `index` to `element`, unless one of them is a type of arrays or numbers.
    pub(super) fn array(index: Self, element: Self) -> Option<Self> {
        let carrier = ArraySort::new(index.carrier(), element.carrier())?;
        let declared =
            [index, element].map(|it| if let Self::Declared(sort) = it { Some(sort) } else { None });
        Some(if declared == [None; 2] {
            Self::Plain(Sort::Array(carrier))
        } else {
            Self::Array(carrier, declared)
        })
    }

    /// The types of the indices and elements, if this is a type of arrays.
    pub(super) fn parts(self) -> Option<[Self; 2]> {
        let carrier = self.carrier().array()?;
        let [index, element] = if let Self::Array(_, declared) = self { declared } else { [None; 2] };
        let part = |declared: Option<_>, sort| declared.map_or(Self::Plain(sort), Self::Declared);
        Some([part(index, carrier.index()), part(element, carrier.element())])
    }
}

pub(super) fn select(terms: &mut Terms, array: Operand, index: Operand) -> Option<Operand> {
    let (array, sort) = array.typed(terms);
    let [index_sort, element_sort] = sort.parts()?;
    let operands = [array, index.of_sort(terms, index_sort)?];
    Some(Operand::new(terms.apply(Op::Select, &operands), element_sort))
}

pub(super) fn store(terms: &mut Terms, array: Operand, index: Operand, element: Operand) -> Option<Operand> {
    let (array, sort) = array.typed(terms);
    let [index_sort, element_sort] = sort.parts()?;
    let operands = [array, index.of_sort(terms, index_sort)?, element.of_sort(terms, element_sort)?];
    Some(Operand::new(terms.apply(Op::Store, &operands), sort))
}

/// The carrier of the sort in `(as const sort)`, and the type of its elements.
pub(super) fn constant_sort(word: &Word, sort: Type) -> Result<(ArraySort, Type)> {
    match sort.carrier().array().zip(sort.parts()) {
        None => Err(word.error("expects a sort of arrays")),
        // Constant arrays can force a declared sort to have few elements, and its carrier has many.
        Some((_, [Type::Declared(_), _])) => {
            Err(word.error("is not supported for indices of a declared sort"))
        }
        Some((carrier, [_, element])) => Ok((carrier, element)),
    }
}

pub(super) fn array_sort_text(index: &str, element: &str) -> String {
    format!("(Array {index} {element})")
}

/// An array as stores on a constant one.
pub(super) fn array_text(
    array: &Array,
    sort: &str,
    index_text: impl Fn(&Value) -> String,
    element_text: impl Fn(&Value) -> String,
) -> String {
    let stores = array
        .exceptions()
        .map(|(index, element)| format!(" {} {})", index_text(&index), element_text(element)));
    let stores = Vec::from_iter(stores);
    format!(
        "{}((as const {sort}) {}){}",
        "(store ".repeat(stores.len()),
        element_text(array.default()),
        stores.concat()
    )
}
