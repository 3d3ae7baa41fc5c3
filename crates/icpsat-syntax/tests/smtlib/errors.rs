//! Bad commands: each gets one located message and has no effect.

use icpsat_syntax::smtlib::Command;

use crate::Script;

const DECLARATIONS: &str = "(declare-const p Bool) (declare-const a (_ BitVec 4)) (declare-const x Float16)
    (declare-fun f (Bool) Bool) (define-fun g ((s Bool)) Bool s) (define-sort Same (T) T)";

/// A command, the place that is blamed, and part of the message.
const CASES: &[(&str, &str, &str)] = &[
    ("stray words", "stray", "expected `(` and a command"),
    (")", ")", "expected `(` and a command"),
    ("()", ")", "expected a command"),
    ("(check-sat p)", "p", "expected `)`"),
    ("(assert a)", "a", "expected Bool, found (_ BitVec 4)"),
    ("(assert nobody)", "nobody", "is not declared"),
    ("(assert f)", "f", "expects arguments"),
    ("(assert (p p))", "p", "takes no arguments"),
    ("(assert (f p p))", "f", "expects Bool; found Bool, Bool"),
    ("(assert (g a))", "g", "expects Bool; found (_ BitVec 4)"),
    ("(assert (not))", ")", "expected a term"),
    ("(assert (= a #b012))", "#b012", "expected a term"),
    ("(assert (= a ä))", "ä", "expected a term"),
    ("(assert (= a 1))", "=", "found (_ BitVec 4), Int"),
    ("(assert (bvult a #b1))", "bvult", "two bit-vectors of one width"),
    ("(assert (fp.isNaN (fp.add x x)))", "fp.add", "a rounding mode and 2 floats"),
    ("(assert (ite a p p))", "ite", "a formula and two terms"),
    ("(assert (as p Float16))", "p", "expected (_ FloatingPoint 5 11), found Bool"),
    ("(assert ((as f Float16) p))", "f", "found Bool"),
    ("(assert (let ((t p) (t p)) t))", "t", "is bound twice"),
    ("(assert (! p :named a))", "a", "is already declared"),
    ("(assert (forall ((t Bool)) t))", "forall", "quantifiers"),
    ("(assert (< p 2))", "<", "two or more numbers"),
    ("(get-value ((mod 1.5 2)))", "mod", "two or more integers"),
    ("(get-value (((_ to_fp 5 11) a)))", "(_ to_fp 5 11)", "a vector of 16 bits"),
    ("(get-value (((_ extract 4 0) a)))", "(_ extract 4 0)", "more than 4 bits"),
    ("(get-value (((_ repeat 0) a)))", "(_ repeat 0)", "1 to 1048576 bits"),
    ("(get-value (((_ repeat 4294967295) a)))", "(_ repeat 4294967295)", "1 to 1048576 bits"),
    ("(get-value (((_ sign_extend 4294967295) a)))", "(_ sign_extend 4294967295)", "1 to 1048576 bits"),
    ("(get-value ((bvumulo (_ bv0 1048576) (_ bv0 1048576))))", "bvumulo", "up to 524288 bits"),
    ("(get-value ((fp a a a)))", "fp", "a sign bit"),
    ("(declare-const p Bool)", "p", "is already declared"),
    ("(declare-const true Bool)", "true", "is already declared"),
    ("(declare-const n String)", "String", "is not supported"),
    ("(declare-const n (Array Bool (Array Bool Bool)))", "Array", "is not supported"),
    ("(declare-const n Same)", "Same", "has arity 1, not 0"),
    ("(declare-const n (_ BitVec 0))", "0", "is not a width"),
    ("(declare-const n (_ BitVec 99999999999))", "99999999999", "too large"),
    ("(declare-const n (_ FloatingPoint 1 8))", "1 8", "is not a format"),
    ("(declare-sort List 1)", "List", "arity 0"),
    ("(define-fun h ((t Bool)) Bool (h t))", "h", "is not declared"),
    ("(define-fun h ((t Bool)) Bool (! (not t) :named n))", "n", "depends on a parameter"),
    ("(pop 1)", "pop", "at most 0 levels"),
    ("(push 4000000000)", "push", "at most 16777216 levels"),
    ("(minimize p)", "p", "a float or a bit-vector"),
    ("(set-option :global-declarations yes)", ":global-declarations", "`true` or `false`"),
];

#[test]
fn a_bad_command_is_located_and_skipped() {
    for (command, place, message) in CASES {
        let source = format!("{command} (exit)");
        let outcomes = Script::new(DECLARATIONS).outcomes(&source);
        let [Err(error), Ok(Command::Exit)] = &outcomes[..] else { panic!("{command}: {outcomes:?}") };
        assert_eq!(&source[error.span.clone()], *place, "{command}");
        assert!(error.message.contains(message), "{command}: {}", error.message);
    }
}

#[test]
fn unfinished_input() {
    for (source, message) in [
        ("(assert (not true) ; )", "found the end of the input"),
        ("(set-info :source (a", "found the end of the input"),
        ("(declare-const |x Bool) (exit)", "never closed"),
        ("(echo \"a\"\") (exit)", "never closed"),
    ] {
        let outcomes = Script::default().outcomes(source);
        let [Err(error)] = &outcomes[..] else { panic!("{source}: {outcomes:?}") };
        assert!(error.render("file", source).contains(message), "{source}: {}", error.message);
    }
}

#[test]
fn a_bad_command_leaves_no_trace() {
    for global in [false, true] {
        let mut script =
            Script::new(&format!("(set-option :global-declarations {global}) (declare-const p Bool)"));
        for (bad, then_bad) in [
            ("(assert (let ((t p)) (and (! t :named n) oops)))", "(assert n)"),
            ("(assert (let ((t p)) oops))", "(assert t)"),
            ("(define-fun h ((t Bool)) Bool oops)", "(assert t)"),
            ("(declare-const q Bool oops)", "(assert q)"),
            ("(declare-sort U 0 oops)", "(declare-const u U)"),
            ("(push 1 oops)", "(pop 1)"),
            ("(reset oops)", "(declare-const p Bool)"),
        ] {
            assert!(!script.accepts(bad) && !script.accepts(then_bad), "{bad}");
        }
    }
}
