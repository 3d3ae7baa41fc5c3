//! From terms to variables, clauses and constraints.
//!
//! Every variable of the search stands for a term, and every clause or constraint made here is true
//! under that reading. So a definition may be shared by all partitions, and any literal can be turned
//! back into a formula. A comparison with a constant needs no variable: it is a bound.

use hashbrown::HashMap;
use icpsat_num::{Interval, Op, Rank, Scale, Signedness, Sort, Value};
use icpsat_term::{IdVec, Kind, Term, TermMap, Terms};
use smallvec::{SmallVec, smallvec};

use crate::cdcl::{Engine, Role};
use crate::contract::{MAX_ARITY, RESULT, Relation};
use crate::lit::{Lit, Var, normalize_clause};

/// The cost of encoding one term.
const TICKS_PER_TERM: u64 = 300;

type Lits = SmallVec<[Lit; 4]>;

pub(crate) struct Encoder {
    pub(crate) engine: Engine,
    /// The literal of each encoded formula.
    truths: TermMap<Lit>,
    /// The first variable of each other encoded term. A formula has one too if it is an operand.
    vars: TermMap<Var>,
    /// The variable for the other reading of a vector, where both are needed.
    second_views: TermMap<Var>,
    constants: HashMap<(Scale, Rank), Var>,
    /// The term that each variable stands for.
    pub(crate) origins: IdVec<Var, Term>,
    /// The encoded variables and calls of uninterpreted functions.
    pub(crate) inputs: Vec<(Term, Var)>,
}

impl Encoder {
    pub(crate) fn new(engine: Engine) -> Self {
        Self {
            engine,
            truths: TermMap::new(),
            vars: TermMap::new(),
            second_views: TermMap::new(),
            constants: HashMap::new(),
            origins: vec![Term::FALSE].into(),
            inputs: Vec::new(),
        }
    }

    /// Requires a formula to hold.
    pub(crate) fn assert(&mut self, terms: &Terms, formula: Term) {
        let (positive, inner) = match terms.application(formula) {
            Some((Op::Not, &[inner])) => (false, inner),
            _ => (true, formula),
        };
        self.engine.return_to_root();
        self.encode(terms, terms.operands(inner));
        let clause: Lits = match (terms.application(inner), self.as_bounds(terms, inner)) {
            (Some((Op::Or, operands)), _) if positive => {
                operands.iter().map(|operand| self.truths[operand]).collect()
            }
            (Some((Op::And, operands)), _) if !positive => {
                operands.iter().map(|operand| !self.truths[operand]).collect()
            }
            (_, Some(bounds)) if positive => {
                return bounds.into_iter().for_each(|lit| self.engine.add_clause([lit]));
            }
            (_, Some(bounds)) => bounds.into_iter().map(|lit| !lit).collect(),
            _ => smallvec![self.truth(terms, formula)],
        };
        self.engine.add_clause(clause);
    }

    /// The literal that is true exactly when the formula is.
    pub(crate) fn truth(&mut self, terms: &Terms, formula: Term) -> Lit {
        self.encode(terms, &[formula]);
        self.truths[&formula]
    }

    /// A variable for a term. A new one reads a vector as `view`, if the operator allows.
    pub(crate) fn var(&mut self, terms: &Terms, term: Term, view: Signedness) -> Var {
        self.encode_as(terms, &[term], [(term, view)].into());
        let scale = Scale::of(terms.sort(term), view).expect("a narrow sort");
        self.var_of(term).unwrap_or_else(|| self.operand(terms, term, scale))
    }

    /// The variable of an encoded term that is not a formula.
    pub(crate) fn var_of(&self, term: Term) -> Option<Var> {
        self.vars.get(&term).copied()
    }

    /// The value of an encoded term when the trail is a model.
    pub(crate) fn value(&self, terms: &Terms, term: Term) -> Value {
        let trail = &self.engine.trail;
        match (terms.value(term), self.truths.get(&term)) {
            (Some(value), _) => value.clone(),
            (None, Some(&lit)) => trail.is_true(lit).into(),
            (None, None) => trail.scale(self.vars[&term]).value(trail.interval(self.vars[&term]).lo),
        }
    }

    /// Whether all values under a formula have ranks.
    pub(crate) fn can_encode(&self, terms: &Terms, formula: Term) -> bool {
        self.new_terms(terms, &[formula]).into_iter().all(|term| terms.sort(term).is_narrow())
    }

