//! Proportions over expanded sorts.
//!
//! Let s range over the tuples of the expanded variables, and x over those of the others. Suppose
//! that the condition is χ(s) ∧ ψ(x), and that χ holds of k tuples. Then
//!
//! ```text
//! ‖φ(s, x) | χ(s) ∧ ψ(x)‖  =  1/k · Σₛ ‖φ(s, x) ∧ χ(s) | ψ(x)‖
//! ```
//!
//! Where k depends on the world, the comparison becomes a disjunction with one case for each k.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::Error;

use super::formulas::Expander;
use crate::formula::Operator;
use crate::syntax::{both, either};
use crate::tuning::{MAX_PROPORTIONS, MAX_TERMS};
use crate::{Comparison, Expr, Formula, Proportion, Var};

/// What a number is in each case, with the formula that says when that case arises. It is `None`
/// when a condition is empty.
type Cases<T = Expr> = Vec<(Formula, Option<T>)>;

fn share(vars: &[Var], body: Formula, condition: Formula) -> Expr {
    Expr::Proportion(Box::new(Proportion { vars: vars.to_vec(), body, condition }))
}

impl Expander<'_, '_> {
    pub fn comparison(&mut self, comparison: &Comparison) -> Result<Formula, Error> {
        let cases = self.combined([&comparison.left, &comparison.right])?;
        let case = |(guard, sides): (Formula, Option<Vec<Expr>>)| {
            let Some([left, right]) = sides.and_then(|sides| sides.into_iter().collect_array())
            else {
                return Ok(guard);
            };
            if Expr::is_too_large(&[&left, &right]) {
                return Err(self.too_many_terms());
            }
            Ok(both(vec![
                guard,
                Formula::Compare(Box::new(Comparison { left, right, ..*comparison })),
            ]))
        };
        Ok(either(cases.into_iter().map(case).try_collect()?))
    }

    fn too_many_terms(&self) -> Error {
        Error::TooLarge(self.span.error(format!(
            "written out for each element of its finite sorts, this is past the limit of {MAX_PROPORTIONS} proportions, or of {MAX_TERMS} terms"
        )))
    }

    /// The cases of several numbers at once.
    fn combined<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Cases<Vec<Expr>>, Error> {
        let parts: Vec<Cases> = parts.into_iter().map(|part| self.expr(part)).try_collect()?;
        let combine = |choice: Vec<&(Formula, Option<Expr>)>| {
            let guards = choice.iter().map(|(guard, _)| self.copy(guard)).try_collect()?;
            let values: Vec<_> =
                choice.iter().map(|(_, value)| self.copy_number(value.as_ref())).try_collect()?;
            Ok((both(guards), values.into_iter().collect()))
        };
        parts.iter().multi_cartesian_product().map(combine).collect()
    }

    /// Accounts for one more copy of a number.
    fn copy_number(&mut self, number: Option<&Expr>) -> Result<Option<Expr>, Error> {
        let mut size = 0;
        number
            .inspect(|number| number.children(&mut |_, formula| formula.visit(&mut |_| size += 1)));
        self.symbols.produce(size, self.span).map(|()| number.cloned())
    }

    fn expr(&mut self, expr: &Expr) -> Result<Cases, Error> {
        let (parts, join): (_, fn(Vec<Expr>) -> Expr) = match expr {
            Expr::Number(_) => return Ok(vec![(Formula::Bool(true), Some(expr.clone()))]),
            Expr::Proportion(proportion) => return self.proportion(proportion),
            Expr::Size(..) => unreachable!("only files without sorts compare sizes"),
            Expr::Sum(parts) => (parts, Expr::Sum),
            Expr::Product(parts) => (parts, Expr::Product),
        };
        Ok(self
            .combined(parts)?
            .into_iter()
            .map(|(guard, parts)| (guard, parts.map(join)))
            .collect())
    }

    fn proportion(
        &mut self,
        Proportion { vars, body, condition }: &Proportion,
    ) -> Result<Cases, Error> {
        let (mut kept, mut instances) =
            self.instances(vars, |this| Ok((this.formula(body)?, this.formula(condition)?)))?;
        instances.retain(|(_, condition)| *condition != Formula::Bool(false));
        let Some((_, first)) = instances.first() else {
            return Ok(vec![(Formula::Bool(true), None)]);
        };
        if instances.len() > MAX_PROPORTIONS {
            return Err(self.too_many_terms());
        }
        if kept.is_empty() {
            kept.push(self.symbols.spare_variable());
        }
        // ψ is what every instance of the condition has in common, and χ is the rest of each.
        let is_common = |part: &&Formula| {
            instances.iter().all(|(_, condition)| condition.conjuncts().contains(part))
        };
        let common = first.conjuncts().iter().filter(is_common).cloned().collect_vec();
        let class = Formula::all(common.clone());
        let (mut terms, mut selectors, mut certain) = (Vec::new(), Vec::new(), 0);
        for (body, condition) in instances {
            let selector = Formula::all(
                condition.conjuncts().iter().filter(|part| !common.contains(part)).cloned(),
            );
            if selector.free_vars().iter().any(|var| kept.contains(var)) {
                let message = "the condition of this proportion relates a finite sort to another of its variables";
                return Err(Error::DoesNotApply(self.span.error(message)));
            }
            terms.push(share(&kept, both(vec![body, selector.clone()]), class.clone()));
            match selector {
                Formula::Bool(true) => certain += 1,
                selector => selectors.push(share(&kept, selector, Formula::Bool(true))),
            }
        }
        let case = |selected: usize| {
            let guard = match selectors.len() {
                0 => Formula::Bool(true),
                _ => Comparison::written(
                    Expr::Sum(selectors.clone()),
                    Operator::Equal,
                    Expr::Number(selected.into()),
                    None,
                ),
            };
            let value = match (certain + selected, &terms[..]) {
                (0, _) => None,
                (_, [only]) => Some(only.clone()),
                (k, _) => Some(Expr::Product(vec![
                    Expr::Number(RBig::ONE / RBig::from(k)),
                    Expr::Sum(terms.clone()),
                ])),
            };
            Ok((self.copy(&guard)?, self.copy_number(value.as_ref())?))
        };
        (0..=selectors.len()).map(case).collect()
    }
}
