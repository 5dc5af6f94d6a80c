//! The limits and thresholds of the lifted engine. They decide what is refused and how fast the
//! rest is counted, and never change an exact count. A step is about a nanosecond.

/// The units of work that compiling may take for one query, and for all, which bound its memory too.
pub const PLANNING_WORK: [u64; 2] = [6_000_000, 30_000_000];
/// Further units for each conjunct, so that a theory is not refused for its length alone.
pub const WORK_PER_CONJUNCT: u64 = 4000;
/// The steps in one unit of that work.
pub const PLANNING_STEP: u64 = 150;
/// The units of work between looks at the budget, each of which reads the clock.
pub const WORK_BETWEEN_CHECKS: u64 = 1000;
/// A theory with more conjuncts than this takes too long to compile again after a failure.
pub const LONG_THEORY: usize = 500;
/// The most steps spent on looking for a cheaper program, before a count and before a mere report.
pub const SEARCH_STEPS: [f64; 2] = [3e9, 2e8];
/// With more constants than this that may coincide, they are the likely cause of a slow count. The
/// search before it then gets so many steps instead, which leaves time for a name table.
pub const FEW_LOOSE_NAMES: usize = 10;
pub const SEARCH_STEPS_WITH_NAMES: f64 = 2e10;

/// The most variables in one tuple. Each way for them to coincide is a formula of its own.
pub const MAX_SLOTS: usize = 16;
/// The most tuples over sorts of fixed size. Polynomials hold them in their coefficients.
pub const MAX_TUPLES: f64 = (1u64 << 56) as f64;
/// A finite sort with up to so many elements is also tried with each element written out.
pub const MAX_EXPANDED: usize = 64;
/// That is only tried if it gives at most so many subformulas, since it is seldom the cheapest way.
pub const MAX_EXPANSION: f64 = 5000.0;
/// The most atoms on a path of a decision diagram, since its operations recurse once for each.
pub const MAX_HEIGHT: u16 = 4000;
/// The most equality patterns of the pinned constants. Each is compiled separately.
pub const MAX_PATTERNS: usize = 5000;
/// The most such patterns if each needs a name table. It admits five constants, which have 52.
pub const MAX_TABULATED_PATTERNS: usize = 60;
/// The most pinned constants, and the most that are cheap: a pattern is translated for every two.
pub const MAX_PINNED: usize = 64;
pub const FEW_PINNED: usize = 16;
/// The most groups of constants whose evidence mentions pinned ones. Each adds a sum.
pub const MAX_RELATED: usize = 5;
/// Tuples of names lengthen a name table, so they count as this many equality patterns. A few hubs that
/// are pinned instead are then preferred.
pub const TUPLE_BURDEN: usize = 4;
/// The most branches of a Shannon expansion. Compiling could not finish more within its work.
pub const MAX_BRANCHES: usize = 12_000;
/// The most leaves in the guard of one constant, whose formula nests twice as deep.
pub const MAX_GUARD: usize = 64;
/// The most closed subformulas taken out of one quantifier. Each doubles the formula.
pub const MAX_HOISTED: usize = 5;

/// The most leaves in a clause that is tested for meaning "at most one", which is exponential in them.
pub const MAX_CLAUSE_LEAVES: usize = 12;

/// The most sorts that are inferred. Many steps of compiling take time for each sort.
pub const MAX_INFERRED_SORTS: usize = 32;
/// The most witnesses that a counting quantifier is spelled out with, as variables of one clause.
pub const MAX_WITNESSES: u64 = 3;
/// The most domains of one set of clauses. Their sizes are summed over, at N times the cost for each.
pub const MAX_DOMAINS: usize = 16;
/// The most variables of a clause that are tried in every order, to find its canonical form.
pub const MAX_PERMUTED: usize = 5;
/// The most rules of knowledge compilation within one another, which bounds the stack.
pub const MAX_RULES: usize = 60;
/// The most domain recursions within one another before a set of clauses must recur.
pub const MAX_RECURSIONS: usize = 3;
/// The units of work spent on looking for a recursion. Where there is none, a refusal waits for this.
pub const RECURSION_WORK: u64 = 300_000;
/// The comparisons of two clauses' signatures that make one unit of work.
pub const COMPARISONS_PER_WORK: usize = 32;

