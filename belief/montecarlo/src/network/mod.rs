//! A theory at one size, compiled so that a change of one atom updates every statement quickly.
//!
//! | file | its job |
//! | --- | --- |
//! | `table` | relations as bit sets |
//! | `structure`, `evidence` | statements that are built in, and those about names |
//! | `lower` | formulas to `condition`s on the counts of `cube`s |
//! | `join` | counting a cube |
//! | `change_statistics` | weighing a flip without making it |
//! | `compile` | all of that, for a theory |

mod change_statistics;
mod compile;
mod condition;
mod cube;
mod evidence;
mod join;
mod lower;
mod structure;
pub mod table;

use std::collections::BTreeSet;

pub use change_statistics::{ChangeStatistics, Shares};
pub use cube::{Arg, Literal};
use evidence::Evidence;
pub use join::{Join, JoinContext, Registers, RowPair};
pub use lower::Purpose;
use table::BitTable;
use worlds_base::Span;

/// The constraint that the facts about names hold, and that the names differ as they should.
pub const EVIDENCE: usize = 0;

/// All that the worlds of one theory and size have in common.
///
/// A world has an array of bits for the tables, and an array of numbers. The numbers begin with the
/// *roots*, of which its weight is a function: how far each constraint is from holding, and then the
/// counts of the statements that have no free variable.
pub struct CountNetwork {
    /// The number of elements of each sort.
    pub sizes: Vec<usize>,
    /// The predicates, the functions, and then the derived tables.
    pub tables: Vec<BitTable>,
    /// The tables from this one on serve only the queries.
    pub watched: usize,
    /// For each table and each kind of atom, what turning it true adds to the counts.
    pub triggers: Vec<Vec<Vec<View>>>,
    /// The same in a quicker form, for each table that no condition reads.
    pub change_statistics: Vec<Option<ChangeStatistics>>,
    /// A node reads only the tables of earlier ones.
    pub nodes: Vec<Node>,
    /// The nodes from this one on serve only the queries, and are counted afresh when asked.
    pub maintained: usize,
    pub constraints: Vec<Constraint>,
    /// The relations whose links some rule ties to other links, as transitivity does.
    pub tied: BTreeSet<usize>,
    pub evidence: Evidence,
    pub queries: Vec<Literal>,
    /// The atoms that moves may change, laid out as the bits of a world are.
    pub sites: Vec<u64>,
    /// For each table, the binary logarithm of the number of ways to fill its sites.
    pub freedom: Vec<f64>,
    pub registers: Registers,
    /// The most variables of any join.
    pub variables: usize,
    pub roots: usize,
    pub numbers: usize,
}

/// A part of the knowledge base that a chain may break for a while, at a price.
pub struct Constraint {
    /// The statement, unless it is [`EVIDENCE`], a weight of 0 or a case.
    pub span: Option<Span>,
    /// Whether it bounds counts over the whole world, and is not a rule for each element.
    pub is_statistic: bool,
    /// About how much one atom changes its counts.
    pub grain: f64,
}

/// Some counts for each cell, which are followed by how far that cell is from holding.
pub struct Node {
    /// Its first number.
    pub start: usize,
    pub cells: usize,
    /// The numbers of each cell.
    pub width: usize,
    pub purpose: Purpose,
    /// The joins that count it from nothing.
    pub views: Vec<View>,
    /// The counts that need no join, each with the root that always has its value.
    pub copies: Vec<(usize, usize)>,
    /// Whether it can change when only the names do.
    pub follows_names: bool,
    /// Whether each atom is in only a few of the tuples that it counts.
    pub is_local: bool,
}

/// A join, and the counts that its solutions add to.
#[derive(Clone)]
pub struct View {
    pub join: Join,
    pub targets: Vec<Target>,
}

/// One count of a node, to which each solution adds `weight`.
#[derive(Clone)]
pub struct Target {
    pub node: usize,
    /// Its number in the first cell.
    pub start: usize,
    pub width: usize,
    pub weight: i64,
    /// Whether a condition reads it.
    pub is_tested: bool,
}

impl CountNetwork {
    /// Whether moves may change an atom.
    #[inline]
    pub fn is_site(&self, table: usize, tuple: &[usize]) -> bool {
        self.tables[table].holds(&self.sites, tuple)
    }

    /// Whether a table has change statistics.
    pub fn is_quick(&self, table: usize) -> bool {
        self.change_statistics[table].is_some()
    }

    /// Each node that a weight applies to, with the logarithm of that weight. Its count is a root.
    pub fn weights(&self) -> impl Iterator<Item = (&Node, f64)> {
        self.nodes.iter().filter_map(|node| match node.purpose {
            Purpose::Weight(weight) => Some((node, weight)),
            _ => None,
        })
    }

    /// Whether no move can break a constraint.
    pub fn is_unconstrained(&self) -> bool {
        let Evidence { facts, lists, names, .. } = &self.evidence;
        let is_weight = |&node: &usize| matches!(self.nodes[node].purpose, Purpose::Weight(_));
        (0..self.tables.len()).all(|table| self.freedom[table] == 0.0 || self.is_quick(table))
            && facts.is_empty()
            && lists.is_empty()
            && names.iter().all(|name| name.nodes.iter().all(is_weight))
    }

    /// The binary logarithm of the number of ways to fill all the sites.
    pub fn bits(&self) -> f64 {
        self.freedom.iter().sum()
    }
}
