//! Two rewritings that remove sorts, and keep every count at every size.
//!
//! The first *expands* finite sorts. A quantifier over one becomes a conjunction or a disjunction,
//! and a symbol becomes one symbol for each choice of its finite arguments. A function into a finite
//! sort becomes one predicate for each value, of which exactly one is true. The second *erases* the
//! open sorts that remain: they all have N elements and are never compared, so one domain serves.

mod contraction;
mod formulas;
mod proportions;
mod symbols;

use worlds_base::Error;

use crate::syntax::number_by_depth;
use crate::{Sort, Theory};
pub use contraction::Contraction;
use formulas::Expander;
use symbols::Symbols;

impl Theory {
    /// This theory with each numbered and listed sort expanded. See [`Theory::expand_sorts`].
    pub fn expand_finite_sorts(&self) -> Result<Theory, Error> {
        self.expand_sorts(|_| true)
    }

    /// This theory with the finite sorts that are `chosen` expanded, so that no symbol or variable
    /// has them. The sorts, tolerances, statements and queries keep their numbers. The statements
    /// that each function has exactly one value come last, and cite the `sort` line. Each new
    /// predicate has the weights of its old one.
    ///
    /// It does not apply to a proportion whose condition ties an expanded variable to a kept one,
    /// as in `||Liked(p, f) | Saw(p, f)||_{p,f}`, which would become a ratio of two sums.
    pub fn expand_sorts(&self, chosen: impl Fn(Sort) -> bool) -> Result<Theory, Error> {
        let sorts = (0..self.vocabulary.sorts.len()).map(Sort);
        let sizes: Vec<_> =
            sorts.map(|sort| self.vocabulary.fixed_size(sort).filter(|_| chosen(sort))).collect();
        let mut theory = self.clone();
        if sizes.iter().all(Option::is_none) {
            return Ok(theory);
        }
        let mut symbols = Symbols::new(&self.vocabulary, sizes)?;
        for statement in theory.statements.iter_mut().chain(&mut theory.queries) {
            statement.formula =
                Expander::new(&mut symbols, &statement.span).formula(&statement.formula)?;
            number_by_depth(&mut statement.formula, &mut Vec::new());
        }
        theory.statements.extend(symbols.one_value_each()?);
        let weights = self.weights.iter().flat_map(|(pred, if_true, if_false)| {
            symbols.copies(*pred).map(|copy| (copy, if_true.clone(), if_false.clone()))
        });
        theory.weights = weights.collect();
        // The statements that define an order still say what it means.
        theory.order.clear();
        theory.statements.iter_mut().for_each(|statement| statement.defines_order = false);
        theory.vocabulary = symbols.new;
        Ok(theory)
    }

    /// This theory over one domain.
    ///
    /// # Panics
    ///
    /// If a symbol or a variable has a finite sort: those have to be expanded first.
    pub fn erase_open_sorts(&self) -> Theory {
        let erase = |sort: &mut Sort| {
            assert!(self.vocabulary.fixed_size(*sort).is_none(), "a finite sort cannot be erased");
            *sort = Sort(0);
        };
        let mut theory = self.clone();
        theory
            .formulas_mut()
            .for_each(|formula| formula.rewrite_vars(&mut |var| erase(&mut var.sort)));
        let vocabulary = &mut theory.vocabulary;
        vocabulary.sorts.clear();
        vocabulary
            .predicates
            .iter_mut()
            .flat_map(|predicate| &mut predicate.arguments)
            .for_each(erase);
        for function in vocabulary.functions.iter_mut().chain(&mut vocabulary.constants) {
            function.arguments.iter_mut().chain([&mut function.result]).for_each(erase);
        }
        theory
    }
}
