//! Counting the solutions of a cube, a word at a time.
//!
//! The variables are bound one after another, each to the intersection of the rows that constrain
//! it, as in the generic join of Ngo, Ré and Rudra (2013). Variables that no literal ties together
//! are counted apart and multiplied, and the last of each group is a population count.

use itertools::Itertools;
use smallvec::SmallVec;

use super::cube::{Arg, Cube, Literal};
use super::table::{BitTable, Kind, inversion, ones, within};

/// Where each [`Arg`] is held while a join runs: zero, the names, the given elements, the variables.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub first_given: usize,
    pub first_var: usize,
}

impl Registers {
    /// The register of the first name.
    pub const FIRST_NAME: usize = 1;

    pub fn of(self, arg: Arg) -> usize {
        match arg {
            Arg::Zero => 0,
            Arg::Name(name) => Self::FIRST_NAME + name,
            Arg::Given(place) => self.first_given + place,
            Arg::Var { id, .. } => self.first_var + id,
        }
    }
}

/// A constant plus a weighted sum of registers. Most have one term, which is kept apart.
#[derive(Clone, Debug)]
struct Address {
    start: usize,
    first: (usize, usize),
    rest: Box<[(usize, usize)]>,
}

impl Address {
    fn new(start: usize, terms: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut terms = terms.filter(|&(_, stride)| stride > 0);
        Address { start, first: terms.next().unwrap_or((0, 0)), rest: terms.collect() }
    }

    /// How far it moves for each unit of a register.
    fn stride(&self, register: usize) -> usize {
        self.rest.iter().chain([&self.first]).filter(|it| it.0 == register).map(|it| it.1).sum()
    }

    #[inline(always)]
    fn at(&self, registers: &[usize]) -> usize {
        let term = |&(register, stride): &(usize, usize)| registers[register] * stride;
        self.rest.iter().fold(self.start + term(&self.first), |sum, next| sum + term(next))
    }
}

/// The elements that make a literal true at one of its places.
#[derive(Clone, Debug)]
struct Row {
    address: Address,
    /// All ones for a negative literal.
    inversion: u64,
}

impl Row {
    fn new(literal: &Literal, axis: usize, tables: &[BitTable], registers: Registers) -> Self {
        let layout = &tables[literal.table].layouts[axis];
        let places = literal.args.iter().map(|&arg| registers.of(arg));
        let address = Address::new(layout.start, places.zip(layout.strides.iter().copied()));
        Row { address, inversion: inversion(literal.is_positive) }
    }

    #[inline(always)]
    fn word(&self, index: usize, bits: &[u64], registers: &[usize]) -> u64 {
        bits[self.address.at(registers) + index] ^ self.inversion
    }

    #[inline(always)]
    fn has(&self, element: usize, bits: &[u64], registers: &[usize]) -> bool {
        self.word(element / 64, bits, registers) >> (element % 64) & 1 == 1
    }
}

/// A condition on registers that are all bound.
#[derive(Clone, Debug)]
enum Check {
    Member(usize, Row),
    Same(usize, usize, bool),
}

#[inline(always)]
fn pass(checks: &[Check], bits: &[u64], registers: &[usize]) -> bool {
    checks.iter().all(|check| match check {
        Check::Member(register, row) => row.has(registers[*register], bits, registers),
        Check::Same(a, b, is_wanted) => (registers[*a] == registers[*b]) == *is_wanted,
    })
}

/// The values of one variable, given those before it.
#[derive(Clone, Debug)]
struct Loop {
    register: usize,
    size: usize,
    rows: Vec<Row>,
    /// The registers that it must differ from.
    excluded: Vec<usize>,
    /// The literals that mention it twice, and so have no row.
    checks: Vec<Check>,
    /// At most how many values it takes.
    most: usize,
}

impl Loop {
    /// Whether its rows alone decide its values.
    fn is_plain(&self) -> bool {
        self.excluded.is_empty() && self.checks.is_empty()
    }

