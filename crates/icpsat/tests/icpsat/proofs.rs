//! `--proof` and `icpsat check`, from file to file.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{icpsat, scratch, text};

/// Its first query has a model, and its second has none.
const SCRIPT: &str = "
(declare-const x Float32) (declare-const y Float32)
(assert (fp.leq x y))
(push 1) (assert (fp.eq x y)) (check-sat) (get-value ((fp.eq x y))) (pop 1)
(check-sat-assuming ((fp.lt (fp.sqrt RNE y) (fp.sqrt RNE x))))";

fn saved(name: &str, contents: &str) -> PathBuf {
    let path = scratch(name);
    fs::write(&path, contents).unwrap();
    path
}

/// The status and all the output of a command with two paths at its end.
fn run(arguments: &str, paths: [&Path; 2]) -> (i32, String) {
    let output = icpsat(arguments).args(paths).output().unwrap();
    (output.status.code().unwrap(), text([output.stdout, output.stderr].concat()))
}

#[test]
fn a_proof_holds_for_its_own_input_and_only_whole() {
    let (input, proof) = (saved("roots.smt2", SCRIPT), scratch("roots.proof"));
    assert_eq!(run("--proof", [&proof, &input]), (0, "sat\n(((fp.eq x y) true))\nunsat\n".into()));
    assert_eq!(run("check", [&input, &proof]), (0, "VALID proof: query 2 is unsatisfiable\n".into()));

    let whole = fs::read_to_string(&proof).unwrap();
    let other = saved("other_roots.smt2", &SCRIPT.replace("fp.lt", "fp.leq"));
    let cut = saved("cut.proof", &whole[..whole.rfind("end").unwrap()]);
    let first = saved("first.proof", &whole.replacen("1 2", "1 1", 1));
    let unfounded = saved("unfounded.proof", &whole.replace("lemma monotone", "lemma congruent"));
    for paths in [[&other, &proof], [&input, &cut], [&input, &first], [&input, &unfounded]] {
        let (status, message) = run("check", paths.map(PathBuf::as_path));
        assert!(status == 1 && message.contains("is rejected as a proof"), "{paths:?}: {message}");
    }
}

#[test]
fn terms_that_only_an_interpolant_needed_do_not_spoil_a_proof() {
    let script = "(declare-const x Float32) (declare-const y Float32) (declare-const z Float32)
        (push 1) (assert (fp.lt z y)) (get-interpolant I (fp.leq z y)) (pop 1)
        (assert (fp.lt x y)) (assert (fp.lt y z)) (assert (fp.lt z x)) (check-sat)";
    let (input, proof) = (saved("after_interpolant.smt2", script), scratch("after_interpolant.proof"));
    assert_eq!(run("--proof", [&proof, &input]).0, 0);
    assert_eq!(run("check", [&input, &proof]), (0, "VALID proof: query 1 is unsatisfiable\n".into()));
}

#[test]
fn a_formula_with_a_model_leaves_no_proof_behind() {
    let (input, proof) = (crate::in_project("tests/formulas/absorption.hys"), scratch("absorption.proof"));
    assert!(run("--proof", [&proof, &input]).1.starts_with("UNSATISFIABLE"));
    assert_eq!(run("check", [&input, &proof]), (0, "VALID proof: the formula is unsatisfiable\n".into()));
    let satisfiable = saved("empty.smt2", "(check-sat)");
    assert_eq!(run("--proof", [&proof, &satisfiable]), (0, "sat\n".into()));
    assert!(!proof.exists());
    assert_eq!(run("--proof", [&satisfiable, &satisfiable]).0, 1);
}

#[test]
fn a_number_has_no_bits_to_prove_anything_with() {
    // With empty words for `x` and `x + 7`, the circuit of their equation would be true.
    let steps = "icpsat-proof 1 1\npreprocess 0 2\nfresh int\nnumber int 7\napply + 2 2 3\napply = 2 2 4\n\
        inputs 2\ninputs 4\ninputs 5\nlink 5\ntie 5\nrank 5 unsigned\nleaf 0 bit 5 0 1 1 -2\n\
        leaf 1 linear 1 comparison 5 -1 1 0 0\nresolve 2 0 1 0 1\nend 2\n";
    let input = saved("true.smt2", "(assert true)(check-sat)");
    for steps in [steps, &steps.replace("link 5", "valid 2")] {
        let (status, message) = run("check", [&input, &saved("wordless.proof", steps)]);
        assert!(status == 1 && message.contains("is rejected as a proof"), "{message}");
    }
}
