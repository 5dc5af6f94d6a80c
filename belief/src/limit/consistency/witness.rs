//! A search for one world, where consistency cannot be decided.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::Budget;
use worlds_base::number::short_form;
use worlds_compiler::{Expr, Formula, Quantity, Theory, Tolerance, Tolerances};
use worlds_ground::find_world;

use crate::limit::Consistency;
use crate::limit::parts::Part;
use crate::limit::syntax::{contains, operands};

/// The sizes that are tried, as offsets from the least that means anything.
const OFFSETS: [usize; 12] = [0, 1, 2, 3, 4, 5, 6, 8, 12, 18, 28, 40];
/// No search starts beyond this size.
const MAX_SIZE: u64 = 1000;

/// Looks for a world, and says what it found.
pub fn search(part: &Part, budget: &Budget) -> (Consistency, String) {
    let Part { theory, options, .. } = part;
    let small = small_tolerance(theory);
    let tau = (0..theory.tolerances.len()).map(|i| options.fixed(Some(Tolerance(i)))).collect_vec();
    let at = match tau.contains(&None) {
        true => format!(" at tolerance {}", short_form(&small)),
        false => String::new(),
    };
    let tau = Tolerances(tau.into_iter().map(|tau| tau.unwrap_or(small.clone())).collect());
    let budget = budget.with_steps(options.steps() / 150);
    let least = Some(least_size(theory)).filter(|&least| least <= MAX_SIZE);
    let mut empty = Vec::new();
    for n in least.iter().flat_map(|&least| OFFSETS.map(|offset| least as usize + offset)) {
        match find_world(theory, n, &tau, &budget.with_steps(options.steps() / 500)) {
            Ok(Some(_)) => {
                let finding =
                    format!("Consistency is not proved, but there is a world of size {n}{at}.");
                return (Consistency::Witnessed, finding);
            }
            Ok(None) => empty.push(n),
            Err(_) => {}
        }
    }
    let tried = match &empty[..] {
        [] => "none was found".to_owned(),
        sizes => format!("it has none of size {}{at}", sizes.iter().join(", ")),
    };
    let finding = format!("This assumes that the knowledge base has large worlds, and {tried}.");
    (Consistency::Unchecked, finding)
}

/// At most 1/20, and so small that the windows around different numbers do not meet.
fn small_tolerance(theory: &Theory) -> RBig {
    let mut numbers = vec![RBig::ZERO, RBig::ONE];
    for statement in &theory.statements {
        statement.formula.clone().rewrite(&mut |formula| {
            let Formula::Compare(comparison) = formula else { return };
            for side in [&mut comparison.left, &mut comparison.right] {
                operands(side, &mut |operand| {
                    if let Expr::Number(number) = operand {
                        numbers.push(number.clone());
                    }
                });
            }
        });
    }
    let gaps =
        numbers.iter().sorted().dedup().tuple_windows().map(|(a, b)| (b - a) / RBig::from(4u8));
    gaps.fold(RBig::ONE / RBig::from(20u8), RBig::min)
}

/// A size past what the counting quantifiers, and equalities among names and variables, can cap.
fn least_size(theory: &Theory) -> u64 {
    let mut most = 2;
    for statement in &theory.statements {
        let equates = contains(&statement.formula, |inner| matches!(inner, Formula::Equal(..)));
        let mut listed = statement
            .formula
            .symbols()
            .iter()
            .filter(|s| theory.vocabulary[**s].arity == 0)
            .count();
        statement.formula.visit(&mut |formula| match formula {
            Formula::Counting(
                Quantity::Exactly(k) | Quantity::AtMost(k) | Quantity::AtLeast(k),
                ..,
            ) => {
                most = most.max(*k);
            }
            Formula::Distinct(names) => most = most.max(names.len() as u64),
            Formula::Forall(vars, _) | Formula::Exists(vars, _) => listed += vars.len(),
            _ => {}
        });
        most = most.max(if equates { listed as u64 } else { 0 });
    }
    most.saturating_add(1)
}
