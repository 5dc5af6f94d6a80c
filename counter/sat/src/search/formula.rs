//! A problem as the search reads it: renumbered along a decomposition, and indexed by bit sets.
//!
//! A *row* is a constraint other than a unit or binary clause. The narrow clauses are numbered
//! first, then the wide clauses, and then the inequalities. Each kind starts at a multiple of 64,
//! so that no word of a bit set mixes two kinds.

use itertools::Itertools;

use crate::bits::{Chunk, bit, chunks};
use crate::decompose::VariableOrder;
use crate::lists::Lists;
use crate::literal::places;
use crate::tuning::NARROW_CLAUSE;
use crate::{Lit, Problem, Solver, Var};

/// The variables of one word that share a narrow clause with a given variable.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub(super) word: u32,
    pub(super) all: u64,
    /// Those that share a binary clause.
    pub(super) binary: u64,
}

pub(super) struct IndexedFormula {
    pub(super) order: VariableOrder,
    /// For each variable of the problem, its number in the search.
    renamed: Vec<Var>,
    /// The variables of the projection.
    pub(super) shown: Vec<u64>,
    /// The shown variables whose values the algebra must be told.
    pub(super) marked: Vec<u64>,
    /// A component without any of these has the value one if it has a model.
    pub(super) relevant: Vec<u64>,
    /// Indexed by variable.
    pub(super) neighbours: Lists<Neighbours>,
    /// For each variable, the rows that it is in.
    pub(super) mentions: Lists<Chunk>,
    /// For each literal, the clauses among the rows that it is in.
    pub(super) satisfies: Lists<Chunk>,
    /// The literals of each row. The rows that only pad a word are empty.
    pub(super) lits: Lists<Lit>,
    /// The first word of wide clauses.
    pub(super) wide: u32,
    /// The first word of inequalities.
    pub(super) linear: u32,
}

impl IndexedFormula {
    /// Indexes `problem`, and makes a solver that numbers its variables in the same way.
    pub(super) fn new(problem: &Problem, order: VariableOrder, marked: &[Var]) -> (Self, Solver) {
        let variables = problem.variables();
        let renamed = places(&order.vars).into_iter().map(Var::new).collect_vec();
        let rename = |lit: Lit| renamed[lit.var().index()].lit(lit.is_positive());
        let mut inner = Problem::new(variables);
        problem.clauses().for_each(|clause| inner.add_clause(clause.iter().copied().map(rename)));
        problem.linears().iter().for_each(|linear| inner.push_linear(linear.renamed(rename)));

        let set = |vars: Option<&[Var]>| {
            let mut set = vec![if vars.is_some() { 0 } else { u64::MAX }; variables.div_ceil(64)];
            let members = vars.into_iter().flatten().map(|var| renamed[var.index()].index());
            members.for_each(|member| set[member / 64] |= bit(member));
            set
        };
        let shown = set(problem.projection());
        let marked = set(Some(marked)).iter().zip(&shown).map(|(a, b)| a & b).collect_vec();
        let support = set(problem.support());
        let relevant = itertools::izip!(&support, &marked, &shown).map(|(a, b, c)| (a | b) & c);

        let (lits, wide, linear) = rows(&inner);
        let uses = |rows: usize| {
            let rows = lits.iter().take(rows).enumerate();
            rows.flat_map(|(row, lits)| lits.iter().map(move |&lit| (lit, row as u32)))
        };
        let by_var = Lists::grouped(variables, uses(lits.len()).map(|(l, r)| (l.var().index(), r)));
        let clause_uses = uses(64 * linear as usize).map(|(lit, row)| (lit.index(), row));
        let formula = IndexedFormula {
            relevant: relevant.collect(),
            neighbours: neighbours(&inner, &lits, &by_var, 64 * wide as usize),
            mentions: as_sets(&by_var),
            satisfies: as_sets(&Lists::grouped(2 * variables, clause_uses)),
            order,
            renamed,
            shown,
            marked,
            lits,
            wide,
            linear,
        };
        (formula, Solver::new(&inner))
    }

    pub(super) fn variables(&self) -> usize {
        self.renamed.len()
    }

    /// The search's name for a literal of the problem.
    pub(super) fn inner(&self, lit: Lit) -> Lit {
        self.renamed[lit.var().index()].lit(lit.is_positive())
    }

    /// The problem's name for a literal of the search.
    #[inline]
    pub(super) fn outer(&self, lit: Lit) -> Lit {
        self.order.vars[lit.var().index()].lit(lit.is_positive())
    }
}

/// The rows, and the words at which wide clauses and inequalities start. Sorting clauses by their
/// last variable keeps those of a subtree of the decomposition together.
fn rows(problem: &Problem) -> (Lists<Lit>, u32, u32) {
    let mut clauses = problem.clauses().filter(|clause| clause.len() > 2).collect_vec();
    clauses.sort_by_cached_key(|clause| (clause.len() > NARROW_CLAUSE, clause.last().copied()));
    let (narrow, wide) = clauses.split_at(clauses.partition_point(|c| c.len() <= NARROW_CLAUSE));
    let mut lits = Lists::default();
    let [wide, linear] = [narrow, wide].map(|clauses| {
        clauses.iter().for_each(|clause| lits.push(clause.iter().copied()));
        (lits.len()..lits.len().next_multiple_of(64)).for_each(|_| lits.push([]));
        (lits.len() / 64) as u32
    });
    problem.inequalities().for_each(|linear| lits.push(linear.terms().iter().map(|term| term.1)));
    (lits, wide, linear)
}

fn as_sets(lists: &Lists<u32>) -> Lists<Chunk> {
    let mut sets = Lists::default();
    lists.iter().for_each(|list| sets.push(chunks(list.iter().map(|&row| row as usize))));
    sets
}

fn neighbours(
    problem: &Problem,
    lits: &Lists<Lit>,
    rows_by_var: &Lists<u32>,
    narrow: usize,
) -> Lists<Neighbours> {
    let binaries = problem.clauses().filter(|clause| clause.len() == 2);
    let pairs = binaries.flat_map(|c| [(c[0].var().index(), c[1]), (c[1].var().index(), c[0])]);
    let partners = Lists::grouped(problem.variables(), pairs);
    let mut sets = vec![(0, 0); problem.variables().div_ceil(64)];
    let (mut neighbours, mut words) = (Lists::default(), Vec::new());
    for (partners, rows) in partners.iter().zip(rows_by_var.iter()) {
        let mut add = |lit: Lit, binary: bool| {
            let (word, bit) = (lit.var().index() / 64, bit(lit.var().index()));
            if sets[word].0 == 0 {
                words.push(word);
            }
            sets[word].0 |= bit;
            sets[word].1 |= if binary { bit } else { 0 };
        };
        partners.iter().for_each(|&lit| add(lit, true));
        for row in rows.iter().map(|&row| row as usize).take_while(|&row| row < narrow) {
            lits[row].iter().for_each(|&lit| add(lit, false));
        }
        neighbours.push(words.drain(..).map(|word| {
            let (all, binary) = std::mem::take(&mut sets[word]);
            Neighbours { word: word as u32, all, binary }
        }));
    }
    neighbours
}