/// Hard formulas about one element are joined if they are at least this many, and this many for each
/// atom. Their diagram may have as many nodes for each atom. Fewer are better apart, as components.
pub const MANY_FORMULAS: usize = 500;
pub const FORMULAS_PER_ATOM: usize = 8;
/// The most witnesses of a row whose outcomes are listed. Each outcome may add a sum.
pub const MAX_ROW: i32 = 6;
/// A product of row polynomials is expanded further than is asked, by one part in so many. The next
/// window of its coefficients is seldom far from the last.
pub const SPARE_COEFFICIENTS: usize = 8;
/// The steps that it takes to multiply and add two of their terms: in floating point, and exactly, long
/// arithmetic apart.
pub const FLOAT_PRODUCT_STEP: u64 = 5;
pub const EXACT_PRODUCT_STEP: u64 = 120;

/// With more atoms and counts than this, elements are divided by an atom before cells are listed.
pub const MOST_LISTED: usize = 8;
/// The most counts that divide elements by the atoms of one relation.
pub const PER_RANK: usize = 1 << 12;
/// Past this cutwidth, one decision diagram for some formulas may be exponential.
pub const MAX_CUTWIDTH: i32 = 12;
/// The most atoms that are branched on within one another, which bounds the stack.
pub const MAX_BRANCHING: usize = 500;
/// The most constants in a tuple that is counted as one name. Each order of them is tried.
pub const MAX_TUPLE_NAMES: usize = 3;
/// A class with at most this many members goes into a name table whole. The names could take most of
/// it anyway, and the table then needs no column for the number that they have taken.
pub fn most_whole_members(names: usize) -> usize {
    names.div_ceil(2)
}

/// The most names in a name table. Its cost is at least quadratic in their number.
pub const MAX_NAMES: usize = 1000;
/// Its entries are not elevated further once they are this many times as many as they were.
pub const MOST_ELEVATED: usize = 2;
/// Elevation was measured to leave about this many times as many entries as the commonest degree had.
pub const ELEVATED_ENTRIES: usize = 3;
/// The most terms of a name table in the making, at 48 bytes each, and the steps to merge one.
pub const MAX_PACKED_TERMS: usize = 3_000_000;
pub const PACKED_TERM_STEP: u64 = 10;
/// Fewer bytes of terms than this are not reserved, since asking the system costs more than making them.
pub const LEAST_RESERVED_BYTES: usize = 1 << 20;
/// The most steps that the name tables of one query may take.
pub const NAME_TABLE_STEPS: u64 = 5_000_000_000;
/// The table of a network with more entries than this is slower than the sums that it replaces.
pub const MAX_TALLIES: usize = 200_000;
/// The steps that greedy min-fill gets to order the atoms of an AND/OR graph.
pub const ORDERING_STEPS: u64 = 100_000_000;
/// The steps that it takes to file one term of an AND/OR graph's value, arithmetic apart.
pub const TERM_STEP: u64 = 20;
/// The most steps that the table of a network may take, for each case and query.
pub const NETWORK_STEPS: u64 = 20_000_000_000;
/// The most states of a domain recursion. Its cost is N to a power that grows with them.
pub const MAX_STATES: usize = 1000;

/// The most sums around one another, which bounds the stack.
pub const MAX_NESTING: usize = 200;
/// The most recursive calls that are on the stack at once.
pub const MAX_CALL_DEPTH: usize = 16;
/// The steps that a call takes, its body apart.
pub const CALL_STEP: u64 = 100;
/// The most variables of sums, N included. Every evaluation holds a value for each.
pub const MAX_VARIABLES: usize = 256;
/// A count that a constraint keeps below this has so few values that it is summed over first.
pub const FEW_VALUES: i128 = 20;

/// The calls of one node that a prediction of cost looks at, at first and at the most.
pub const SAMPLES: [usize; 2] = [16, 1000];
/// A sum draws this many times as many terms as are kept, since inner bounds may rule most out.
pub const OVERSAMPLING: usize = 4;
/// A closer prediction may take this share of the predicted time, up to so many steps.
pub const CLOSER_LOOK: f64 = 0.02;
pub const LONGEST_LOOK: f64 = 2e7;
/// A plan gets no closer look if it seems this many times as slow as its rival.
pub const HOPELESS_RATIO: f64 = 10.0;
/// The steps after which trial runs of a domain recursion give way to extrapolation.
pub const TRIAL_STEPS: u64 = 400_000;
/// The steps that it takes to store one configuration of a domain recursion, arithmetic apart.
pub const CONFIGURATION_STEP: u64 = 120;
/// The search for a better strategy may take the best predicted steps divided by this.
pub const STRATEGY_DIVISOR: f64 = 5.0;
/// Another strategy is expected to take this many more steps to compile than the usual one.
pub const LEAST_COMPILING_STEPS: f64 = 2e5;
/// It is chosen only if it is predicted to take less than this share of the steps, since predictions are rough.
pub const CLEAR_GAIN: f64 = 0.8;

