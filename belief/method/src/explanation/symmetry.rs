//! What the argument from the symmetry of the names says.

use super::wording::wording;

wording! {
    /// The reasoning, or a clause that says why it does not apply.
    #[derive(Copy, Eq)]
    Symmetry {
        Applies => "The general statements treat all elements alike, so every way to hand out the \
            names among the named elements is equally likely. However the statements let those \
            elements be related, the query holds in this share of the ways that fit the facts.";
        NotAboutNames => "it covers only facts and queries that are about names alone";
        TooManyNames => "there are too many ways to place the names";
        Unsettled => "the belief depends on how the named elements are related";
    }
}
