//! One world with all its counts, kept up to date as atoms and names change.
//!
//! A move makes some changes and calls [`State::settle`]. It then either commits them or undoes them
//! from the journal. Between moves, every number is what counting afresh would give. The journal
//! reaches back to the last [`State::anchor`], so a whole series of moves can be taken back too.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::network::table::{Kind, Tuple, select};
use crate::network::{Arg, CountNetwork, EVIDENCE, JoinContext, Literal, Purpose, Registers, View};
use crate::tuning::{FLIP_STEPS, MOST_DISTANCE, RESOLUTION, TEST_STEPS};

/// A world of a [`CountNetwork`], which need not satisfy the knowledge base.
#[derive(Clone)]
pub struct State<'a> {
    pub network: &'a CountNetwork,
    pub bits: Vec<u64>,
    /// The work done on it, which only grows.
    pub steps: u64,
    /// How sweeps treat each table.
    pub thinning: Vec<Thinning>,
    numbers: Numbers,
    registers: Vec<usize>,
    /// For the first word and the bit of each atom, the facts that want it true less those that want
    /// it false.
    demand: FxHashMap<(usize, u64), i64>,
    /// Laid out as `bits`: the atoms that have a demand.
    pub demanded: Vec<u64>,
    /// The old value of each word and each name that has changed since the anchor.
    old_words: Vec<(usize, u64)>,
    old_names: Vec<(usize, usize)>,
    committed: Mark,
}

/// Which atoms of a table a sweep tries.
#[derive(Clone, Copy, Default)]
pub struct Thinning {
    /// The value that most atoms have.
    pub common: bool,
    /// An atom with that value is tried with a chance of 1/2 to this power.
    pub halvings: u32,
}

/// A place in the journal: the lengths of its three lists.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    words: usize,
    numbers: usize,
    names: usize,
}

#[derive(Clone)]
struct Numbers {
    values: Vec<i64>,
    /// What has been added to each since the anchor.
    journal: Vec<(usize, i64)>,
    /// The cells whose counts have changed since they were tested, earliest node first.
    stale: BinaryHeap<Reverse<(usize, usize)>>,
}

impl Numbers {
    #[inline(always)]
    fn add(&mut self, index: usize, change: i64) {
        self.values[index] += change;
        self.journal.push((index, change));
    }

    /// Adds `sign` times the solutions of each view to its targets.
    #[inline(always)]
    fn apply(&mut self, views: &[View], sign: i64, run: &mut JoinContext) {
        let mut latest = None;
        for View { join, targets } in views {
            join.run(run, |cell, solutions| {
                for target in targets {
                    self.add(target.start + cell * target.width, sign * target.weight * solutions);
                    if target.is_tested && latest != Some((target.node, cell)) {
                        latest = Some((target.node, cell));
                        self.stale.push(Reverse((target.node, cell)));
                    }
                }
            });
        }
    }
}

impl<'a> State<'a> {
    /// The world with these atoms at its sites, and these elements for the names.
    pub fn new(network: &'a CountNetwork, bits: Vec<u64>, names: &[usize]) -> Self {
        let mut registers = vec![0; network.registers.first_var + network.variables];
        registers[Registers::FIRST_NAME..][..names.len()].copy_from_slice(names);
        let values = vec![0; network.numbers];
        let facts = &network.evidence.facts;
        let mut state = State {
            network,
            demanded: vec![0; if facts.is_empty() { 0 } else { bits.len() }],
            bits,
            steps: 0,
            thinning: vec![Thinning::default(); network.tables.len()],
            numbers: Numbers { values, journal: Vec::new(), stale: BinaryHeap::new() },
            registers,
            demand: FxHashMap::default(),
            old_words: Vec::new(),
            old_names: Vec::new(),
            committed: Mark::default(),
        };
        for fact in &network.evidence.fixed {
            let tuple = state.tuple(fact);
            network.tables[fact.table].write(&mut state.bits, &tuple, fact.is_positive);
        }
        let broken: i64 = facts.iter().map(|fact| state.demand(fact, 1)).sum();
        let clashes: i64 = (0..names.len()).map(|name| state.clashes(name)).sum();
        state.numbers.values[EVIDENCE] = RESOLUTION * (broken + clashes / 2);
        (0..network.maintained).for_each(|node| state.evaluate(node));
        state
    }

    /// The numbers that its weight depends on.
    pub fn roots(&self) -> &[i64] {
        &self.numbers.values[..self.network.roots]
    }

    /// How far each constraint is from holding.
    pub fn violations(&self) -> &[i64] {
        &self.numbers.values[..self.network.constraints.len()]
    }

    /// Whether it satisfies the knowledge base.
    pub fn is_world(&self) -> bool {
        self.violations().iter().all(|&violation| violation == 0)
    }

    /// The element of each name.
    pub fn names(&self) -> &[usize] {
        &self.registers[Registers::FIRST_NAME..self.network.registers.first_given]
    }

    #[inline]
    pub fn holds(&self, table: usize, tuple: &[usize]) -> bool {
        self.network.tables[table].holds(&self.bits, tuple)
    }

