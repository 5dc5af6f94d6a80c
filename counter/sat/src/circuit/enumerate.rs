//! Listing the models of a circuit, with a delay that is linear in the length of one path.

use itertools::Itertools;

use super::Circuit;
use crate::{Lit, Var};

impl Circuit {
    /// Every model in which the assumptions hold, once each, as literals in the order of `vars`.
    /// Any other variable that the circuit mentions must be determined by `vars`.
    pub fn models<'a>(
        &'a self,
        vars: &'a [Var],
        assumptions: &[Lit],
    ) -> impl Iterator<Item = Vec<Lit>> + use<'a> {
        let holds = self.satisfiable_nodes(assumptions);
        let mut assumed = vec![None; self.variables];
        assumptions.iter().for_each(|lit| assumed[lit.var().index()] = Some(lit.is_positive()));
        let mut choices = self.is_satisfiable(assumptions).then(Odometer::default);
        std::iter::from_fn(move || {
            let odometer = choices.as_mut()?;
            let stated = self.path(|_, children| {
                let mut open = children.iter().filter(|child| holds[child.index()]);
                let digit = odometer.read(open.clone().count());
                *open.nth(digit).expect("a satisfiable OR has a satisfiable child")
            });
            let mut values = assumed.clone();
            stated.into_iter().for_each(|lit| values[lit.var().index()] = Some(lit.is_positive()));
            let value = |var: &Var| values[var.index()].unwrap_or_else(|| odometer.read(2) == 1);
            let model =
                vars.iter().zip(vars.iter().map(value)).map(|(v, b)| v.lit(b)).collect_vec();
            choices.take_if(|odometer| !odometer.advance());
            Some(model)
        })
    }
}

/// A sequence of choices, in which the number of options at each may depend on those before it.
#[derive(Default)]
struct Odometer {
    /// Each choice, and its number of options.
    digits: Vec<(usize, usize)>,
    next: usize,
}

impl Odometer {
    /// The next choice of the current sequence.
    fn read(&mut self, options: usize) -> usize {
        if self.next == self.digits.len() {
            self.digits.push((0, options));
        }
        self.next += 1;
        self.digits[self.next - 1].0
    }

    /// Moves to the start of the next sequence, and says whether there is one.
    fn advance(&mut self) -> bool {
        while self.digits.pop_if(|(digit, options)| *digit + 1 == *options).is_some() {}
        self.next = 0;
        self.digits.last_mut().map(|last| last.0 += 1).is_some()
    }
}
