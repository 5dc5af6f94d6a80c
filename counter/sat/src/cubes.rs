//! Splitting one count into shares that can run on different machines. Each share adds a cube,
//! which is a conjunction of literals, as in cube-and-conquer (Heule, Kullmann, Wieringa and Biere,
//! 2011).

use std::cmp::Reverse;

use itertools::Itertools;

use crate::Problem;

impl Problem {
    /// Keeps share `index` of `of`, from 0. The shares fix the most frequent variables in disjoint
    /// ways, so their counts add up to the whole.
    pub fn keep_share(&mut self, index: usize, of: usize) {
        let mut occurrences = vec![0usize; self.variables()];
        self.clauses().flatten().for_each(|lit| occurrences[lit.var().index()] += 1);
        let shown = self.projection().map_or_else(|| self.vars().collect(), <[_]>::to_vec);
        let mut vars = shown.into_iter().sorted_by_key(|var| Reverse(occurrences[var.index()]));
        let mut shares = 0..of;
        while shares.len() > 1 {
            let Some(var) = vars.next() else { break };
            let middle = shares.start.midpoint(shares.end);
            self.add_clause([var.lit(index < middle)]);
            shares = if index < middle { shares.start..middle } else { middle..shares.end };
        }
        // With no variable left to split on, the first of the remaining shares takes all.
        if index != shares.start {
            self.add_clause([]);
        }
    }
}

#[cfg(test)]
mod tests {
    use dashu::rational::RBig;
    use worlds_base::Budget;

    use crate::{Lit, Problem, count};

    #[test]
    fn shares_add_up_even_when_they_outnumber_the_models() {
        let mut problem = Problem::new(3);
        problem.add_clause([1, -2].map(Lit::from_dimacs));
        for of in [1, 2, 3, 7, 20] {
            let share = |index| {
                let mut share = problem.clone();
                share.keep_share(index, of);
                count(&share, &Budget::unlimited()).unwrap().value
            };
            assert_eq!((0..of).map(share).fold(RBig::ZERO, |a, b| a + b), 6.into());
        }
    }
}
