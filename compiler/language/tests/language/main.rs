//! The transformations of a theory, held against enumeration.

mod parts;

use dashu::rational::RBig;
use worlds_base::Budget;
use worlds_language::{Counts, Theory, Tolerances, enumerate};

/// The counts at size `n`, with every tolerance at 1/5.
fn counts(theory: &Theory, n: usize) -> Counts {
    let tau = Tolerances::uniform(theory, &RBig::from_parts(1.into(), 5u8.into()));
    enumerate(theory, n, &[tau], &Budget::unlimited()).unwrap().remove(0)
}
