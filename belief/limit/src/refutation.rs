//! Beliefs of 0 and 1 by refutation: a query has belief 1 if the knowledge base and the query's denial
//! have no large world together.

use worlds_base::{Budget, Error};
use worlds_language::syntax::{claims, leaves, signed};
use worlds_language::{Formula, Statement};
use worlds_method::explanation::{Direct, Quote};
use worlds_method::{Belief, Finding, Reason};

use crate::consistency::is_refuted;
use crate::subtheory::Subtheory;

/// What refutation finds for each query.
pub fn find(part: &Subtheory, budget: &Budget) -> Result<Vec<Finding>, Error> {
    let finding = |Statement { formula, .. }: &Statement| {
        // Direct inference has already put such a query to the prover.
        if leaves(formula).iter().all(|leaf| matches!(leaf, Formula::Atom(..))) {
            return Ok(Finding::declined(Reason::DoesNotApply(Direct::NotGeneral.into())));
        }
        let mut reason = Reason::DoesNotApply(Direct::NotRefuted.into());
        for truth in [true, false] {
            let denied = part.assuming(&part.all(), claims(signed(formula.clone(), !truth)));
            match is_refuted(denied, budget) {
                Ok(true) => {
                    let why = Direct::EntailedInTheLimit(Quote::of(formula, &part.theory), truth);
                    return Ok(Finding::proved(Belief::exactly(truth.into())).explained(why));
                }
                Ok(false) => {}
                Err(Error::Stopped(stop)) => reason = Reason::Stopped(stop),
                Err(error) => return Err(error),
            }
        }
        Ok(Finding::declined(reason))
    };
    part.theory.queries.iter().map(finding).collect()
}
