//! The value of a circuit in any semiring.

use worlds_base::{Budget, Semiring, Stop};

use super::{Circuit, Gate};
use crate::Lit;

/// The gates between two looks at the budget.
const GATES_PER_CHECK: usize = 1 << 8;

impl Circuit {
    /// The sum over the models of the product of their literals' weights, provided that the two
    /// weights of each variable add up to one. `weigh` gives the product of the weights of some
    /// literals. A value gives up its slot after its last use, so that few are held at once.
    pub(super) fn evaluate<S: Semiring>(
        &self,
        weigh: impl Fn(&[Lit]) -> S,
        budget: &Budget,
    ) -> Result<S, Stop> {
        // By node: how many gates read it, and once it is evaluated, its slot.
        let mut places = vec![0u32; self.nodes().len()];
        self.children.iter().for_each(|child| places[child.index()] += 1);
        // Each holds a value, and how many gates have yet to read it.
        let (mut slots, mut vacant) = (Vec::<(S, u32)>::new(), Vec::new());
        for node in self.nodes() {
            if node.index().is_multiple_of(GATES_PER_CHECK) {
                budget.check()?;
            }
            let gate = self.gate(node);
            let inputs = gate.children().iter().map(|c| &slots[places[c.index()] as usize].0);
            let value = match gate {
                Gate::And(literals, [_] | [_, _]) => {
                    inputs.fold(weigh(literals), |product, input| product.times(input))
                }
                Gate::And(literals, _) => S::product_of(inputs.cloned()).times(&weigh(literals)),
                Gate::Or(_) => inputs.fold(S::zero(), |mut sum, input| {
                    sum.add_to(input);
                    sum
                }),
            };
            for place in gate.children().iter().map(|child| places[child.index()]) {
                let slot = &mut slots[place as usize];
                slot.1 -= 1;
                if slot.1 == 0 {
                    slot.0 = S::zero();
                    vacant.push(place);
                }
            }
            let place = vacant.pop().unwrap_or_else(|| {
                slots.push((S::zero(), 0));
                slots.len() as u32 - 1
            });
            slots[place as usize] = (value, std::mem::replace(&mut places[node.index()], place));
        }
        Ok(slots.swap_remove(places[self.root.index()] as usize).0)
    }
}
