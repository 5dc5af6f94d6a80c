//! Walking and rewriting formulas. Recursion is safe: the parsers limit nesting.

use std::collections::BTreeSet;

use crate::{Expr, Formula, Symbol, Term, Tolerance, Var};

impl Term {
    /// Calls `visit` on this term and on each one inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        visit(self);
        if let Term::Apply(_, arguments) = self {
            arguments.iter().for_each(|argument| argument.visit(visit));
        }
    }

    fn rewrite(&mut self, rewrite: &mut impl FnMut(&mut Term)) {
        if let Term::Apply(_, arguments) = self {
            arguments.iter_mut().for_each(|argument| argument.rewrite(rewrite));
        }
        rewrite(self);
    }
}

impl Expr {
    /// Calls `visit` on each formula of a proportion or a size, with the variables that it counts.
    pub(crate) fn children<'a>(&'a self, visit: &mut impl FnMut(&'a [Var], &'a Formula)) {
        match self {
            Expr::Number(_) => {}
            Expr::Proportion(proportion) => {
                visit(&proportion.vars, &proportion.body);
                visit(&proportion.vars, &proportion.condition);
            }
            Expr::Size(vars, body) => visit(vars, body),
            Expr::Sum(parts) | Expr::Product(parts) => {
                parts.iter().for_each(|part| part.children(visit));
            }
        }
    }

    /// Calls `visit` on each number, proportion and size that this adds or multiplies.
    pub(crate) fn operands_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            Expr::Sum(parts) | Expr::Product(parts) => {
                parts.iter_mut().for_each(|part| part.operands_mut(visit));
            }
            operand => visit(operand),
        }
    }
}

impl Formula {
    /// Calls `visit` on each immediate subformula, with the variables newly bound around it.
    pub fn children<'a>(&'a self, mut visit: impl FnMut(&'a [Var], &'a Formula)) {
        match self {
            Formula::Bool(_) | Formula::Atom(..) | Formula::Equal(..) | Formula::Distinct(_) => {}
            Formula::Not(inner) => visit(&[], inner),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().for_each(|part| visit(&[], part));
            }
            Formula::Iff(left, right) => {
                visit(&[], left);
                visit(&[], right);
            }
            Formula::Forall(vars, body)
            | Formula::Exists(vars, body)
            | Formula::Counting(_, vars, body) => visit(vars, body),
            Formula::Compare(comparison) => {
                comparison.left.children(&mut visit);
                comparison.right.children(&mut visit);
            }
        }
    }

    /// Calls `visit` on each immediate subformula.
    pub fn children_mut(&mut self, mut visit: impl FnMut(&mut Formula)) {
        self.scopes_mut(|_, bodies| bodies.iter_mut().for_each(|body| visit(body)));
    }

    /// Calls `visit` on the immediate subformulas, with the variables newly bound around them. The
    /// body and the condition of a proportion come together, since they share their variables.
    pub(crate) fn scopes_mut(&mut self, mut visit: impl FnMut(&mut [Var], &mut [&mut Formula])) {
        match self {
            Formula::Bool(_) | Formula::Atom(..) | Formula::Equal(..) | Formula::Distinct(_) => {}
            Formula::Not(inner) => visit(&mut [], &mut [inner]),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter_mut().for_each(|part| visit(&mut [], &mut [part]));
            }
            Formula::Iff(left, right) => visit(&mut [], &mut [left, right]),
            Formula::Forall(vars, body)
            | Formula::Exists(vars, body)
            | Formula::Counting(_, vars, body) => visit(vars, &mut [body]),
            Formula::Compare(comparison) => {
                for side in [&mut comparison.left, &mut comparison.right] {
                    side.operands_mut(&mut |operand| match operand {
                        Expr::Proportion(p) => {
                            visit(&mut p.vars, &mut [&mut p.body, &mut p.condition])
                        }
                        Expr::Size(vars, body) => visit(vars, &mut [body]),
                        _ => {}
                    });
                }
            }
        }
    }

    /// Calls `rewrite` on every variable, both where it is bound and where it is used.
    pub fn rewrite_vars(&mut self, rewrite: &mut impl FnMut(&mut Var)) {
        self.rewrite(&mut |inner| {
            inner.scopes_mut(|vars, _| vars.iter_mut().for_each(&mut *rewrite))
        });
        self.rewrite_terms(&mut |term| {
            if let Term::Var(var) = term {
                rewrite(var);
            }
        });
    }

    /// Calls `visit` on this formula and on each one inside it, outermost first.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Formula)) {
        visit(self);
        self.children(|_, child| child.visit(visit));
    }

    /// Calls `rewrite` on each formula inside this one and then on it, innermost first.
    pub fn rewrite(&mut self, rewrite: &mut impl FnMut(&mut Formula)) {
        self.children_mut(|child| child.rewrite(rewrite));
        rewrite(self);
    }

    /// Calls `visit` on every term, at any depth. The constants of `Distinct` are not terms.
    pub fn visit_terms<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        self.visit(&mut |formula| match formula {
            Formula::Atom(_, terms) => terms.iter().for_each(|term| term.visit(visit)),
            Formula::Equal(left, right) => {
                left.visit(visit);
                right.visit(visit);
            }
            _ => {}
        });
    }

    /// Calls `rewrite` on every term, innermost first. The caller must avoid capturing variables.
    pub fn rewrite_terms(&mut self, rewrite: &mut impl FnMut(&mut Term)) {
        self.rewrite(&mut |formula| match formula {
            Formula::Atom(_, terms) => terms.iter_mut().for_each(|term| term.rewrite(rewrite)),
            Formula::Equal(left, right) => {
                left.rewrite(rewrite);
                right.rewrite(rewrite);
            }
            _ => {}
        });
    }

    /// The variables that occur outside any binder of theirs.
    pub fn free_vars(&self) -> BTreeSet<Var> {
        let mut free = BTreeSet::new();
        if let Formula::Atom(..) | Formula::Equal(..) = self {
            self.visit_terms(&mut |term| {
                if let Term::Var(var) = term {
                    free.insert(*var);
                }
            });
        }
        self.children(|bound, child| {
            free.extend(child.free_vars().into_iter().filter(|var| !bound.contains(var)));
        });
        free
    }

    /// The predicates, functions and constants that occur.
    pub fn symbols(&self) -> BTreeSet<Symbol> {
        let mut symbols = BTreeSet::new();
        self.visit(&mut |formula| match formula {
            Formula::Atom(pred, _) => symbols.extend([Symbol::Pred(*pred)]),
            Formula::Distinct(names) => symbols.extend(names.iter().copied().map(Symbol::Const)),
            _ => {}
        });
        self.visit_terms(&mut |term| match term {
            Term::Var(_) => {}
            Term::Const(name) => symbols.extend([Symbol::Const(*name)]),
            Term::Apply(func, _) => symbols.extend([Symbol::Func(*func)]),
        });
        symbols
    }

    /// The tolerances that occur.
    pub fn tolerances(&self) -> BTreeSet<Tolerance> {
        let mut tolerances = BTreeSet::new();
        self.visit(&mut |formula| {
            if let Formula::Compare(comparison) = formula {
                tolerances.extend(comparison.tolerance);
            }
        });
        tolerances
    }
}
