//! Commands, and the scopes of symbols.

use icpsat_num::{Signedness, Sort};
use icpsat_syntax::smtlib::{Command, Declaration, Expression, Type};

use crate::Script;

#[test]
fn commands_without_terms() {
    let option =
        |keyword: &str, value: &str| Command::SetOption { keyword: keyword.into(), value: value.into() };
    for (text, command) in [
        ("(set-logic ANYTHING)", Command::SetLogic),
        ("(set-info :status unsat)", Command::SetInfo),
        ("(set-info :source |two\n) lines|)", Command::SetInfo),
        ("(set-option :tactic (then a (b)))", option(":tactic", "(then a (b))")),
        ("(set-option :flag)", option(":flag", "")),
        ("(get-option :seed)", Command::GetOption(":seed".into())),
        ("(get-info :name)", Command::GetInfo(":name".into())),
        (r#"(echo "a ""b"" ;)")"#, Command::Echo(r#""a ""b"" ;)""#.into())),
        ("(check-sat)", Command::CheckSat(vec![])),
        ("(get-model)", Command::GetModel),
        ("(get-unsat-core)", Command::GetUnsatCore),
        ("(get-unsat-assumptions)", Command::GetUnsatAssumptions),
        ("(get-assertions)", Command::GetAssertions),
        ("(get-assignment)", Command::GetAssignment),
        ("(push)", Command::Push(1)),
        ("(push 3)", Command::Push(3)),
        ("(pop 0)", Command::Pop(0)),
        ("(reset)", Command::Reset),
        ("(reset-assertions)", Command::ResetAssertions),
        ("(exit)", Command::Exit),
        ("(get-proof (of (this)) 1)", Command::Unsupported("get-proof".into())),
    ] {
        assert_eq!(Script::default().run(text), [command]);
    }
}

#[test]
fn terms_keep_their_text() {
    let mut script = Script::new("(declare-const p Bool) (declare-const v (_ BitVec 4))");
    let mut expression =
        |text: &str, sort| Expression { term: script.term(text), sort: Type::Plain(sort), text: text.into() };
    let (not_p, v) = (expression("(not  p)", Sort::Bool), expression("|v|", Sort::BitVec(4)));
    let text =
        "(get-value ( (not  p) |v| )) (check-sat-assuming ((not  p))) (minimize |v|) (maximize |v| :signed)";
    let expected = [
        Command::GetValue(vec![not_p.clone(), v.clone()]),
        Command::CheckSat(vec![not_p]),
        Command::Minimize(v.clone(), Signedness::Unsigned),
        Command::Maximize(v, Signedness::Signed),
    ];
    assert_eq!(script.run(text), expected);
}

#[test]
fn an_assertion_is_named_only_as_a_whole() {
    let mut script = Script::new("(declare-const p Bool) (declare-const q Bool)");
    let text = "(assert (! (or (! p :named left) q) :weight 2 :named |the whole| :flag))
                (assert (not (! q :named right))) (assert left) (get-value ((! #b1 :named bit)))";
    let names = script.run(text).into_iter().filter_map(|command| match command {
        Command::Assert { name, .. } => Some(name),
        _ => None,
    });
    assert_eq!(Vec::from_iter(names), [Some("the whole".to_owned()), None, None]);
    let expected = [("left", "p"), ("the whole", "(or p q)"), ("right", "q")]
        .map(|(name, text)| (name, script.term(text)));
    assert_eq!(Vec::from_iter(script.reader.named_formulas(&script.terms)), expected);
}

const SCOPED: &str = "(declare-const x Bool) (declare-fun f (Bool) Bool) (define-fun g ((a Bool)) Bool a)
    (define-const c Bool true) (define-sort S () Bool) (declare-sort U 0) (assert (! x :named n))";
const USES: [&str; 7] = [
    "(assert x)",
    "(assert (f true))",
    "(assert (g true))",
    "(assert c)",
    "(assert n)",
    "(assert (as true S))",
    "(declare-const u U)",
];

#[test]
fn symbols_end_with_their_scope_unless_they_are_global() {
    for (before, after, survive, survive_if_global) in [
        ("", "(push 2) (pop 2)", true, true),
        ("(push 2)", "(pop 0)", true, true),
        ("(push 2)", "(pop 1)", false, true),
        ("(push 1)", "(push 2) (pop 3)", false, true),
        ("", "(push 1) (reset-assertions)", false, true),
        ("", "(reset)", false, false),
    ] {
        for (global, survive) in [(false, survive), (true, survive_if_global)] {
            let source = format!("(set-option :global-declarations {global}) {before} {SCOPED} {after}");
            let mut script = Script::new(&source);
            assert_eq!(script.reader.declarations(&script.terms).count(), if survive { 2 } else { 0 });
            assert_eq!(USES.map(|text| script.accepts(text)), [survive; 7], "{source}");
            assert_eq!(script.accepts(SCOPED), !survive, "{source}");
        }
    }
}

#[test]
fn a_name_declared_again_is_a_new_variable() {
    let mut script = Script::new("(push 1) (declare-const x Bool)");
    let old = script.term("x");
    script.run("(pop 1) (declare-const |x| Bool)");
    let new = script.term("x");
    assert_ne!(old, new);
    assert_eq!(script.terms.name(new), Some("x"));
    let declarations = Vec::from_iter(script.reader.declarations(&script.terms));
    assert_eq!(declarations, [Declaration::Constant(new, Type::Plain(Sort::Bool))]);
}

#[test]
fn files_as_people_save_them() {
    let clean = "(declare-const x Bool)\n(assert x)\n(check-sat)\n";
    let saved = "\u{feff}; größe (\r\n(declare-const\tx Bool) ; \"|\r(assert x)\r\n(check-sat) ; 終";
    assert_eq!(Script::default().run(saved), Script::default().run(clean));
}
