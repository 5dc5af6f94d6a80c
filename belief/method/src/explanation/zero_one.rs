//! What the zero-one law says.

use super::wording::wording;

wording! {
    /// The reasoning of the zero-one law, or a clause that says why it does not apply.
    #[derive(Copy, Eq)]
    ZeroOne {
        Applies => "The zero-one law applies: in a large world, every pattern of atoms that the \
            universal statements allow occurs, at its expected rate. Only the atoms about named \
            individuals stay uncertain, and the belief is the share of their settings in which the \
            query holds.";
        Atypical => "a large random structure almost never satisfies the statements";
        Function => "it does not cover functions";
        Borderline => "a formula depends on the exact size of a large class, and not only on its share";
        TooManyAtoms => "a formula depends on too many atoms at once";
    }
}