    /// The value of a function at the arguments that `tuple` starts with.
    pub fn value(&self, table: usize, tuple: &[usize]) -> usize {
        let table = &self.network.tables[table];
        select(table.row(&self.bits, tuple, table.last_axis()), 0).expect("it has a value")
    }

    /// An element's value under a unary function, or its truth value in a class or on a diagonal.
    pub fn cell_value(&self, index: usize, element: usize) -> usize {
        let table = &self.network.tables[index];
        match table.kind {
            Kind::Function => self.value(index, &[element, 0]),
            _ => usize::from(self.holds(index, &[element; 2][..table.sizes.len()])),
        }
    }

    /// The atom that a literal about names is now about.
    pub fn tuple(&self, literal: &Literal) -> Tuple {
        let element = |&arg: &Arg| self.registers[self.network.registers.of(arg)];
        literal.args.iter().map(element).collect()
    }

    pub fn satisfies(&self, literal: &Literal) -> bool {
        self.holds(literal.table, &self.tuple(literal)) == literal.is_positive
    }

    /// Negates an atom.
    #[inline]
    pub fn flip(&mut self, index: usize, tuple: &[usize]) {
        let network = self.network;
        let table = &network.tables[index];
        let was_true = table.holds(&self.bits, tuple);
        let sign = if was_true { -1 } else { 1 };
        for (axis, &element) in tuple.iter().enumerate() {
            let (word, bit) = table.place(tuple, axis);
            self.old_words.push((word, self.bits[word]));
            self.bits[word] &= !bit;
            self.registers[network.registers.first_given + axis] = element;
        }
        let triggers = &network.triggers[index];
        let views = &triggers[usize::from(triggers.len() > 1 && tuple[0] == tuple[1])];
        let mut run =
            JoinContext { bits: &self.bits, registers: &mut self.registers, steps: FLIP_STEPS };
        self.numbers.apply(views, sign, &mut run);
        self.steps += run.steps;
        if !was_true {
            table.write(&mut self.bits, tuple, true);
        }
        if !self.demanded.is_empty() && table.holds(&self.demanded, tuple) {
            let demand = self.demand[&self.key(index, tuple)];
            self.numbers.add(EVIDENCE, -sign * demand * RESOLUTION);
        }
    }

    /// The bits, the registers, and the journal of the bits. Whoever writes a word must record its old
    /// value, and keep the roots right with [`State::add_to_root`].
    pub fn parts(&mut self) -> (&mut [u64], &mut [usize], &mut Vec<(usize, u64)>) {
        (&mut self.bits, &mut self.registers, &mut self.old_words)
    }

    pub fn add_to_root(&mut self, root: usize, change: i64) {
        self.numbers.add(root, change);
    }

    /// Gives a function the value that ends `tuple`, at the arguments before it.
    pub fn assign(&mut self, table: usize, tuple: &[usize]) {
        let mut old = Tuple::from_slice(tuple);
        old[tuple.len() - 1] = self.value(table, tuple);
        if old[..] != *tuple {
            self.flip(table, &old);
            self.flip(table, tuple);
        }
    }

    /// Makes a name denote another element.
    pub fn rename(&mut self, name: usize, element: usize) {
        if self.names()[name] == element {
            return;
        }
        let nodes = &self.network.evidence.names[name].nodes;
        nodes.iter().for_each(|&node| self.count(node, -1));
        self.old_names.push((name, self.names()[name]));
        let broken = self.place_name(name, element);
        self.numbers.add(EVIDENCE, broken * RESOLUTION);
        nodes.iter().for_each(|&node| self.count(node, 1));
    }

    /// Moves a name and its demands. Returns how much more of the evidence is then broken.
    fn place_name(&mut self, name: usize, element: usize) -> i64 {
        let evidence = &self.network.evidence;
        let facts = evidence.names[name].facts.iter().map(|&fact| &evidence.facts[fact]);
        let before =
            facts.clone().map(|fact| self.demand(fact, -1)).sum::<i64>() + self.clashes(name);
        self.registers[Registers::FIRST_NAME + name] = element;
        facts.map(|fact| self.demand(fact, 1)).sum::<i64>() + self.clashes(name) - before
    }

    /// Adds or withdraws the demand of a fact. Returns 1 if the fact is false, and otherwise 0.
    fn demand(&mut self, fact: &Literal, sign: i64) -> i64 {
        let tuple = self.tuple(fact);
        let key = self.key(fact.table, &tuple);
        let demand =
            self.demand.remove(&key).unwrap_or(0) + if fact.is_positive { sign } else { -sign };
        self.demand.extend((demand != 0).then_some((key, demand)));
        self.network.tables[fact.table].write(&mut self.demanded, &tuple, demand != 0);
        self.steps += 2 * FLIP_STEPS;
        i64::from(self.holds(fact.table, &tuple) != fact.is_positive)
    }

    fn key(&self, table: usize, tuple: &[usize]) -> (usize, u64) {
        let table = &self.network.tables[table];
        let place = table.place(tuple, 0);
        if table.is_symmetric { place.min(table.place(tuple, 1)) } else { place }
    }

