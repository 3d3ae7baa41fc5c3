//! Arrays: their sorts, operators and values.

use icpsat_syntax::smtlib::{Writer, value_text};
use icpsat_syntax::vmt;
use icpsat_term::{Model, Terms};

use crate::Script;

const DECLARATIONS: &str = "(declare-sort U 0) (define-sort Set (T) (Array T Bool))
    (declare-const u U) (declare-const s (Set U)) (declare-const a (Array Bool Float16))";

#[test]
fn values_and_terms_are_written_as_they_are_read() {
    let text = "(store ((as const (Array (_ BitVec 4) Bool)) true) #x3 false)";
    let mut script = Script::default();
    let term = script.term(text);
    assert_eq!(value_text(&script.value(text)), text);
    assert_eq!(Writer::default().term(&script.terms, term), text);
    assert!(script.value(&format!("(and (select {text} #x2) (not (select {text} #x3)))")).is_true());
}

#[test]
fn defined_functions_take_and_give_arrays() {
    let mut script = Script::new(DECLARATIONS);
    script.run("(define-fun add ((t (Set U)) (x U)) (Array U Bool) (store t x true))");
    script.assert_same_terms(&[("(select (add s u) u)", "(select (store s u true) u)")]);
    let model = script.reader.model_text(&script.terms, &Model::default());
    assert!(model.contains("(define-fun s () (Array U Bool) ((as const (Array U Bool)) false))"), "{model}");
}

#[test]
fn misuse_is_located() {
    for (source, place, message) in [
        ("(assert (select s #x00000000))", "select", "found (Array U Bool), (_ BitVec 32)"),
        ("(assert (= a (store a true true)))", "store", "expects an array"),
        ("(assert (= a s))", "=", "one sort"),
        ("(assert (= a ((as const (Array Bool Float16)) true)))", "const", "found Bool"),
        ("(assert ((as const Bool) true))", "const", "expects a sort of arrays"),
        ("(assert (= s ((as const (Set U)) true)))", "const", "indices of a declared sort"),
        ("(declare-const n (Set (Set Bool)))", "Set", "must not be arrays"),
        ("(declare-const n (Array Bool))", "Array", "has arity 2"),
    ] {
        let outcomes = Script::new(DECLARATIONS).outcomes(source);
        let [Err(error)] = &outcomes[..] else { panic!("{source}: {outcomes:?}") };
        assert!(&source[error.span.clone()] == place && error.message.contains(message), "{error:?}");
    }
}

#[test]
fn vmt_has_no_arrays() {
    let error = vmt::read("(declare-const a (Array Bool Bool))", &mut Terms::default()).unwrap_err();
    assert_eq!(error.message, "arrays are not supported in VMT");
}
