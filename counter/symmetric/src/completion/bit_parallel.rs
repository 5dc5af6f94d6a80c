//! Gates as a straight-line program whose values are whole columns of a truth table, with one bit
//! for each row.

use std::ops::Range;

use worlds_counter::gates::{Adder, Gate, Gates, TRUE};
use worlds_counter::{Lit, Var};

/// How many atoms take all their values within one [`Column`].
pub(super) const COLUMN_ATOMS: usize = 9;
const WORDS: usize = 1 << (COLUMN_ATOMS - 6);

/// One signal's value in each row of a table.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Column([u64; WORDS]);

impl Column {
    #[inline]
    pub fn constant(value: bool) -> Self {
        Column([u64::from(value).wrapping_neg(); WORDS])
    }

    /// The column that holds this bit of each row's number.
    pub fn pattern(bit: usize) -> Self {
        let word = |word: usize| (0..64).map(|i| (((64 * word + i) >> bit & 1) as u64) << i).sum();
        Column(std::array::from_fn(word))
    }

    #[inline]
    fn with(mut self, other: Column, combine: impl Fn(u64, u64) -> u64) -> Self {
        for word in 0..WORDS {
            self.0[word] = combine(self.0[word], other.0[word]);
        }
        self
    }
}

/// Each operation fills the next column, or the next two. Operands are literals over columns.
enum Operation {
    And(Range<u32>),
    Xor([Lit; 2]),
    Add([Lit; 3]),
}

/// Column 0 is true, and the inputs come next.
#[derive(Default)]
pub(super) struct Program {
    columns: Vec<Column>,
    inputs: usize,
    operations: Vec<Operation>,
    operands: Vec<Lit>,
    outputs: Vec<Lit>,
}

fn operand(signal: Lit) -> Lit {
    if signal.var() == TRUE.var() { Var::new(0).lit(signal == TRUE) } else { signal }
}

#[inline]
fn read(columns: &[Column], operand: Lit) -> Column {
    columns[operand.var().index()].with(Column::constant(!operand.is_positive()), |a, b| a ^ b)
}

impl Adder for Program {
    fn add(&mut self, bits: [Lit; 3]) -> (Lit, Lit) {
        self.operations.push(Operation::Add(bits.map(operand)));
        (self.fresh(), self.fresh())
    }
}

impl Program {
    /// The code for `outputs`, which depend on no atoms but `inputs`.
    pub fn new(gates: &Gates, inputs: &[Var], outputs: &[Lit]) -> Self {
        let mut program = Program { inputs: inputs.len(), ..Program::default() };
        let mut places = vec![program.fresh(); gates.nodes()];
        inputs.iter().for_each(|atom| places[atom.index()] = program.fresh());
        let place = |places: &[Lit], signal: Lit| {
            operand(places.get(signal.var().index()).unwrap_or(&TRUE).signed(signal.is_positive()))
        };
        for (node, gate) in gates.behind(outputs) {
            let operands = gate.inputs().map(|input| place(&places, input));
            places[node] = match gate {
                Gate::And(_) => {
                    let start = program.operands.len() as u32;
                    program.operands.extend(operands);
                    program.operations.push(Operation::And(start..program.operands.len() as u32));
                    program.fresh()
                }
                Gate::Xor(pair) => {
                    program.operations.push(Operation::Xor(pair.map(|x| place(&places, x))));
                    program.fresh()
                }
                Gate::Linear(linear) => {
                    let terms = linear.terms().iter().map(|term| term.0.into()).zip(operands);
                    program.inequality(terms, linear.bound().into())
                }
            };
        }
        program.outputs = outputs.iter().map(|&output| place(&places, output)).collect();
        program
    }

    fn fresh(&mut self) -> Lit {
        self.columns.push(Column::constant(true));
        Var::new(self.columns.len() - 1).positive()
    }

    /// About the steps of one run.
    pub fn cost(&self) -> u64 {
        (2 * self.columns.len() + self.operands.len() * 3 / 4) as u64
    }

    /// The number of rows in which each output is true, given a column for each input.
    pub fn run(
        &mut self,
        inputs: &mut dyn Iterator<Item = Column>,
    ) -> impl Iterator<Item = u32> + use<'_> {
        let (columns, mut next) = (&mut self.columns[..], 1 + self.inputs);
        columns[1..].iter_mut().zip(inputs).for_each(|(column, input)| *column = input);
        for operation in &self.operations {
            columns[next] = match *operation {
                Operation::And(ref range) => {
                    let operands = &self.operands[range.start as usize..range.end as usize];
                    let and = |all: Column, &next| all.with(read(columns, next), |a, b| a & b);
                    operands.iter().fold(Column::constant(true), and)
                }
                Operation::Xor([a, b]) => read(columns, a).with(read(columns, b), |a, b| a ^ b),
                Operation::Add([a, b, c]) => {
                    let (a, b, c) = (read(columns, a), read(columns, b), read(columns, c));
                    let differ = a.with(b, |a, b| a ^ b);
                    columns[next] = differ.with(c, |d, c| d ^ c);
                    next += 1;
                    a.with(b, |a, b| a & b).with(differ.with(c, |d, c| d & c), |x, y| x | y)
                }
            };
            next += 1;
        }
        let ones = |&output| read(&self.columns, output).0.iter().map(|w| w.count_ones()).sum();
        self.outputs.iter().map(ones)
    }
}