    /// How many of the names that `name` must differ from share its element.
    fn clashes(&mut self, name: usize) -> i64 {
        let (mut clashes, names) = (0, &self.registers[Registers::FIRST_NAME..]);
        for other in self.network.evidence.rivals(name) {
            clashes += i64::from(names[other] == names[name]);
            self.steps += 1;
        }
        clashes
    }

    fn count(&mut self, node: usize, sign: i64) {
        let mut run = JoinContext { bits: &self.bits, registers: &mut self.registers, steps: 0 };
        self.numbers.apply(&self.network.nodes[node].views, sign, &mut run);
        self.steps += run.steps;
    }

    /// Tests each cell whose counts have changed, and passes on the changes to derived tables.
    #[inline]
    pub fn settle(&mut self) {
        let mut latest = None;
        while let Some(Reverse(next)) = self.numbers.stale.pop() {
            if latest.replace(next) != Some(next)
                && let Some((table, tuple)) = self.test(next.0, next.1)
            {
                self.flip(table, &tuple);
            }
        }
    }

    /// Updates the violation of a cell. For a cell of a table, returns its atom if that is now wrong.
    fn test(&mut self, node: usize, cell: usize) -> Option<(usize, Tuple)> {
        let node = &self.network.nodes[node];
        let first = node.start + cell * node.width;
        let (counts, last) = (&self.numbers.values[first..][..node.width], first + node.width - 1);
        self.steps += TEST_STEPS;
        match &node.purpose {
            Purpose::Table(index, condition) => {
                let table = &self.network.tables[*index];
                let columns = table.sizes[table.last_axis()];
                let tuple = table.tuple(cell / columns, cell % columns);
                let is_true = condition.distance(counts) < 0.0;
                (table.holds(&self.bits, &tuple) != is_true).then_some((*index, tuple))
            }
            Purpose::Constraint(number, condition) => {
                let distance = condition.distance(counts).clamp(0.0, MOST_DISTANCE);
                let change = (distance * RESOLUTION as f64) as i64 - self.numbers.values[last];
                if change != 0 {
                    self.numbers.add(last, change);
                    self.numbers.add(*number, change);
                }
                None
            }
            Purpose::Weight(_) => None,
        }
    }

    /// Counts and tests a node afresh, and anchors. Later nodes do not hear of it.
    pub fn evaluate(&mut self, index: usize) {
        let node = &self.network.nodes[index];
        let values = &mut self.numbers.values;
        values[node.start..][..node.cells * node.width].fill(0);
        node.copies.iter().for_each(|&(count, root)| values[node.start + count] = values[root]);
        let mut run = JoinContext { bits: &self.bits, registers: &mut self.registers, steps: 0 };
        for View { join, targets } in &node.views {
            join.run(&mut run, |cell, solutions| {
                targets
                    .iter()
                    .for_each(|it| values[it.start + cell * it.width] += it.weight * solutions);
            });
        }
        self.steps += run.steps;
        for cell in 0..node.cells {
            if let Some((table, tuple)) = self.test(index, cell) {
                let table = &self.network.tables[table];
                let was_true = table.holds(&self.bits, &tuple);
                table.write(&mut self.bits, &tuple, !was_true);
            }
            self.anchor();
        }
    }

    /// How much a weighted sum of the roots has grown since the last commit.
    #[inline]
    pub fn growth(&self, weights: &[f64]) -> f64 {
        let terms = self.numbers.journal[self.committed.numbers..].iter();
        terms.filter_map(|&(index, change)| Some(weights.get(index)? * change as f64)).sum()
    }

    /// Goes back to the last commit.
    #[inline]
    pub fn undo(&mut self) {
        for (word, old) in self.old_words.drain(self.committed.words..).rev() {
            self.bits[word] = old;
        }
        for (index, change) in self.numbers.journal.drain(self.committed.numbers..) {
            self.numbers.values[index] -= change;
        }
        while self.old_names.len() > self.committed.names
            && let Some((name, old)) = self.old_names.pop()
        {
            self.place_name(name, old);
        }
        self.numbers.stale.clear();
    }

    /// Accepts the changes so far.
    #[inline]
    pub fn commit(&mut self) {
        self.committed = Mark {
            words: self.old_words.len(),
            numbers: self.numbers.journal.len(),
            names: self.old_names.len(),
        };
    }

    pub fn last_commit(&self) -> Mark {
        self.committed
    }

    /// Withdraws the commits since an earlier one, and keeps their changes. A move can thus try its own
    /// steps one by one, and still be undone as a whole.
    pub fn reopen(&mut self, commit: Mark) {
        self.committed = commit;
    }

    /// Makes the changes so far final.
    #[inline]
    pub fn anchor(&mut self) {
        self.old_words.clear();
        self.numbers.journal.clear();
        self.old_names.clear();
        self.commit();
    }

    /// Goes back to the last anchor.
    pub fn retreat(&mut self) {
        self.committed = Mark::default();
        self.undo();
    }
}