    fn new_terms(&self, terms: &Terms, roots: &[Term]) -> Vec<Term> {
        terms.cone_until(roots, |term| self.truths.contains_key(&term) || self.vars.contains_key(&term))
    }

    fn encode(&mut self, terms: &Terms, roots: &[Term]) {
        self.encode_as(terms, roots, TermMap::new());
    }

    fn encode_as(&mut self, terms: &Terms, roots: &[Term], mut views: TermMap<Signedness>) {
        let cone = self.new_terms(terms, roots);
        if cone.is_empty() {
            return;
        }
        self.engine.return_to_root();
        self.engine.ticks += TICKS_PER_TERM * cone.len() as u64;
        prefer_views(terms, &cone, &mut views);
        for term in cone {
            let view = views.get(&term).copied();
            match terms.kind(term) {
                Kind::Constant(value) if value.sort() == Sort::Bool => {
                    self.truths.insert(term, if value.is_true() { Lit::TRUE } else { Lit::FALSE });
                }
                Kind::Constant(_) => {}
                Kind::Variable(_) | Kind::Call(_) => {
                    let scale = Scale::of(terms.sort(term), view.unwrap_or(Signedness::Unsigned))
                        .expect("a narrow sort");
                    let var = self.define(term, scale, Role::Input);
                    self.inputs.push((term, var));
                }
                Kind::Op(op) => match self.connective(terms, term, op) {
                    Some(lit) => drop(self.truths.insert(term, lit)),
                    None => self.operator(terms, term, op, view),
                },
            }
        }
    }

    /// A new variable that stands for a term.
    fn fresh(&mut self, term: Term, scale: Scale, role: Role) -> Var {
        self.origins.push(term);
        self.engine.add_var(scale, role)
    }

    /// The first variable of a term.
    fn define(&mut self, term: Term, scale: Scale, role: Role) -> Var {
        let var = self.fresh(term, scale, role);
        self.vars.insert(term, var);
        if scale == Scale::Bool {
            self.truths.insert(term, Lit::holds(var));
        }
        var
    }

    /// The literal of a formula that needs clauses at most.
    fn connective(&mut self, terms: &Terms, term: Term, op: Op) -> Option<Lit> {
        if let Some(bounds) = self.as_bounds(terms, term) {
            return Some(self.conjunction(term, true, bounds));
        }
        let lits: Lits = terms
            .operands(term)
            .iter()
            .map(|operand| self.truths.get(operand).copied())
            .collect::<Option<_>>()?;
        Some(match (op, &lits[..]) {
            (Op::Not, &[a]) => !a,
            (Op::And, _) => self.conjunction(term, true, lits),
            (Op::Or, _) => !self.conjunction(term, false, lits.iter().map(|&lit| !lit).collect()),
            (Op::Eq, &[a, b]) => self.choice(term, a, b, !b),
            (Op::Ite, &[condition, then, otherwise]) => self.choice(term, condition, then, otherwise),
            _ => return None,
        })
    }

    /// A literal for the conjunction, which is true exactly when `term` has the given truth.
    fn conjunction(&mut self, term: Term, truth: bool, conjuncts: Lits) -> Lit {
        // Root bounds may shorten a definition, but a proof would have to say so.
        let is_known = |lit| !self.engine.proof.is_logging() && self.engine.trail.is_true(lit);
        let mut failures: Vec<Lit> =
            conjuncts.into_iter().filter(|&lit| !is_known(lit)).map(|lit| !lit).collect();
        if normalize_clause(&mut failures) || failures.iter().any(|&lit| is_known(lit)) {
            return Lit::FALSE;
        }
        match failures[..] {
            [] => Lit::TRUE,
            [only] => !only,
            _ => {
                let holds = Lit::holds(self.define(term, Scale::Bool, Role::Defined));
                let gate = if truth { holds } else { !holds };
                failures.iter().for_each(|&failure| self.engine.add_clause([!gate, !failure]));
                self.engine.add_clause(failures.into_iter().chain([gate]));
                gate
            }
        }
    }

    fn choice(&mut self, term: Term, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let gate = Lit::holds(self.define(term, Scale::Bool, Role::Defined));
        for (taken, branch) in [(condition, then), (!condition, otherwise)] {
            self.engine.add_clause([!taken, !branch, gate]);
            self.engine.add_clause([!taken, branch, !gate]);
        }
        gate
    }

