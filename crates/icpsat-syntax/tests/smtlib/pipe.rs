//! Text that arrives in pieces reads as it does in one, however it is cut and however it is damaged.

use fastrand::Rng;
use icpsat_syntax::smtlib::Framer;

use crate::Script;

const SOURCE: &str = r#"(set-info :source |a ) "ü|) ; ( |
(declare-sort U 0) (define-sort S (T) T) (declare-fun f (U (S Float16)) (_ BitVec 4)) (declare-const u U)
(declare-const x (_ FloatingPoint 5 11)) (push 1) (echo "one "") ;")
(define-fun g ((m RoundingMode) (y Float16)) Float16 (fp.min x (fp.mul m y ((_ to_fp 5 11) m (/ 1 3.0)))))
(assert (! (let ((v ((_ fp.to_sbv 4) RTZ (g RNE x)))) (bvult ((_ rotate_left 1) v) (f u (as x Float16)))) :named n))
(check-sat-assuming (n)) (get-value ((fp #b0 #b11 #x1) (_ bv1 3))) (pop 1) (exit)"#;

#[test]
fn a_command_is_whole_at_its_last_parenthesis() {
    let source = "(echo \")\"\"\") ; )\n(a |)| (b)) (c";
    let mut framer = Framer::default();
    let mut ends = Vec::from_iter((0..=source.len()).map(|end| (framer.whole(&source[..end]), end)));
    ends.dedup_by_key(|(whole, _)| *whole);
    assert_eq!(ends, [(0, 0), (12, 12), (28, 28)]);
}

#[test]
fn pieces_read_like_the_whole() {
    assert!(Script::default().accepts(SOURCE));
    let words = Vec::from_iter(SOURCE.split_inclusive([' ', '(', ')']));
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let mut damaged = words.clone();
        for _ in 0..rng.usize(..4) {
            damaged[rng.usize(..words.len())] = if rng.bool() { "" } else { words[rng.usize(..words.len())] };
        }
        let source = damaged.concat();

        let (mut script, mut framer, mut position, mut outcomes) =
            (Script::default(), Framer::default(), 0, Vec::new());
        let cuts = source.char_indices().map(|(cut, _)| cut).filter(|_| rng.u8(..8) == 0);
        for end in cuts.map(|cut| framer.whole(&source[..cut])).chain([source.len()]) {
            while let Some(outcome) =
                script.reader.read(&mut script.terms, &source[..end], &mut position).transpose()
            {
                outcomes.push(outcome);
            }
        }
        assert_eq!(outcomes, Script::default().outcomes(&source), "{source}");
    }
}