    #[inline(always)]
    fn word(&self, index: usize, bits: &[u64], registers: &[usize]) -> u64 {
        let mut word = within(self.size, index);
        for row in &self.rows {
            word &= row.word(index, bits, registers);
        }
        for &other in &self.excluded {
            word &= !(u64::from(registers[other] / 64 == index) << (registers[other] % 64));
        }
        word
    }

    #[inline(always)]
    fn each(&self, run: &mut JoinContext, mut body: impl FnMut(&mut JoinContext)) {
        run.steps += self.scanning();
        for index in 0..self.size.div_ceil(64) {
            for place in ones(self.word(index, run.bits, run.registers)) {
                run.registers[self.register] = 64 * index + place;
                if pass(&self.checks, run.bits, run.registers) {
                    body(run);
                }
            }
        }
    }

    /// The number of values, if there are no checks.
    #[inline(always)]
    fn population(&self, run: &mut JoinContext) -> i64 {
        let (words, bits, registers) = (self.size.div_ceil(64), run.bits, &*run.registers);
        let slice = |row: &Row| &bits[row.address.at(registers)..][..words];
        let count = |word: u64| i64::from(word.count_ones());
        run.steps += self.scanning();
        // A positive row has no bit past its end, so nothing needs masking.
        match (&self.rows[..], &self.excluded[..]) {
            ([a], []) if a.inversion == 0 => slice(a).iter().map(|&word| count(word)).sum(),
            ([a, b], []) if a.inversion == 0 => {
                slice(a).iter().zip(slice(b)).map(|(x, y)| count(x & (y ^ b.inversion))).sum()
            }
            _ => (0..words).map(|index| count(self.word(index, bits, registers))).sum(),
        }
    }

    /// The steps of finding its values.
    #[inline(always)]
    fn scanning(&self) -> u64 {
        (4 + self.size.div_ceil(64) * self.rows.len().max(1) / 2) as u64
    }
}

/// A sum over one variable of a product of further sums.
#[derive(Clone, Debug)]
struct Factor {
    over: Loop,
    inner: Vec<Factor>,
}

#[inline(always)]
fn product(factors: &[Factor], run: &mut JoinContext) -> i64 {
    let mut product = 1;
    for factor in factors {
        let is_last = factor.inner.is_empty() && factor.over.checks.is_empty();
        product *= if is_last { factor.over.population(run) } else { factor.sum(run) };
        if product == 0 {
            break;
        }
    }
    product
}

impl Factor {
    fn sum(&self, run: &mut JoinContext) -> i64 {
        let mut sum = 0;
        self.over.each(run, |run| sum += product(&self.inner, run));
        sum
    }

    fn worst_steps(&self) -> f64 {
        let inner: f64 = self.inner.iter().map(Factor::worst_steps).sum();
        self.over.scanning() as f64 + self.over.most as f64 * inner
    }
}

/// What a join reads and writes.
pub struct JoinContext<'a> {
    pub bits: &'a [u64],
    pub registers: &'a mut [usize],
    /// The work done so far.
    pub steps: u64,
}

/// A compiled cube.
#[derive(Clone, Debug)]
pub struct Join {
    checks: Vec<Check>,
    /// The variables of the cell, whose values are listed and not summed.
    outer: Vec<Loop>,
    factors: Vec<Factor>,
    cell: Address,
}

impl Join {
    /// Compiles a simplified cube, whose cells have these sizes along their axes.
    pub fn new(cube: &Cube, sizes: &[usize], tables: &[BitTable], registers: Registers) -> Self {
        let mut planner = Planner { cube, tables, registers, unbound: cube.vars.clone() };
        let is_bound = |arg: &Arg| !cube.vars.contains(arg);
        let pairs = [(&cube.equal, true), (&cube.unequal, false)].into_iter();
        let pairs = pairs.flat_map(|(pairs, is_same)| {
            let bound = pairs.iter().filter(|pair| pair.iter().all(is_bound));
            bound.map(move |&[a, b]| Check::Same(registers.of(a), registers.of(b), is_same))
        });
        let literals = cube.literals.iter().filter(|it| it.args.iter().all(is_bound));
        let checks = pairs.chain(literals.map(|literal| planner.check(literal))).collect();
        let (mut listed, summed): (Vec<_>, _) =
            cube.vars.iter().partition(|var| cube.cell.contains(var));
        let outer = (0..listed.len()).map(|_| planner.bind(&mut listed)).collect();
        let stride = |axis: usize| sizes[axis + 1..].iter().product();
        let cell =
            cube.cell.iter().enumerate().map(|(axis, &arg)| (registers.of(arg), stride(axis)));
        Join { checks, outer, factors: planner.factors(summed), cell: Address::new(0, cell) }
    }

