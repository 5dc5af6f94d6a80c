//! The shares of classes within one class, however rare it is. Nothing is ever subtracted.

use itertools::Itertools;
use worlds_base::Wide;

use super::cells::{Cells, Gate};
use super::number::{Number, Precision};

pub struct Conditional<'a, P: Precision> {
    precision: P,
    cells: &'a Cells,
    /// The chance of each branch of each OR, as both kinds of number.
    chances: Vec<Vec<(P::Real, P::Mass)>>,
}

impl<'a, P: Precision> Conditional<'a, P> {
    /// `values` are the weights of the gates.
    pub fn new(precision: P, cells: &'a Cells, values: &[P::Mass]) -> Self {
        let chances = |(gate, total): (&Gate, &P::Mass)| {
            let children = cells.children(gate).iter().filter(|_| gate.is_or);
            let chances = children.map(|&child| values[child].over(total));
            chances.map(|chance| (precision.real(&chance), chance)).collect_vec()
        };
        let chances = cells.gates.iter().zip(values).map(chances).collect_vec();
        Conditional { precision, cells, chances }
    }

    /// The share of each class among the members of `class`.
    pub fn given(&self, class: usize) -> Vec<P::Real> {
        let (cells, precision) = (self.cells, self.precision);
        // The chance that the class is stated at or below each gate, where it can be.
        let mut below: Vec<Option<P::Mass>> = Vec::with_capacity(cells.gates.len());
        for (gate, chances) in cells.gates.iter().zip(&self.chances) {
            let mut inputs = cells.children(gate).iter().map(|&child| below[child].as_ref());
            below.push(if gate.is_or {
                let parts = inputs.zip(chances).filter_map(|(x, chance)| Some(x?.times(&chance.1)));
                parts.reduce(|a, b| a.plus(&b))
            } else if cells.marks(gate).contains(&class) {
                Some(precision.lift(Wide::ONE))
            } else {
                inputs.find_map(|input| input.cloned())
            });
        }
        // The flows that have yet to meet the class, and the others.
        let mut seeking = vec![P::Real::ZERO; below.len()];
        let mut free = seeking.clone();
        seeking[below.len() - 1] = precision.real(&precision.lift(Wide::ONE));
        let mut shares = vec![P::Real::ZERO; cells.classes];
        for (index, gate) in cells.gates.iter().enumerate().rev() {
            let (seeks, rest) = (seeking[index].clone(), free[index].clone());
            let all = seeks.plus(&rest);
            if all == Number::ZERO {
                continue;
            }
            cells.marks(gate).iter().for_each(|&mark| shares[mark] = shares[mark].plus(&all));
            for (place, &child) in cells.children(gate).iter().enumerate() {
                match (gate.is_or, &below[child], &below[index]) {
                    (true, inner, outer) => {
                        let (chance, exact) = &self.chances[index][place];
                        free[child] = free[child].plus(&rest.times(chance));
                        if let (Some(inner), Some(outer)) = (inner, outer) {
                            let chance = precision.real(&exact.times(inner).over(outer));
                            seeking[child] = seeking[child].plus(&seeks.times(&chance));
                        }
                    }
                    (false, Some(_), _) => {
                        seeking[child] = seeking[child].plus(&seeks);
                        free[child] = free[child].plus(&rest);
                    }
                    (false, None, _) => free[child] = free[child].plus(&all),
                }
            }
        }
        shares
    }
}
