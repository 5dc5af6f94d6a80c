//! Random instances with the structure of real ones, and their models by plain enumeration.

use crate::{Lit, Problem, Var};
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A problem of at most 64 variables, with each of its models as a set of true variables.
pub struct Case {
    pub problem: Problem,
    pub random: ChaCha8Rng,
    models: Vec<u64>,
}

fn is_true(model: u64, lit: Lit) -> bool {
    (model >> lit.var().index() & 1 == 1) == lit.is_positive()
}

struct Generator {
    problem: Problem,
    random: ChaCha8Rng,
    /// The variables, inputs first. Gates read those before them.
    order: Vec<Var>,
}

impl Generator {
    /// Literals over distinct variables among the first `known`, often from a narrow window.
    fn lits(&mut self, known: usize, count: usize) -> Vec<Lit> {
        let width = if self.random.random() { known } else { known.min(count + 4) };
        let start = self.random.random_range(0..=known - width);
        let vars = self.order[start..start + width].sample(&mut self.random, count).collect_vec();
        vars.into_iter().map(|var| var.lit(self.random.random())).collect()
    }

    /// Forbids each assignment to `lits` that `allowed` rejects.
    fn table(&mut self, lits: &[Lit], allowed: impl Fn(u32) -> bool) {
        for row in (0..1 << lits.len()).filter(|&row| !allowed(row)) {
            self.problem
                .add_clause(lits.iter().zip(0..).map(|(lit, bit)| lit.signed(row >> bit & 1 == 0)));
        }
    }

    fn terms(&mut self, known: usize) -> (Vec<(i64, Lit)>, i64) {
        let count = self.random.random_range(2..9);
        let most = *[1, 1, 3, 1000].choose(&mut self.random).unwrap();
        let lits = self.lits(known, count);
        let terms =
            lits.into_iter().map(|lit| (self.random.random_range(1..=most), lit)).collect_vec();
        let total: i64 = terms.iter().map(|term| term.0).sum();
        (terms, self.random.random_range(1..=total * 2 / 3))
    }

    fn gate(&mut self, known: usize, linear: bool) {
        let output = self.order[known].lit(self.random.random());
        let count = self.random.random_range(1..=4);
        let inputs = self.lits(known, count);
        let all = [output].into_iter().chain(inputs.iter().copied()).collect_vec();
        match (self.random.random_range(0..10), &inputs[..]) {
            (0 | 1, _) => self.table(&all, |row| row.count_ones() % 2 == 0),
            (2, _) => {
                let function: u32 = self.random.random();
                self.table(&all, |row| function >> (row >> 1) & 1 == row & 1);
            }
            (3 | 4, &[condition, then, otherwise, ..]) => {
                self.choice(condition, then, otherwise, output)
            }
            (5, _) if linear => {
                let (terms, bound) = self.terms(known);
                self.problem.add_reified(output, terms, bound).unwrap();
            }
            _ => {
                inputs.iter().for_each(|&input| self.problem.add_clause([!output, input]));
                self.problem.add_clause(inputs.iter().map(|&input| !input).chain([output]));
            }
        }
    }

    /// A multiplexer whose data inputs are new.
    fn multiplexer(&mut self, known: usize) {
        let selector = self.lits(known, 1)[0];
        let [then, otherwise, output] = [0, 1, 2].map(|place| self.order[known + place].positive());
        self.choice(selector, then, otherwise, output);
    }

    fn choice(&mut self, condition: Lit, then: Lit, otherwise: Lit, output: Lit) {
        for sign in [true, false] {
            self.problem.add_clause([!condition, then.signed(sign), output.signed(!sign)]);
            self.problem.add_clause([condition, otherwise.signed(sign), output.signed(!sign)]);
        }
    }

    fn constraint(&mut self, linear: bool) {
        let known = self.order.len();
        let count = *[1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6].choose(&mut self.random).unwrap();
        let lits = self.lits(known, count);
        match self.random.random_range(0..24) {
            0 => self.table(&lits[..lits.len().min(4)], |row| row.count_ones() % 2 == 0),
            1 => lits
                .iter()
                .array_combinations()
                .for_each(|[a, b]| self.problem.add_clause([*a, *b])),
            2 | 3 if linear => {
                let (terms, bound) = self.terms(known);
                self.problem.add_linear(terms, bound).unwrap();
            }
            _ => self.problem.add_clause(lits),
        }
    }