    /// The bounds that a comparison of an encoded term with a constant amounts to.
    fn as_bounds(&mut self, terms: &Terms, formula: Term) -> Option<Lits> {
        use Op::*;
        let (op @ (Eq | BvLe(_) | FpLe | FpLt | FpEq | FpIsNegative), operands) =
            terms.application(formula)?
        else {
            return None;
        };
        let mut open = (0..operands.len()).filter(|&index| terms.value(operands[index]).is_none());
        let index = open.next().filter(|_| open.next().is_none() && terms.sort(operands[0]) != Sort::Bool)?;
        let relation = self.relation(terms, formula, op, operands, None);
        let mut cell = [Interval::point(Rank::ONE); MAX_ARITY];
        for (position, (&operand, scale)) in operands.iter().zip(&relation.scales()[1..]).enumerate() {
            cell[position + 1] =
                terms.value(operand).map_or(scale.range(), |value| Interval::point(scale.rank(value)));
        }
        // The values that pass such a test have no gap, so their hull is exact.
        let passing = relation.project(&cell, index + 1);
        let var = self.operand(terms, operands[index], relation.scales()[index + 1]);
        let trail = &self.engine.trail;
        Some(match passing.is_empty() {
            true => smallvec![Lit::FALSE],
            false => smallvec![trail.lit(var.upper(), passing.hi), trail.lit(var.lower(), !passing.lo)],
        })
    }

    /// The relation for a term. Without a wish for its view, it takes that of an operand.
    fn relation(
        &self,
        terms: &Terms,
        term: Term,
        op: Op,
        operands: &[Term],
        view: Option<Signedness>,
    ) -> Relation {
        let operand_view = |operand| match self.engine.trail.scale(*self.vars.get(operand)?) {
            Scale::Integer(view, _) => Some(view),
            _ => None,
        };
        let view = view.or_else(|| operands.iter().find_map(operand_view)).unwrap_or(Signedness::Unsigned);
        let sorts: SmallVec<[Sort; 3]> = operands.iter().map(|&operand| terms.sort(operand)).collect();
        Relation::new(op, terms.sort(term), &sorts, view)
    }

    fn operator(&mut self, terms: &Terms, term: Term, op: Op, view: Option<Signedness>) {
        let operands = match (op, terms.operands(term)) {
            (Op::FpMul(_), operands @ [a, b]) if a == b => &operands[..1],
            (_, operands) => operands,
        };
        let relation = self.relation(terms, term, op, operands, view);
        let mut vars: SmallVec<[Var; MAX_ARITY]> = operands
            .iter()
            .zip(&relation.scales()[1..])
            .map(|(&operand, &scale)| self.operand(terms, operand, scale))
            .collect();
        vars.insert(RESULT, self.define(term, relation.scales()[RESULT], Role::Defined));
        self.engine.add_constraint(relation, &vars);
    }

    /// The variable of an encoded term on a given scale.
    fn operand(&mut self, terms: &Terms, term: Term, scale: Scale) -> Var {
        if let Some(value) = terms.value(term) {
            return *self.constants.entry((scale, scale.rank(value))).or_insert_with_key(|&(_, rank)| {
                self.origins.push(term);
                self.engine.add_constant(scale, rank)
            });
        }
        let Some(&first) = self.vars.get(&term) else {
            let (lit, var) = (self.truths[&term], self.fresh(term, scale, Role::Defined));
            self.engine.add_clause([!lit, Lit::holds(var)]);
            self.engine.add_clause([lit, !Lit::holds(var)]);
            self.vars.insert(term, var);
            return var;
        };
        match (self.engine.trail.scale(first), scale) {
            (Scale::Integer(known, width), Scale::Integer(wanted, _)) if known != wanted => {
                self.second_views.get(&term).copied().unwrap_or_else(|| {
                    let second = self.fresh(term, scale, Role::Defined);
                    let same_bits =
                        Relation::new(Op::Extend(known, width), scale.sort(), &[scale.sort()], wanted);
                    self.engine.add_constraint(same_bits, &[second, first]);
                    self.second_views.insert(term, second);
                    second
                })
            }
            _ => first,
        }
    }
}

/// Adds how the users of each vector in a cone would like to read it, so that few need both views.
fn prefer_views(terms: &Terms, cone: &[Term], views: &mut TermMap<Signedness>) {
    for (term, (op, operands)) in cone.iter().rev().filter_map(|&term| Some((term, terms.application(term)?)))
    {
        for (index, &operand) in operands.iter().enumerate() {
            if matches!(terms.sort(operand), Sort::BitVec(_))
                && let Some(view) =
                    Relation::demanded_view(op, index + 1).or_else(|| views.get(&term).copied())
            {
                views.entry(operand).or_insert(view);
            }
        }
    }
}
