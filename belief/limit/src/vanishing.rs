//! Warnings about classes that the entropy of a relation drives empty or finite.

use itertools::Itertools;
use worlds_base::Budget;
use worlds_language::syntax::is_unary;
use worlds_language::{Formula, Parts, Statement, Theory};
use worlds_method::explanation::Relational;
use worlds_method::{Options, Remark};

use crate::plain::is_plain;
use crate::sorts::lightly_expanded;
use crate::subtheory::Subtheory;

/// Whether a remark says that a class vanishes. That stays true whichever method answers.
pub fn is_warning(remark: &Remark) -> bool {
    matches!(remark, Remark::Relational(Relational::Vanishes { .. } | Relational::Alternatives))
}

/// A sentence for each class that is found to vanish in the limit, with the statements that cause it
/// and the remedy. The queries play no part. It spends at most the effort of `options`, and says
/// nothing of the parts that it does not settle by then.
pub fn vanishing_classes(theory: &Theory, options: &Options, budget: &Budget) -> Vec<String> {
    if !is_plain(theory) {
        return Vec::new();
    }
    let budget = &budget.with_steps(options.steps());
    let parts = Parts::new(&lightly_expanded(theory));
    let warnings = |component| {
        let Subtheory { mut theory, options, .. } =
            Subtheory::new(parts.restrict(&[component], Vec::new()), options);
        let span = theory.statements.first().filter(|_| !is_unary(&theory))?.span.clone();
        theory.queries.push(Statement::new(Formula::Bool(true), span));
        Some(worlds_relational::find(&theory, &options, budget).ok()?.pop()?.notes)
    };
    let notes = (0..parts.count()).filter_map(warnings).flatten().filter(is_warning);
    notes.map(|note| note.to_string()).unique().collect()
}
