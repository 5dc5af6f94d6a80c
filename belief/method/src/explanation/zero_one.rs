//! What the zero-one law says.

use std::fmt;

/// The reasoning of the zero-one law, or a clause that says why it does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZeroOne {
    /// How the law gives a belief.
    Applies,
    /// The knowledge base has limiting probability 0 in the random structure.
    Atypical,
    /// A formula has a function.
    Function,
    /// A formula turns on more than the leading term of a large count.
    Borderline,
    /// A formula turns on too many atoms at once.
    TooManyAtoms,
}

impl fmt::Display for ZeroOne {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            ZeroOne::Applies => {
                "The zero-one law applies: in a large world, every pattern of atoms that the \
                 universal statements allow occurs, at its expected rate. Only the atoms about \
                 named individuals stay uncertain, and the belief is the share of their settings \
                 in which the query holds."
            }
            ZeroOne::Atypical => "a large random structure almost never satisfies the statements",
            ZeroOne::Function => "it does not cover functions",
            ZeroOne::Borderline => {
                "a formula depends on the exact size of a large class, and not only on its share"
            }
            ZeroOne::TooManyAtoms => "a formula depends on too many atoms at once",
        })
    }
}
