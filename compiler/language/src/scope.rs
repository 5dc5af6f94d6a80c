//! Variables while a statement is read. A parser numbers them by name, since a subscript comes
//! after what it binds, and [`Scope::close`] renumbers them by depth.

use rustc_hash::{FxHashMap, FxHashSet};
use worlds_base::Span;

use crate::syntax::number_by_depth;
use crate::{Formula, Term, Var};

/// The variables of one statement.
#[derive(Default)]
pub struct Scope {
    by_name: FxHashMap<String, Var>,
    /// The occurrences that no binder has claimed yet, in order.
    free: Vec<(Var, Span)>,
}

impl Scope {
    pub fn variable(&mut self, name: String) -> Var {
        let fresh = Var::new(self.by_name.len());
        *self.by_name.entry(name).or_insert(fresh)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn occurrence(&mut self, name: String, at: Span) -> Term {
        let var = self.variable(name);
        self.free.push((var, at));
        Term::Var(var)
    }

    /// Where a binder's body starts.
    pub fn mark(&self) -> usize {
        self.free.len()
    }

    /// Binds `var` in what was read since `mark`, and says whether it occurred there.
    pub fn bind(&mut self, var: Var, mark: usize) -> bool {
        self.free.extract_if(mark.., |(free, _)| *free == var).count() > 0
    }

    /// The first occurrence of each variable that is still free.
    pub fn free(&self) -> Vec<(Var, Span)> {
        let mut seen = FxHashSet::default();
        self.free.iter().filter(|(var, _)| seen.insert(*var)).cloned().collect()
    }

    /// Ends the statement, whose formula must be closed, and numbers its variables by depth.
    pub fn close(&mut self, mut formula: Formula) -> Formula {
        *self = Scope::default();
        number_by_depth(&mut formula, &mut Vec::new());
        formula
    }
}
