//! Degrees of belief in the limit.

mod direct;
mod driver;
mod laws;
mod reductions;
mod relational;
mod sorts;
mod worlds;

use worlds_base::Budget;
use worlds_language::Theory;
use worlds_limit::{Limit, Method, Options, limits};

/// A theory whose statements are separated by semicolons.
fn theory(text: &str) -> Theory {
    Theory::from_text(&text.replace(';', "\n")).unwrap_or_else(|error| panic!("{error}"))
}

/// The limits of a theory, or none if the method does not apply.
fn try_limits(theory: &Theory, options: &Options) -> Option<Vec<Limit>> {
    limits(theory, options, &Budget::unlimited()).ok().map(|found| found.limits)
}

fn by(method: Method) -> Options {
    Options { method, ..Options::default() }
}
