//! The two steps that take a system apart: splitting a population, and separating what is independent.

use itertools::Itertools;

use super::outcomes::Outcomes;
use super::poly::{Poly, Symbol, WEIGHT, is_count};
use super::{Powers, System};
use crate::table::connected;

impl System {
    /// Lets `variable` be the number of members of a population that add to `count`, and returns the
    /// size of the population.
    pub fn split(&mut self, population: &Outcomes, count: Symbol, variable: Symbol) -> Poly {
        let Some((outcomes, size)) = self.populations.remove_entry(population) else {
            return Poly::default();
        };
        let (yes, no) = outcomes.0.into_iter().partition(|(effect, _)| effect.on(count) > 0);
        self.add(Outcomes(yes), &Poly::symbol(variable));
        self.add(Outcomes(no), &(&size - &Poly::symbol(variable)));
        size
    }

    /// The parts that share no count. A part without counts has just one member.
    pub fn parts(mut self) -> Vec<System> {
        let mut pieces = Vec::new();
        for (outcomes, size) in std::mem::take(&mut self.populations) {
            let weights = outcomes.symbols().split_off(&WEIGHT).into_iter();
            let weights = weights.map(|symbol| (symbol, self.weights[&symbol].clone())).collect();
            pieces.push(System {
                populations: [(outcomes, size)].into(),
                weights,
                ..System::default()
            });
        }
        pieces.extend(
            self.tests.into_iter().map(|test| System { tests: vec![test], ..System::default() }),
        );
        for (base, exponent) in self.powers.0 {
            let (open, closed) =
                exponent.partition(|monomial| monomial.iter().any(|&symbol| is_count(symbol)));
            let terms = open.terms.into_iter().map(|term| Poly::new(vec![term], open.denominator));
            let powers = terms.chain([closed]).map(|term| Powers([(base.clone(), term)].into()));
            pieces.extend(powers.map(|powers| System { powers, ..System::default() }));
        }
        let counts = |piece: &System| {
            let fed = piece.populations.keys().flat_map(Outcomes::symbols);
            fed.chain(piece.read()).filter(|&symbol| is_count(symbol)).collect_vec()
        };
        let join = |mut whole: System, piece: System| {
            whole.populations.extend(piece.populations);
            whole.tests.extend(piece.tests);
            whole.weights.extend(piece.weights);
            piece
                .powers
                .0
                .into_iter()
                .for_each(|(base, exponent)| whole.powers.add(base, &exponent));
            whole
        };
        connected(pieces, counts)
            .into_iter()
            .filter_map(|pieces| pieces.into_iter().reduce(join))
            .collect()
    }
}
