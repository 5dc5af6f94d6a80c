//! The choices that change the cost of a compiled program, and never its value.

use std::iter::repeat_n;

use crate::cells::build::BuildOptions;
use crate::normal_form::cases::Branching;
use crate::normal_form::shattering::Naming;
use crate::sum::branching::Ranking;
use crate::tuning::MAX_PATTERNS;

/// One choice for each step of compiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strategy {
    pub naming: Naming,
    /// Whether small counting quantifiers are spelled out with equality, for [`crate::clausal`].
    pub compiles_counting: bool,
    pub branching: Branching,
    pub cells: BuildOptions,
    pub ranking: Ranking,
}

impl Strategy {
    /// The nearest strategy whose terms are all positive, and each stand for structures of one shape.
    pub fn for_sampling(self, skolemise: bool) -> Strategy {
        Strategy {
            naming: Naming { merges: false, tabulates: false, ..self.naming },
            compiles_counting: false,
            branching: Branching { complement: u8::MAX, ..self.branching },
            cells: BuildOptions {
                skolemise,
                sum_over_states: false,
                lists_rows: false,
                for_sampling: true,
                ..self.cells
            },
            ..self
        }
    }
}

/// How many strategies after the first differ enough from it to succeed where it is too large.
pub const FALLBACKS: usize = 2;

/// The strategies in the order in which they are tried: the usual one, variations that each suit
/// some kind of theory, and then arbitrary orders of the sums.
pub fn strategies(is_ordered: bool) -> Vec<Strategy> {
    // An order needs domain recursion, which does not gain from definitions left to the sums.
    let deferring = |most| if is_ordered { usize::MAX } else { most };
    let usual = Strategy {
        naming: Naming { pin: 3, patterns: 250, hubs: 3, merges: true, tabulates: false },
        compiles_counting: false,
        branching: Branching { complement: 2, most_nullary: deferring(4) },
        // That recursion can also find witnesses, without the negative weights of Skolemisation.
        cells: BuildOptions {
            skolemise: !is_ordered,
            divide: false,
            sum_over_states: false,
            lists_rows: true,
            for_sampling: false,
        },
        ranking: Ranking::Conditions,
    };
    let Strategy { naming, branching, cells, .. } = usual;
    let other_existentials =
        BuildOptions { skolemise: !cells.skolemise, lists_rows: false, ..cells };
    let in_sums = BuildOptions { divide: true, sum_over_states: true, ..cells };

    let in_bulk = Strategy { naming: Naming { pin: 0, patterns: 1, hubs: 1, ..naming }, ..usual };
    let variations = [
        usual,
        Strategy {
            naming: Naming { pin: 0, patterns: MAX_PATTERNS, hubs: usize::MAX, ..naming },
            branching: Branching { complement: u8::MAX, most_nullary: usize::MAX },
            cells: other_existentials,
            ..usual
        },
        Strategy { cells: in_sums, ..in_bulk },
        Strategy { cells: in_sums, ..usual },
        Strategy { compiles_counting: !is_ordered, ..usual },
        Strategy {
            naming: Naming { tabulates: true, ..in_bulk.naming },
            cells: BuildOptions { divide: true, ..cells },
            ..in_bulk
        },
        Strategy { ranking: Ranking::Lookahead, ..usual },
        Strategy {
            naming: Naming { pin: 5, ..naming },
            branching: Branching { complement: 1, most_nullary: deferring(8) },
            ..usual
        },
    ];
    let also_shuffled = [
        Strategy { branching: Branching { most_nullary: deferring(0), ..branching }, ..usual },
        Strategy { cells: other_existentials, ..usual },
        Strategy { cells: BuildOptions { sum_over_states: true, ..cells }, ..in_bulk },
        Strategy { branching: Branching { complement: 1, ..branching }, ..usual },
        Strategy {
            branching: Branching { complement: 1, ..branching },
            cells: other_existentials,
            ..usual
        },
    ];
    let shuffled = repeat_n(usual, 2).chain(also_shuffled).chain(repeat_n(usual, 3)).zip(1..);
    let shuffled =
        shuffled.map(|(base, seed)| Strategy { ranking: Ranking::Shuffled(seed), ..base });
    variations.into_iter().chain(shuffled).collect()
}