    fn weigh_and_project(&mut self) {
        if self.random.random_ratio(1, 3) {
            let least = *[-2, 0, 1].choose(&mut self.random).unwrap();
            let denominator = *[1u64, 10, (1 << 40) + 1].choose(&mut self.random).unwrap();
            for _ in 0..self.random.random_range(1..16) {
                let lit = self.lits(self.order.len(), 1)[0];
                let numerator = IBig::from(self.random.random_range(least..5));
                self.problem.set_weight(lit, RBig::from_parts(numerator, UBig::from(denominator)));
            }
        }
        if self.random.random_ratio(1, 3) {
            let count = self.random.random_range(0..=self.order.len());
            match self.random.random() {
                true => self.problem.set_projection(self.order[..count].iter().copied()),
                false => {
                    self.problem.set_projection(self.order.sample(&mut self.random, count).copied())
                }
            }
        }
    }

    /// Extends all partial models by one variable at a time.
    fn models(&self) -> Vec<u64> {
        let (mut models, mut assigned) = (vec![0u64], 0u64);
        let set = |lits: &mut dyn Iterator<Item = Lit>| {
            lits.fold(0u64, |set, lit| set | 1 << lit.var().index())
        };
        for var in &self.order {
            let bit = 1 << var.index();
            assigned |= bit;
            let is_due = |set: u64| set & !assigned == 0 && (set & bit != 0 || set == 0);
            models.extend(models.clone().into_iter().map(|model| model | bit));
            for clause in
                self.problem.clauses().filter(|clause| is_due(set(&mut clause.iter().copied())))
            {
                models.retain(|&model| clause.iter().any(|&lit| is_true(model, lit)));
            }
            for linear in self.problem.linears() {
                if is_due(set(&mut linear.terms().iter().map(|term| term.1).chain(linear.gate()))) {
                    models.retain(|&model| linear.holds(|lit| is_true(model, lit)));
                }
            }
        }
        models
    }
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let inputs = random.random_range(2..=13);
        let gates = if random.random_ratio(1, 5) { 0 } else { random.random_range(0..=50) };
        let problem = Problem::new(inputs + gates);
        let mut order = problem.vars().collect_vec();
        if random.random() {
            order.shuffle(&mut random);
        }
        let (linear, constraints) =
            (random.random_ratio(1, 3), random.random_range(0..=3 * inputs));
        let mut generator = Generator { problem, random, order };
        let (mut known, mut free) = (inputs, inputs);
        while known < inputs + gates {
            if free < 12 && known + 3 <= inputs + gates && generator.random.random_ratio(1, 8) {
                generator.multiplexer(known);
                (known, free) = (known + 3, free + 2);
            } else {
                generator.gate(known, linear);
                known += 1;
            }
        }
        (0..constraints).for_each(|_| generator.constraint(linear));
        generator.weigh_and_project();
        let models = generator.models();
        Case { problem: generator.problem, random: generator.random, models }
    }

    pub fn shown(&self) -> Vec<Var> {
        self.problem.projection().map_or_else(|| self.problem.vars().collect(), <[Var]>::to_vec)
    }

    /// A few literals over `vars`.
    pub fn assumptions(&mut self, vars: &[Var]) -> Vec<Lit> {
        let count = self.random.random_range(0..4);
        let chosen = vars.sample(&mut self.random, count).collect_vec();
        chosen.into_iter().map(|var| var.lit(self.random.random())).collect()
    }

    pub fn is_satisfiable(&self, assumptions: &[Lit]) -> bool {
        self.models.iter().any(|&model| assumptions.iter().all(|&lit| is_true(model, lit)))
    }

    /// The projected models under `assumptions`, sorted.
    pub fn models(&self, assumptions: &[Lit]) -> Vec<Vec<Lit>> {
        let shown = self.shown();
        let models =
            self.models.iter().filter(|&&m| assumptions.iter().all(|&lit| is_true(m, lit)));
        let lits = |&model| shown.iter().map(|v| v.lit(is_true(model, v.positive()))).collect();
        models.map(lits).sorted().dedup().collect()
    }

    /// The weighted, projected count under `assumptions`.
    pub fn count(&self, assumptions: &[Lit]) -> RBig {
        let shown = self.shown().iter().fold(0u64, |set, var| set | 1 << var.index());
        let weighted = self
            .problem
            .weights()
            .map(|weights| weights.0)
            .filter(|var| shown >> var.index() & 1 == 1)
            .collect_vec();
        let heavy = weighted.iter().fold(0u64, |set, var| set | 1 << var.index());
        let models =
            self.models.iter().filter(|&&model| assumptions.iter().all(|&lit| is_true(model, lit)));
        let classes =
            models.map(|model| model & shown).sorted_unstable().dedup().map(|model| model & heavy);
        classes.counts().into_iter().fold(RBig::ZERO, |sum, (model, times)| {
            let lits = weighted.iter().map(|var| var.lit(is_true(model, var.positive())));
            sum + lits.fold(RBig::from(times), |product, lit| product * self.problem.weight(lit))
        })
    }
}
