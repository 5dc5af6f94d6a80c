//! What nearly all large worlds of a knowledge base are like, whatever the queries.

use itertools::Itertools;
use worlds_base::Budget;
use worlds_language::syntax::is_unary;
use worlds_language::{Formula, Parts, Statement, Theory};
use worlds_method::explanation::{Relational, TypicalWorld};
use worlds_method::{Options, Remark};

use crate::plain::is_plain;
use crate::sorts::lightly_expanded;
use crate::subtheory::Subtheory;

/// The typical worlds of the independent parts that have relations.
pub struct Description {
    /// The classes and the densities of each part.
    pub worlds: Vec<TypicalWorld>,
    /// A sentence for each class that vanishes, with the statements that cause it and the remedy.
    pub warnings: Vec<String>,
}

/// Whether a remark says that a class vanishes. That stays true whichever method answers.
pub fn is_warning(remark: &Remark) -> bool {
    matches!(remark, Remark::Relational(Relational::Vanishes { .. } | Relational::Alternatives))
}

/// Describes the parts that maximum entropy settles within the effort of `options`.
pub fn describe(theory: &Theory, options: &Options, budget: &Budget) -> Description {
    let budget = &budget.with_steps(options.steps());
    let (mut worlds, mut warnings) = (Vec::new(), Vec::new());
    if !theory.vocabulary.has_open_sort() || !is_plain(theory) {
        return Description { worlds, warnings };
    }
    let parts = Parts::new(&lightly_expanded(theory));
    let remarks = |component: usize| {
        let Subtheory { mut theory, options, .. } =
            Subtheory::new(parts.restrict(&[component], Vec::new()), options);
        let span = theory.statements.first().filter(|_| !is_unary(&theory))?.span.clone();
        theory.queries.push(Statement::new(Formula::Bool(true), span));
        let finding = worlds_relational::solve(&theory, &options, budget).findings.pop()?;
        Some(finding.notes.into_iter().chain(finding.explanation))
    };
    for remark in (0..parts.count()).filter_map(remarks).flatten() {
        match remark {
            Remark::Relational(Relational::World(world)) => worlds.push(world),
            _ => warnings.extend(is_warning(&remark).then(|| remark.to_string())),
        }
    }
    Description { worlds, warnings: warnings.into_iter().unique().collect() }
}
