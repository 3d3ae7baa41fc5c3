//! The core theory, binders, definitions and sorts.

use icpsat_num::Op;

use crate::Script;

const DECLARATIONS: &str = "(declare-const p Bool) (declare-const q Bool) (declare-const r Bool)
    (declare-const a (_ BitVec 4)) (declare-const b (_ BitVec 4)) (declare-const c (_ BitVec 4))
    (declare-const x Float16) (declare-const y Float16) (declare-const z Float16)";

#[test]
fn nothing_is_simplified() {
    let mut script = Script::default();
    let (term, one) = (script.term("(bvadd #b1 #b1)"), script.term("#b1"));
    assert_eq!(script.terms.application(term), Some((Op::BvAdd, &[one, one][..])));
}

#[test]
fn forms_with_many_operands() {
    Script::new(DECLARATIONS).assert_same_terms(&[
        ("(=> p q r)", "(or (not p) (or (not q) r))"),
        ("(xor p q r)", "(not (= (not (= p q)) r))"),
        ("(and p)", "p"),
        ("(= a b c)", "(and (= a b) (= b c))"),
        ("(distinct a b c)", "(and (not (= a b)) (not (= a c)) (not (= b c)))"),
        ("(bvsub a b c)", "(bvsub (bvsub a b) c)"),
        ("(concat a #b1 c)", "(concat (concat a #b1) c)"),
        ("(fp.gt x y z)", "(and (fp.lt y x) (fp.lt z y))"),
        ("(fp.geq x y z)", "(and (fp.leq y x) (fp.leq z y))"),
    ]);
}

#[test]
fn let_is_parallel_and_lexical() {
    Script::new(DECLARATIONS).assert_same_terms(&[
        ("(let ((a b) (b a)) (bvsub a b))", "(bvsub b a)"),
        ("(bvsub (let ((a b)) (let ((a (bvnot a))) a)) a)", "(bvsub (bvnot b) a)"),
        ("(let ((t (let ((t p)) t)) (u q)) (and t u))", "(and p q)"),
        ("(let ((|let| p) (RNE q)) (or |let| RNE))", "(or p q)"),
    ]);
}

#[test]
fn definitions_capture_nothing() {
    let mut script = Script::new(DECLARATIONS);
    script.run(
        "(define-fun minus ((a (_ BitVec 4)) (b (_ BitVec 4))) (_ BitVec 4) (bvsub a (bvmul b c)))
         (define-fun swapped ((s (_ BitVec 4)) (c (_ BitVec 4))) (_ BitVec 4) (minus c (minus s a)))
         (define-fun constant ((s Bool)) Bool p) (declare-fun opaque (Bool) Bool)
         (define-fun second ((s Bool) (t Bool)) Bool t)
         (define-fun mixed ((s Bool)) Bool (opaque (second (! (second p q) :named closed) (constant s))))
         (define-fun add ((m RoundingMode)) Float16 (fp.add m x y))",
    );
    script.assert_same_terms(&[
        ("(minus b a)", "(bvsub b (bvmul a c))"),
        ("(let ((c a)) (minus c c))", "(bvsub a (bvmul a c))"),
        ("(swapped a b)", "(minus b (minus a a))"),
        ("(constant q)", "p"),
        ("(mixed r)", "(opaque p)"),
        ("closed", "q"),
    ]);
    assert_eq!(script.value("(add RTN)"), script.value("(fp.add RTN x y)"));
}

#[test]
fn defined_sorts_and_ascriptions() {
    let mut script = Script::new(DECLARATIONS);
    script.run(
        "(define-sort Second (A B) B) (define-sort Flipped (A Second2) (Second Second2 A))
         (define-sort Half () (_ FloatingPoint 5 11)) (declare-fun f ((Flipped Half Bool)) (Second Half Bool))",
    );
    script.assert_same_terms(&[
        ("(as x Half)", "x"),
        ("((as f Bool) x)", "(f x)"),
        ("((as (_ extract 0 0) (_ BitVec 1)) a)", "((_ extract 0 0) a)"),
        ("(as (_ bv18 4) (_ BitVec 4))", "#x2"),
    ]);
}

#[test]
fn a_declared_sort_is_like_no_other() {
    let mut script = Script::new(
        "(declare-sort U 0) (declare-sort V) (declare-const u U) (declare-const v V) (declare-fun f (U) V)
         (define-fun g ((e U)) V (f e))",
    );
    assert!(script.accepts("(assert (distinct v (g (ite true u u))))"));
    for formula in ["(= u v)", "(= u #x00000000)", "(bvule u u)", "(= v (f v))", "(= v (g #x00000000))"] {
        assert!(!script.accepts(&format!("(assert {formula})")), "{formula}");
    }
}

#[test]
fn symbols_of_theories_other_than_the_core_may_be_declared() {
    let mut script =
        Script::new("(declare-const fp Bool) (declare-const RTZ Bool) (declare-fun bvadd (Bool) Bool)");
    assert!(script.accepts("(assert (and fp (bvadd RTZ)))"));
}