/// A count that is predicted to take more steps than this says so in its progress.
pub const NOTABLE_STEPS: f64 = 3e10;
/// An exact count that is predicted to take more seconds than this, about a day, is started only if
/// its deadline leaves time for it. Nobody waits that long without meaning to.
pub const MOST_SECONDS: f64 = 1e5;
/// Floating-point terms that cancel by more than this factor may leave fewer than nine digits.
pub const MOST_CANCELLED: f64 = 300.0;
/// A floating-point count that is predicted to take fewer steps than this adds up all its terms.
pub const PRUNED_STEPS: f64 = 1e8;
/// The share of the predicted steps that may go on bounds, which is lost if they rule nothing out.
pub const BOUND_SHARE: f64 = 0.02;
/// Terms are skipped if their logarithm is this far below that of the total. That is 10^-22 of it,
/// which leaves room for the rounding of the bound, and for a million such parts.
pub const NEGLIGIBLE: f64 = 50.0;
/// A polynomial that may be larger than this gets no Chernoff bound, since rounding could matter.
pub const MAX_BOUNDED: f64 = 1e12;
/// The steps that a bound takes for each node that it visits, and the most such visits.
pub const BOUND_STEP: u64 = 2000;
pub const MAX_BOUND_VISITS: u64 = 2000;
/// A range is halved only if its terms take this many times as long as a bound: while the bounds of
/// its sum have paid for themselves, and when they have not. They then add only a few percent.
pub const TERMS_PER_BOUND: [f64; 2] = [12.0, 100.0];
/// The bounds that one sum may compute before they must pay for themselves.
pub const TRIAL_BOUNDS: f64 = 200.0;
/// A value that took more steps than this is worth a lock, and is shared between threads.
pub const SHARED_STEPS: u64 = 20_000;
/// A sum with more steps than this to go is worth handing half of to another thread.
pub const SPLIT_STEPS: u64 = 500_000;
/// The most bytes in one cache of values, and in one table of binomial coefficients.
pub const MAX_CACHE_BYTES: u64 = 1 << 29;
pub const MAX_TABLE_BYTES: u64 = 1 << 27;
/// The most floating-point windows that are remembered.
pub const MAX_WINDOWS: usize = 1 << 20;
/// A window of up to about so many terms is quicker to add up again than to look up.
pub const SHORT_WINDOW: i64 = 12;
/// How many of the latest exact windows are tried as a starting point for a new one.
pub const RECENT_WINDOWS: usize = 8;
/// At most so few exact terms of a binomial row that is longer than this are not summed as a window,
/// which would expand their powers.
pub const FEW_TERMS: i64 = 16;
pub const LONG_ROW: i64 = 4096;
/// C(n, k) is a quotient of two products if n / k exceeds the first of these, or n the second. A sieve
/// for its prime factors would then cost more than it saves.
pub const LOPSIDED_BINOMIAL: u64 = 50;
pub const MAX_SIEVED: u64 = 1 << 30;
/// Up to this factorial, multiplying step by step loses under five digits. Stirling's series follows.
pub const TABULATED_FACTORIALS: i64 = 1 << 14;

/// The steps that it takes to multiply two numbers with so many words. The three cases are those of
/// schoolbook, Karatsuba and Fourier multiplication.
pub fn product_steps(a: f64, b: f64) -> f64 {
    let (short, long) = (a.min(b) + 1.0, a.max(b) + 1.0);
    long * short.min(6.0 * short.sqrt()).min(400.0)
}

/// How many terms of a sum to join by binary splitting, given the words in its binomial coefficient
/// and in its other factors. Short numbers gain nothing from it.
pub fn stride(coefficient: usize, values: usize) -> i64 {
    let is_short = coefficient * (values + 8) < 250;
    if is_short { 1 } else { 2 * coefficient.min(1 << 12) as i64 }
}

/// The steps that it takes to draw one atom of a world.
pub const ATOM_STEP: u64 = 20;
/// The most sums of terms that a sampler remembers from one draw to the next.
pub const MAX_PARTIAL_SUMS: usize = 1 << 20;
/// A plan that rejects some draws gets this many to show that it accepts one, and more if they
/// take less time than the plan that rejects none, up to so many steps.
pub const TRIAL_DRAWS: f64 = 16.0;
pub const LONGEST_TRIAL: f64 = 2e9;
