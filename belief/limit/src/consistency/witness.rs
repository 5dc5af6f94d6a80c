//! A search for one world, where consistency cannot be decided.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::Budget;
use worlds_base::number::short_form;
use worlds_symmetric::find_world;
use worlds_language::{Formula, Theory, Tolerance, Tolerances};

use worlds_language::syntax::{contains, has_comparison, numbers, threshold};
use worlds_method::Part;

/// The sizes that are tried, as offsets from the least that means anything. Some large ones come
/// early, since a tight size can take long to refute.
const OFFSETS: [usize; 12] = [0, 1, 2, 3, 4, 8, 18, 5, 6, 12, 28, 40];
/// No search starts beyond this size.
const MAX_SIZE: u64 = 1000;
/// More particular facts than this may rule out small sizes just by needing many elements.
const MAX_FACTS: usize = 6;

/// What a search found.
pub struct Search {
    /// The size of a world.
    found: Option<usize>,
    /// Whether that world seems to be one of a few small ones.
    is_last: bool,
    /// The sizes that were shown to have none.
    empty: Vec<usize>,
    /// The value given to the tolerances that go to 0, if there are any.
    tolerance: Option<RBig>,
}

impl Search {
    /// Looks for a world for so many steps in all, and so many at each size.
    pub fn new(part: &Part, [steps, each]: [u64; 2], budget: &Budget) -> Self {
        let Part { theory, options, .. } = part;
        let small = small_tolerance(theory);
        let fixed = (0..theory.tolerances.len()).map(|i| options.fixed(Some(Tolerance(i))));
        let tolerance = fixed.clone().contains(&None).then(|| small.clone());
        let tau = Tolerances(fixed.map(|tau| tau.unwrap_or(small.clone())).collect());
        let (budget, mut empty) = (budget.with_steps(steps), Vec::new());
        let least = Some(least_size(theory)).filter(|&least| least <= MAX_SIZE);
        let sizes = least.iter().flat_map(|&least| OFFSETS.map(|offset| least as usize + offset));
        let mut has_world = |n: usize| {
            let world = find_world(theory, n, &tau, &budget.with_steps(each)).ok()?;
            empty.extend(world.is_none().then_some(n));
            Some(world.is_some())
        };
        let found =
            sizes.take_while(|_| budget.check().is_ok()).find(|&n| has_world(n) == Some(true));
        let is_last =
            found.is_some_and(|n| (2 * n..=2 * n + 1).all(|n| has_world(n) == Some(false)));
        empty.sort_unstable();
        Search { found, is_last, empty, tolerance }
    }

    /// The same search on the statements without comparisons. Unlike a statistic, which needs a
    /// size of one over its tolerance or more, those seldom have large worlds but no small one.
    pub fn without_statistics(part: &Part, budget: &Budget) -> Self {
        let statements = part.theory.statements.iter().map(|statement| &statement.formula);
        let logic = statements.enumerate().filter(|(_, formula)| !has_comparison(formula));
        let (laws, facts): (Vec<_>, Vec<_>) =
            logic.partition(|(_, formula)| matches!(formula, Formula::Forall(..)));
        let facts = if facts.len() <= MAX_FACTS { facts } else { Vec::new() };
        let kept = laws.into_iter().merge(facts).map(|(i, _)| i).collect_vec();
        let steps = part.options.steps();
        Search::new(&part.select(&kept, Vec::new()), [steps / 20, steps / 200], budget)
    }

    /// Whether a world was found, and nothing says that there are no larger ones.
    pub fn has_witness(&self) -> bool {
        self.found.is_some() && !self.is_last
    }

    /// Whether some sizes were decided, and the largest of them have no world.
    pub fn is_barren(&self) -> bool {
        !self.has_witness() && !self.empty.is_empty()
    }

    /// Whether there are small worlds, but none of twice the size.
    pub fn runs_out(&self) -> bool {
        self.is_last
    }

    /// What was found, as a clause.
    pub fn finding(&self) -> String {
        let at = self.tolerance.as_ref().map(|tau| format!(" at tolerance {}", short_form(tau)));
        let at = at.unwrap_or_default();
        match (self.found, &self.empty[..]) {
            (Some(n), _) if self.is_last => {
                format!("it has one of size {n}{at}, but none of size {} or {}", 2 * n, 2 * n + 1)
            }
            (Some(n), _) => format!("there is a world of size {n}{at}"),
            (None, []) => "none was found".to_owned(),
            (None, sizes) => format!("it has none of size {}{at}", sizes.iter().join(", ")),
        }
    }
}

/// At most 1/20, and so small that the windows around different numbers do not meet.
fn small_tolerance(theory: &Theory) -> RBig {
    let ends = [RBig::ZERO, RBig::ONE];
    let mut all = Vec::from_iter(&ends);
    for statement in &theory.statements {
        statement.formula.visit(&mut |formula| all.extend(numbers(formula)));
    }
    let gaps = all.into_iter().sorted().dedup().tuple_windows();
    gaps.map(|(a, b)| (b - a) / RBig::from(4u8)).fold(RBig::ONE / RBig::from(20u8), RBig::min)
}

/// A size past what the counting quantifiers, and equalities among names and variables, can cap.
fn least_size(theory: &Theory) -> u64 {
    let mut most = 2;
    for statement in &theory.statements {
        let equates = contains(&statement.formula, |inner| matches!(inner, Formula::Equal(..)));
        let symbols = statement.formula.symbols();
        let mut listed = symbols.iter().filter(|s| theory.vocabulary[**s].arity == 0).count();
        statement.formula.visit(&mut |formula| match formula {
            Formula::Distinct(names) => most = most.max(names.len() as u64),
            Formula::Forall(vars, _) | Formula::Exists(vars, _) => listed += vars.len(),
            _ => most = most.max(threshold(formula).unwrap_or(0)),
        });
        most = most.max(if equates { listed as u64 } else { 0 });
    }
    most.saturating_add(1)
}