    /// Calls `found` with each cell that has solutions, and their number.
    #[inline(always)]
    pub fn run(&self, run: &mut JoinContext, mut found: impl FnMut(usize, i64)) {
        run.steps += 3;
        if !pass(&self.checks, run.bits, run.registers) {
            return;
        }
        if self.outer.is_empty() {
            self.finish(run, &mut found);
        } else {
            self.list(0, run, &mut found);
        }
    }

    fn list(&self, depth: usize, run: &mut JoinContext, found: &mut impl FnMut(usize, i64)) {
        match self.outer.get(depth) {
            Some(next) => next.each(run, |run| self.list(depth + 1, run, found)),
            None => self.finish(run, found),
        }
    }

    #[inline(always)]
    fn finish(&self, run: &mut JoinContext, found: &mut impl FnMut(usize, i64)) {
        let solutions = product(&self.factors, run);
        if solutions != 0 {
            found(self.cell.at(run.registers), solutions);
        }
    }

    /// About the steps that it takes when every table is full.
    pub fn worst_steps(&self) -> f64 {
        let cells: f64 = self.outer.iter().map(|it| it.most as f64).product();
        cells * (1.0 + self.factors.iter().map(Factor::worst_steps).sum::<f64>())
    }
}

impl Join {
    /// Its solutions, if they depend on nothing.
    pub fn constant(&self) -> Option<i64> {
        let size = |Factor { over, inner }: &Factor| {
            (over.rows.is_empty() && over.is_plain() && inner.is_empty())
                .then_some(over.size as i64)
        };
        self.bare_factors()?.iter().map(size).product()
    }

    /// The join as an overlap, if it is one. The register `column` will vary fastest.
    pub fn overlap(&self, column: usize) -> Option<Overlap> {
        let [Factor { over, inner }] = self.bare_factors()? else { return None };
        let rows = match &over.rows[..] {
            [only] => [only, only],
            [first, second] => [first, second],
            _ => return None,
        };
        (over.is_plain() && inner.is_empty() && rows[0].inversion == 0).then(|| {
            let (strides, words) =
                (rows.map(|it| it.address.stride(column)), over.size.div_ceil(64));
            let pair = RowPair { starts: [0; 2], strides, words, inversion: rows[1].inversion };
            Overlap { addresses: rows.map(|row| row.address.clone()), pair }
        })
    }

    /// The factors, if the join is just their product.
    fn bare_factors(&self) -> Option<&[Factor]> {
        (self.checks.is_empty() && self.outer.is_empty()).then_some(&self.factors)
    }
}

/// A join that counts the elements that two rows share. The second may be negated.
#[derive(Clone)]
pub struct Overlap {
    addresses: [Address; 2],
    pair: RowPair,
}

impl Overlap {
    /// Fixes every element but the column, whose register must hold 0.
    #[inline]
    pub fn rows(&self, registers: &[usize]) -> RowPair {
        RowPair { starts: self.addresses.each_ref().map(|it| it.at(registers)), ..self.pair }
    }
}

/// The rows of an [`Overlap`], for each column.
#[derive(Clone, Copy, Default)]
pub struct RowPair {
    starts: [usize; 2],
    strides: [usize; 2],
    words: usize,
    inversion: u64,
}

