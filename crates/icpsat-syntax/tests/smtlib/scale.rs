//! Deep and long input needs no stack, and input that would explode is refused.

use icpsat_syntax::smtlib::Writer;

use crate::Script;

const DEPTH: usize = 200_000;

fn nested(open: &str, leaf: &str, close: &str) -> String {
    [open.repeat(DEPTH), leaf.to_owned(), close.repeat(DEPTH)].concat()
}

#[test]
fn deep_terms_are_read_and_written() {
    let mut script = Script::new("(declare-const p Bool)");
    for text in [
        nested("(not ", "p", ")"),
        nested("(let ((p (and p p))) ", "p", ")"),
        nested("(let ((p ", "p", ")) (not p))"),
    ] {
        let term = script.term(&text);
        assert_eq!(script.terms.cone(&[term]).len(), DEPTH + 1);
        let written = Writer::default().term(&script.terms, term);
        assert_eq!(script.term(&written), term);
    }
}

#[test]
fn deep_sorts_and_attributes_and_long_tokens() {
    let (sort, list, filler) = (nested("(Same ", "Bool", ")"), nested("(", "", ")"), "é".repeat(DEPTH));
    let mut script =
        Script::new(&format!("(define-sort Same (T) T) (declare-const |{filler}| {sort}) ;{filler}"));
    assert!(script.accepts(&format!("(assert (! |{filler}| :list {list} :text \"{filler}\"))")));
}

#[test]
fn a_chain_of_definitions_with_parameters_makes_few_terms() {
    const LENGTH: usize = 20_000;
    for body in ["(not (f p))", "(f (not p))", "(and (f (not p)) (or p (f (not p))))"] {
        let link =
            |i| format!("(define-fun f{} ((p Bool)) Bool {})", i + 1, body.replace("f", &format!("f{i}")));
        let mut script = Script::new("(define-fun f0 ((p Bool)) Bool p)");
        script.run(&String::from_iter((0..LENGTH).map(link)));
        assert!(script.value(&format!("(f{LENGTH} true)")).is_true());
        assert!(script.terms.count() < 10 * LENGTH, "{body}");
    }
}

#[test]
fn an_exponential_expansion_is_refused() {
    let signature = "((p Bool) (path Bool)) Bool";
    let link =
        |i| format!("(define-fun f{} {signature} (or (f{i} p (not path)) (f{i} p (or path p))))", i + 1);
    let mut script = Script::new(&format!("(define-fun f0 {signature} (xor{}))", " p".repeat(101)));
    script.run(&String::from_iter((0..60).map(link)));
    let error = script.outcomes("(assert (f60 true true))").remove(0).unwrap_err();
    assert!(error.message.contains("is too large"), "{}", error.message);
    assert!(script.value("(f3 true true)").is_true());
}

#[test]
fn the_widest_vector_is_read_and_written() {
    let text = format!("#x{}1", "0".repeat((1 << 18) - 1));
    let mut script = Script::default();
    let term = script.term(&text);
    assert_eq!(Writer::default().term(&script.terms, term), text);
}

#[test]
fn a_number_past_the_limit_of_size_is_not_worked_out() {
    let squares = "(let ((n (* n n))) ".repeat(40);
    assert!(
        Script::default().outcomes(&format!("(get-value ((let ((n 2)) {squares} n{}))", ")".repeat(41)))[0]
            .is_ok()
    );
}

#[test]
fn limits() {
    for (term, message) in [
        (format!("#x{}", "0".repeat((1 << 18) + 1)), "the limit is 1048576 bits"),
        (format!("(_ bv{} 8)", "9".repeat(100_001)), "the limit is 100000 digits"),
        (format!("(distinct{})", " true".repeat(2001)), "2 to 2000 terms"),
    ] {
        let error = Script::default().outcomes(&format!("(get-value ({term}))")).remove(0).unwrap_err();
        assert!(error.message.contains(message) && error.message.len() < 200, "{}", error.message);
    }
}
