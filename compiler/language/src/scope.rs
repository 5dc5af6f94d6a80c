//! Variables while a statement is read. A parser numbers them by name, since a subscript comes
//! after what it binds. They are numbered by depth once the statement is complete.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Span;

use crate::{Sort, Var};

/// The variables of one statement. Two with the same name have the same index, whatever their sorts.
#[derive(Default)]
pub struct Scope {
    by_name: FxHashMap<String, usize>,
    /// The occurrences that no binder has claimed yet, in order.
    free: Vec<(Var, Span)>,
}

impl Scope {
    pub fn variable(&mut self, name: String, sort: Sort) -> Var {
        let next = self.by_name.len();
        Var { index: *self.by_name.entry(name).or_insert(next), sort }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Records a use of a variable, which is free until a binder claims it.
    pub fn occurrence(&mut self, name: String, sort: Sort, at: Span) -> Var {
        let var = self.variable(name, sort);
        self.free.push((var, at));
        var
    }

    /// The occurrences that are still free.
    pub fn occurrences(&self) -> &[(Var, Span)] {
        &self.free
    }

    /// Marks the start of a binder's body.
    pub fn mark(&self) -> usize {
        self.free.len()
    }

    /// Binds `var` in what was read since `mark`, and returns its occurrences there.
    pub fn bind(&mut self, var: Var, mark: usize) -> Vec<(Var, Span)> {
        self.free.extract_if(mark.., |(free, _)| free.index == var.index).collect()
    }

    /// The first occurrence since `mark` of each variable that is still free.
    pub fn free(&self, mark: usize) -> Vec<(Var, Span)> {
        self.free[mark..].iter().unique_by(|(var, _)| var.index).cloned().collect()
    }
}