impl RowPair {
    #[inline(always)]
    pub fn count(&self, bits: &[u64], column: usize) -> i64 {
        let row =
            |side: usize| &bits[self.starts[side] + self.strides[side] * column..][..self.words];
        let shared = |(x, y): (&u64, &u64)| i64::from((x & (y ^ self.inversion)).count_ones());
        row(0).iter().zip(row(1)).map(shared).sum()
    }

    /// The steps of one count.
    pub fn steps(&self) -> u64 {
        2 + self.words as u64 / 2
    }
}

/// Chooses the order of the variables.
struct Planner<'a> {
    cube: &'a Cube,
    tables: &'a [BitTable],
    registers: Registers,
    unbound: Vec<Arg>,
}

impl<'a> Planner<'a> {
    fn check(&self, literal: &Literal) -> Check {
        let axis = literal.args.len() - 1;
        let row = Row::new(literal, axis, self.tables, self.registers);
        Check::Member(self.registers.of(literal.args[axis]), row)
    }

    /// Whether `var` is among `args`, and the only one of them that is unbound.
    fn is_last(&self, var: Arg, args: &[Arg]) -> bool {
        args.contains(&var) && args.iter().all(|arg| *arg == var || !self.unbound.contains(arg))
    }

    /// The literals that binding `var` would decide, the positive ones first.
    fn decided(&self, var: Arg) -> Vec<&'a Literal> {
        let literals = self.cube.literals.iter().filter(|it| self.is_last(var, &it.args));
        literals.sorted_by_key(|it| !it.is_positive).collect()
    }

    /// Whether `var` is the value of a function at bound arguments.
    fn is_determined(&self, var: Arg) -> bool {
        self.decided(var).iter().any(|it| {
            self.tables[it.table].kind == Kind::Function
                && it.args.iter().position(|&arg| arg == var) == Some(it.args.len() - 1)
        })
    }

    /// Takes the most constrained of `vars`, and binds it.
    fn bind(&mut self, vars: &mut Vec<Arg>) -> Loop {
        let promise = |&var: &Arg| {
            let positive = self.decided(var).iter().filter(|it| it.is_positive).count();
            let uses = self.cube.literals.iter().filter(|it| it.args.contains(&var)).count();
            (self.is_determined(var), positive, uses, std::cmp::Reverse(var))
        };
        let var = vars.remove(vars.iter().position_max_by_key(promise).expect("one is left"));
        let size = var.size();
        let (mut rows, mut checks) = (Vec::new(), Vec::new());
        for literal in self.decided(var) {
            match literal.args.iter().positions(|&arg| arg == var).exactly_one() {
                Ok(axis) => rows.push(Row::new(literal, axis, self.tables, self.registers)),
                Err(_) => checks.push(self.check(literal)),
            }
        }
        let apart = self.cube.unequal.iter().filter(|pair| self.is_last(var, *pair));
        let others = apart.flatten().filter(|&&arg| arg != var);
        let excluded = others.map(|&arg| self.registers.of(arg)).collect();
        let most = if self.is_determined(var) { 1 } else { size };
        self.unbound.retain(|&other| other != var);
        Loop { register: self.registers.of(var), size, rows, excluded, checks, most }
    }

    /// A factor for each connected group of `vars`.
    fn factors(&mut self, mut vars: Vec<Arg>) -> Vec<Factor> {
        let literals = self.cube.literals.iter().map(|it| &it.args[..]);
        let links = literals.chain(self.cube.unequal.iter().map(|pair| &pair[..])).collect_vec();
        let mut factors = Vec::new();
        while let Some(first) = vars.pop() {
            let mut group: SmallVec<[Arg; 4]> = SmallVec::from_elem(first, 1);
            let is_linked = |var: &Arg, group: &[Arg]| {
                links.iter().any(|it| it.contains(var) && it.iter().any(|arg| group.contains(arg)))
            };
            while let Some(index) = vars.iter().position(|var| is_linked(var, &group)) {
                group.push(vars.remove(index));
            }
            let mut group = group.into_vec();
            let over = self.bind(&mut group);
            factors.push(Factor { over, inner: self.factors(group) });
        }
        factors
    }
}
