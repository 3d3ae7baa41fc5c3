//! Statements, as blocks and the jumps between them.

use hashbrown::HashSet;
use lang_c::ast::*;
use lang_c::span::Node;

use super::builder::{Builder, Case};
use super::operands::Operand;
use super::operators::comparison;
use super::{Lowerer, Scope};
use crate::ir::{BlockId, Exit, Expr, Instruction};
use crate::source::{Result, Site};

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, statement: &Node<Statement>) -> Result<()> {
        let site = self.site(statement.span);
        self.builder.site = Some(site);
        match &statement.node {
            Statement::Compound(items) => {
                self.scoped(|this| items.iter().try_for_each(|item| this.item(item)))
            }
            Statement::Expression(expression) => expression.iter().try_for_each(|it| self.effects(it)),
            Statement::Labeled(labeled) => {
                self.label(&labeled.node.label)?;
                self.statement(&labeled.node.statement)
            }
            Statement::If(choice) => self.choice(&choice.node),
            Statement::Switch(switch) => self.switch(&switch.node),
            Statement::While(it) => self.repeat(Some(&it.node.expression), &it.node.statement, None, site),
            Statement::DoWhile(it) => self.repeat_after(&it.node),
            Statement::For(it) => self.scoped(|this| {
                match &it.node.initializer.node {
                    ForInitializer::Empty => {}
                    ForInitializer::Expression(expression) => this.effects(expression)?,
                    ForInitializer::Declaration(declaration) => this.declaration(&declaration.node)?,
                    ForInitializer::StaticAssert(assertion) => this.static_assertion(assertion)?,
                }
                this.repeat(it.node.condition.as_deref(), &it.node.statement, it.node.step.as_deref(), site)
            }),
            Statement::Goto(label) => {
                let block = self.label_block(&label.node.name, site).0;
                self.jump(Some(block), site)
            }
            Statement::Continue => self.jump(self.builder.continue_to, site),
            Statement::Break => self.jump(self.builder.break_to, site),
            Statement::Return(value) => {
                match (value, self.builder.body.result) {
                    (Some(value), Some(result)) => {
                        let value = self.operand(value)?;
                        self.assign(&self.object(result, site), value)?;
                    }
                    _ => value.iter().try_for_each(|value| self.effects(value))?,
                }
                self.builder.leave(Exit::Return);
                Ok(())
            }
            Statement::Asm(_) => site.refuse("assembly is not supported"),
        }
    }

    fn item(&mut self, item: &Node<BlockItem>) -> Result<()> {
        match &item.node {
            BlockItem::Declaration(declaration) => self.declaration(&declaration.node),
            BlockItem::StaticAssert(assertion) => self.static_assertion(assertion),
            BlockItem::Statement(statement) => self.statement(statement),
        }
    }

    /// The objects of a scope end with it, and at each jump out of it.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(Scope::default());
        let (first_jump, first_landing) = (self.builder.jumps.len(), self.builder.landings.len());
        let result = lower(self)?;
        let objects = self.scopes.pop().expect("the scope just opened").objects;
        let Builder { body, current, jumps, landings, .. } = &mut self.builder;
        let inside: HashSet<_> = landings[first_landing..].iter().collect();
        let exits = jumps[first_jump..].iter().filter(|(_, target)| !inside.contains(target));
        for block in exits.map(|&(block, _)| block).chain([*current]) {
            body.blocks[block].instructions.extend(objects.iter().copied().map(Instruction::Leave));
        }
        Ok(result)
    }

    /// The value of GNU C's `({ ... })`.
    pub(super) fn statement_value(&mut self, statement: &Node<Statement>) -> Result<Operand> {
        if let Statement::Compound(items) = &statement.node
            && let Some((Node { node: BlockItem::Statement(last), .. }, others)) = items.split_last()
            && let Statement::Expression(Some(value)) = &last.node
        {
            return self.scoped(|this| {
                others.iter().try_for_each(|item| this.item(item))?;
                let value = this.operand(value)?;
                this.save(value)
            });
        }
        self.statement(statement).map(|()| Operand::void(self.site(statement.span)))
    }

    fn jump(&mut self, target: Option<BlockId>, site: Site) -> Result<()> {
        let Some(target) = target else { return site.refuse("this is outside any loop") };
        self.builder.jumps.push((self.builder.current, target));
        self.builder.leave(Exit::Goto(target));
        Ok(())
    }

    fn label_block(&mut self, name: &str, site: Site) -> &mut (BlockId, Option<Site>) {
        let block = self.builder.block();
        self.builder.labels.entry_ref(name).or_insert((block, Some(site)))
    }

    fn label(&mut self, label: &Node<Label>) -> Result<()> {
        let site = self.site(label.span);
        let values = match &label.node {
            Label::Identifier(name) => {
                let (block, undefined) = self.label_block(&name.node.name, site);
                let (block, Some(_)) = (*block, undefined.take()) else {
                    return site.refuse("this label is defined twice");
                };
                self.builder.body.blocks[block].site = Some(site);
                self.builder.landings.push(block);
                self.builder.fall_into(block);
                return Ok(());
            }
            Label::Case(value) => Some([self.constant(value)?; 2]),
            Label::CaseRange(range) => {
                Some([self.constant(&range.node.low)?, self.constant(&range.node.high)?])
            }
            Label::Default => None,
        };
        let block = self.builder.block();
        self.builder.fall_into(block);
        let Some(cases) = &mut self.builder.cases else { return site.refuse("this is outside any `switch`") };
        cases.push(Case { values, block, site });
        Ok(())
    }

    fn choice(&mut self, choice: &IfStatement) -> Result<()> {
        let condition = self.decision(&choice.condition, false)?;
        let [then, otherwise, join] = [(); 3].map(|()| self.builder.block());
        self.builder.finish(Exit::Branch(condition, [then, otherwise]), then);
        self.statement(&choice.then_statement)?;
        self.builder.finish(Exit::Goto(join), otherwise);
        choice.else_statement.iter().try_for_each(|statement| self.statement(statement))?;
        self.builder.fall_into(join);
        Ok(())
    }

    fn loop_body(&mut self, body: &Node<Statement>, next: BlockId, end: BlockId) -> Result<()> {
        let outer = (self.builder.continue_to.replace(next), self.builder.break_to.replace(end));
        self.builder.landings.extend([next, end]);
        self.statement(body)?;
        (self.builder.continue_to, self.builder.break_to) = outer;
        self.builder.fall_into(next);
        Ok(())
    }

    fn repeat(
        &mut self,
        condition: Option<&Node<Expression>>,
        body: &Node<Statement>,
        step: Option<&Node<Expression>>,
        site: Site,
    ) -> Result<()> {
        self.builder.site = Some(site);
        let [head, first, next, end] = [(); 4].map(|()| self.builder.block());
        self.builder.fall_into(head);
        let condition = condition.map_or(Ok(Expr::TRUE), |condition| self.decision(condition, true))?;
        self.builder.finish(Exit::Branch(condition, [first, end]), first);
        self.loop_body(body, next, end)?;
        step.into_iter().try_for_each(|step| self.effects(step))?;
        self.builder.finish(Exit::Goto(head), end);
        Ok(())
    }

    fn repeat_after(&mut self, it: &DoWhileStatement) -> Result<()> {
        let [head, next, end] = [(); 3].map(|()| self.builder.block());
        self.builder.fall_into(head);
        self.loop_body(&it.statement, next, end)?;
        let condition = self.decision(&it.expression, true)?;
        self.builder.finish(Exit::Branch(condition, [head, end]), end);
        Ok(())
    }

    /// The body is lowered first, since it has the labels; then a test for each leads into it.
    fn switch(&mut self, switch: &SwitchStatement) -> Result<()> {
        let subject = self.operand(&switch.expression).and_then(|it| self.decay(it))?;
        let (ty, site) = (subject.ty.promoted(), self.site(switch.expression.span));
        let Some((_, width)) = ty.integer() else { return site.refuse("expected an integer") };
        let subject = self.save_as(subject, ty.clone())?;
        let subject = self.read(self.object(subject, site))?.1;
        let [tests, end] = [self.builder.block(), self.builder.block()];
        self.builder.leave(Exit::Goto(tests));

        let outer = (self.builder.cases.replace(Vec::new()), self.builder.break_to.replace(end));
        self.builder.landings.push(end);
        self.statement(&switch.statement)?;
        self.builder.break_to = outer.1;
        let cases = std::mem::replace(&mut self.builder.cases, outer.0).expect("the cases of this switch");
        self.builder.finish(Exit::Goto(end), tests);

        let compare = |operator, value| {
            comparison(&operator, &ty, subject.clone(), Expr::integer(width, value)).expect("a comparison")
        };
        for case in &cases {
            let condition = match case.values {
                Some([low, high]) if low == high => compare(BinaryOperator::Equals, low),
                Some([low, high]) => compare(BinaryOperator::GreaterOrEqual, low)
                    .and(compare(BinaryOperator::LessOrEqual, high)),
                None => continue,
            };
            self.mark(case.site, "case", condition.clone());
            let next = self.builder.block();
            self.builder.finish(Exit::Branch(condition, [case.block, next]), next);
        }
        let default = cases.iter().find(|case| case.values.is_none());
        self.mark(default.map_or(site, |case| case.site), "default", Expr::TRUE);
        self.builder.finish(Exit::Goto(default.map_or(end, |case| case.block)), end);
        Ok(())
    }
}
