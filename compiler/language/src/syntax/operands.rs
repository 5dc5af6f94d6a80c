//! The numbers and proportions on the two sides of a comparison.

use dashu::rational::RBig;

use crate::{Expr, Formula, Proportion};

/// The numbers, proportions and sizes that a comparison compares. Other formulas have none.
pub fn operands(formula: &Formula) -> Vec<&Expr> {
    let Formula::Compare(comparison) = formula else { return Vec::new() };
    let (mut found, mut pending) = (Vec::new(), vec![&comparison.right, &comparison.left]);
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Sum(parts) | Expr::Product(parts) => pending.extend(parts.iter().rev()),
            operand => found.push(operand),
        }
    }
    found
}

/// The numbers among the [`operands`].
pub fn numbers(formula: &Formula) -> impl Iterator<Item = &RBig> {
    operands(formula).into_iter().filter_map(|operand| match operand {
        Expr::Number(number) => Some(number),
        _ => None,
    })
}

/// The proportions among the [`operands`].
pub fn compared(formula: &Formula) -> impl Iterator<Item = &Proportion> {
    operands(formula).into_iter().filter_map(|operand| match operand {
        Expr::Proportion(proportion) => Some(&**proportion),
        _ => None,
    })
}

/// Calls `visit` on each of the [`compared`] proportions.
pub fn rewrite_compared(formula: &mut Formula, mut visit: impl FnMut(&mut Proportion)) {
    rewrite_operands(formula, |operand| {
        if let Expr::Proportion(proportion) = operand {
            visit(proportion);
        }
    });
}

/// Calls `visit` on the [`numbers`] of a formula and of each one inside it.
pub fn rewrite_numbers(formula: &mut Formula, mut visit: impl FnMut(&mut RBig)) {
    formula.rewrite(&mut |inner| {
        rewrite_operands(inner, |operand| {
            if let Expr::Number(number) = operand {
                visit(number);
            }
        });
    });
}

fn rewrite_operands(formula: &mut Formula, mut visit: impl FnMut(&mut Expr)) {
    let Formula::Compare(comparison) = formula else { return };
    comparison.left.operands_mut(&mut visit);
    comparison.right.operands_mut(&mut visit);
}
