//! Reading and writing SMT-LIB, on generated text in the shapes that verifiers emit.

use criterion::{Criterion, Throughput};
use icpsat_syntax::smtlib::{Command, Framer, Reader, Writer};
use icpsat_term::{Term, Terms};

const STEPS: usize = 10_000;

/// A filter, unrolled into one definition for each operation.
fn float_definitions() -> String {
    let step = |i: usize| {
        let (next, gain) = (i + 1, i % 1000);
        format!(
            "(declare-fun input{i} () (_ FloatingPoint 8 24))
(define-fun scaled{i} () (_ FloatingPoint 8 24) (fp.mul RNE state{i} (fp #b0 #b01111110 #b{gain:023b})))
(define-fun state{next} () (_ FloatingPoint 8 24) (fp.add roundNearestTiesToEven scaled{i} input{i}))
(assert (fp.leq (fp.abs input{i}) state{next}))\n"
        )
    };
    format!("(declare-fun state0 () Float32)\n{}", String::from_iter((0..STEPS).map(step)))
}

/// A hash function, as one assertion under nested `let`s.
fn vector_lets() -> String {
    let step = |i: usize| {
        let (next, byte) = (i + 1, format!("((_ zero_extend 24) ((_ extract 7 0) ?v{i}))"));
        format!("(let ((?v{next} (bvadd (bvshl ?v{i} (_ bv5 32)) (bvxor {byte} (_ bv{i} 32)))))\n")
    };
    let lets = String::from_iter((0..STEPS).map(step));
    format!("(declare-fun ?v0 () (_ BitVec 32))\n(assert {lets}(bvult ?v{STEPS} ?v0){})", ")".repeat(STEPS))
}

/// The conjunction of the assertions.
fn read(source: &str) -> (Terms, Term) {
    let (mut reader, mut terms, mut position) = (Reader::default(), Terms::default(), 0);
    let mut formulas = Vec::new();
    while let Some(command) = reader.read(&mut terms, source, &mut position).expect("a valid script") {
        if let Command::Assert { formula, .. } = command {
            formulas.push(formula.term);
        }
    }
    let conjunction = terms.all(&formulas);
    (terms, conjunction)
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let tiny = "(declare-const x Float32) (assert (fp.isNaN x)) (check-sat)".to_owned();
    for (name, source) in [("definitions", float_definitions()), ("lets", vector_lets()), ("tiny", tiny)] {
        let (terms, root) = read(&source);
        let write = || Writer::default().term(&terms, root);
        let mut group = criterion.benchmark_group(format!("smtlib/{name}"));
        group.throughput(Throughput::Bytes(source.len() as u64));
        group.bench_function("read", |bencher| bencher.iter(|| read(&source)));
        group.bench_function("frame", |bencher| bencher.iter(|| Framer::default().whole(&source)));
        group.throughput(Throughput::Bytes(write().len() as u64));
        group.bench_function("write", |bencher| bencher.iter(write));
    }
    criterion.final_summary();
}
