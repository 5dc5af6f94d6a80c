//! The theory of a `.wfomcs` or `.mln` file, with its named elements in fixed places.

use worlds_base::{Budget, Diagnostic, Error};
use worlds_language::{Elements, Model, SortDefinition, Theory};

use crate::size::Size;

/// A theory with exactly one world for each structure of the file, at the same weight. It can be
/// grounded and sampled at the model's size, and its atoms then show the file's names.
///
/// In a file of WFOMC, a name of [`Model::theory`] may denote any element, so each structure is counted many times.
/// Here the domain is a listed sort: the unnamed elements by their numbers, and then the named
/// ones.
pub fn with_named_elements(model: &Model, budget: &Budget) -> Result<Theory, Error> {
    let (mut theory, n) = (model.theory.clone(), model.size);
    let named = theory.vocabulary.constants.iter().filter(|name| name.member.is_none()).count();
    let Some(first) = theory.statements.iter().chain(&theory.queries).next().filter(|_| named > 0)
    else {
        return Ok(theory);
    };
    let unnamed = n.checked_sub(named).ok_or_else(|| {
        Diagnostic::new(format!("the file names {named} elements, and N is only {n}"))
    })?;
    Size { atoms: n as f64, literals: 0.0 }.admit(&theory.vocabulary, n, || None, budget)?;
    let mut members = Vec::from_iter((1..=unnamed).map(|number| number.to_string()));
    for constant in &mut theory.vocabulary.constants {
        constant.member = Some(members.len());
        members.push(constant.name.clone());
    }
    let (elements, span) = (Elements::Listed(members.into()), first.span.clone());
    theory.vocabulary.sorts = vec![SortDefinition { name: "Domain".into(), elements, span }];
    Ok(theory)
}
