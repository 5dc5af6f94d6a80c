//! What every step shares: the lowered theory, the budget and the circuits compiled so far.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use worlds_base::Budget;

use crate::Attempt;
use crate::cells::Cells;
use crate::inequality::Inequality;
use crate::prop::{Prop, Props};

/// A theory without quantifiers, equivalent to it at all large sizes and small tolerances.
pub struct Lowered {
    pub props: Props,
    pub inequalities: Vec<Inequality>,
    /// The first statement that each row came from. The rows of queries come last, and have none.
    pub sources: Vec<usize>,
    /// The bits in each row's longest denominator.
    pub digits: Vec<usize>,
    pub knowledge: Prop,
    /// Sorted lists of constants that name different elements.
    pub distinct: Vec<Vec<usize>>,
    /// Each query, or why it has no such form.
    pub queries: Vec<Attempt<Prop>>,
    /// `(a, b)` for each `tolerance a << b`, after every pair that starts with b.
    pub priorities: Vec<(usize, usize)>,
    /// How many the theory has of each.
    pub predicates: usize,
    pub constants: usize,
    pub tolerances: usize,
    /// The steps that one stage of the work may take.
    pub effort: u64,
}

type Circuits = FxHashMap<(Prop, Vec<Prop>), Rc<Cells>>;

pub struct Context<'a> {
    lowered: &'a Lowered,
    pub budget: Budget,
    circuits: Rc<RefCell<Circuits>>,
}

impl Deref for Context<'_> {
    type Target = Lowered;

    fn deref(&self) -> &Lowered {
        self.lowered
    }
}

impl<'a> Context<'a> {
    pub fn new(lowered: &'a Lowered, budget: Budget) -> Self {
        Context { lowered, budget, circuits: Rc::default() }
    }

    /// The same work, for a step that may be given up after `steps`.
    pub fn limited(&self, steps: u64) -> Context<'a> {
        let budget = self.budget.with_steps(steps);
        Context { lowered: self.lowered, budget, circuits: self.circuits.clone() }
    }

    /// The circuit of `formula`, which tells which of `marks` each model satisfies.
    pub fn cells(&self, formula: Prop, marks: &[Prop]) -> Attempt<Rc<Cells>> {
        let key = (formula, marks.to_vec());
        if let Some(cells) = self.circuits.borrow().get(&key) {
            return Ok(cells.clone());
        }
        let cells = Rc::new(Cells::compile(&self.props, formula, marks, &self.budget)?);
        self.circuits.borrow_mut().insert(key, cells.clone());
        Ok(cells)
    }

    /// Whether two classes share a cell.
    pub fn meet(&self, first: Prop, second: Prop) -> Attempt<bool> {
        Ok(match self.props.all([first, second]) {
            Prop::TRUE => true,
            Prop::FALSE => false,
            both => !self.cells(both, &[])?.is_empty(),
        })
    }
}
