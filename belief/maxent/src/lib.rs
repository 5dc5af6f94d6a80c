//! The limit for unary knowledge bases, by maximum entropy.
//!
//! 1. `lower` removes quantifiers, and `scenario` splits the result into conjunctions.
//! 2. A `region` is what one conjunction allows: `support` finds its large cells exactly, and
//!    `census` fills its bounded ones. `contest` keeps the regions that can win.
//! 3. `newton` finds a region's proportions of highest entropy, on a circuit of its `cells`.
//!    `curved` repeats that where proportions are multiplied.
//! 4. `point` gives the limit in N at one setting of the tolerances, with the constants drawn by
//!    `names`.
//! 5. Where τ = 0 does not settle it, `paths` lets the tolerances shrink in different ways, and
//!    `proof` shows that no other way could differ.

mod branch_and_bound;
mod cells;
mod concentration;
mod constants;
mod context;
mod finite;
mod inequality;
mod jacobian;
mod lattice;
mod lower;
mod mode;
mod newton;
mod nonlinear;
mod number;
mod optimum;
mod pareto;
mod paths;
mod proof;
mod prop;
mod ranking;
mod region;
mod report;
mod scenario;
mod simplex;
mod support;
mod system;
mod tuning;
mod weight;

use worlds_base::{Budget, Diagnostic, Error, Stop};
use worlds_language::{Statement, Symbol, Theory};

use context::Context;
use worlds_language::syntax::is_unary_symbol;
use worlds_method::wording::stopped;
use worlds_method::{Limit, Options};

/// Why a step gave no result.
#[derive(Clone, Copy, Debug)]
enum Halt {
    /// The method cannot be sure, for this reason.
    Unsure(&'static str),
    Stopped(Stop),
}

type Attempt<T> = Result<T, Halt>;

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stopped(stop)
    }
}

impl Halt {
    /// The reason to decline, unless all work must end.
    fn reason(self) -> Result<&'static str, Stop> {
        match self {
            Halt::Unsure(reason) => Ok(reason),
            Halt::Stopped(Stop::Steps) => Ok("it needs more work than the time allows"),
            Halt::Stopped(stop) => Err(stop),
        }
    }
}

fn unsure<T>(reason: &'static str) -> Attempt<T> {
    Err(Halt::Unsure(reason))
}

/// The steps allowed for setting up, and again for each query.
fn effort(options: &Options) -> u64 {
    options.steps() / 3
}

fn declined(query: &Statement, reason: &str) -> Limit {
    Limit::unknown(query, format!("Maximum entropy cannot decide it: {reason}."))
}

/// The limit of each query. One that cannot be decided is unknown, with the reason in its notes.
///
/// # Errors
/// [`Error::Input`] if the theory is not unary.
pub fn solve(theory: &Theory, options: &Options, budget: &Budget) -> Result<Vec<Limit>, Error> {
    check_unary(theory)?;
    let stage = || budget.with_steps(effort(options));
    let decline = |query, halt: Halt| match halt.reason() {
        Ok(reason) => declined(query, reason),
        Err(stop) => Limit::unknown(query, stopped("Maximum entropy", stop)),
    };
    let decline_all = |halt| Ok(theory.queries.iter().map(|query| decline(query, halt)).collect());
    let lowered = match lower::lower(theory, options, &stage()) {
        Ok(lowered) => lowered,
        Err(halt) => return decline_all(halt),
    };
    let context = Context::new(&lowered, budget.clone());
    let candidates = match branch_and_bound::candidates(&context.limited(lowered.effort)) {
        Ok(candidates) => candidates,
        Err(halt) => return decline_all(halt),
    };
    let limit = |(query, formula): (_, &Attempt<_>)| {
        let context = context.limited(lowered.effort);
        let formula = if candidates.regions.is_empty() { Ok(prop::Prop::TRUE) } else { *formula };
        let limit = formula.and_then(|formula| {
            budget.check()?;
            report::limit(&context, theory, &candidates, (query, formula))
        });
        limit.unwrap_or_else(|halt| decline(query, halt))
    };
    Ok(theory.queries.iter().zip(&lowered.queries).map(limit).collect())
}

/// `Some(true)` if the knowledge base is proved to have worlds at all large sizes, however the
/// tolerances shrink; `Some(false)` if it is proved to have none; otherwise `None`.
///
/// # Errors
/// [`Error::Input`] if the theory is not unary.
pub fn consistency(
    theory: &Theory,
    options: &Options,
    budget: &Budget,
) -> Result<Option<bool>, Error> {
    check_unary(theory)?;
    let budget = budget.with_steps(effort(options));
    let lowered = lower::lower(theory, options, &budget);
    let found =
        lowered.and_then(|lowered| branch_and_bound::has_worlds(&Context::new(&lowered, budget)));
    found.or_else(|halt| halt.reason().map(|_| None).map_err(Error::from))
}

fn check_unary(theory: &Theory) -> Result<(), Diagnostic> {
    if !theory.weights.is_empty() {
        return Err(Diagnostic::new("maximum entropy does not apply to weighted predicates"));
    }
    for statement in theory.statements.iter().chain(&theory.queries) {
        let symbols = statement.formula.symbols();
        if let Some(symbol) = symbols.into_iter().find(|&s| !is_unary_symbol(theory, s)) {
            let what = if matches!(symbol, Symbol::Func(_)) { "a function" } else { "a relation" };
            let name = &theory.vocabulary[symbol].name;
            let message =
                format!("maximum entropy needs a unary vocabulary, and `{name}` is {what}");
            return Err(Diagnostic::new(message).at(statement.span.clone()));
        }
    }
    Ok(())
}
