//! What direct inference and refutation say.

use std::fmt;

use dashu::rational::RBig;
use worlds_base::number::short_form;

use super::{Lines, Quote};

/// A step of a proof by logic or by a theorem of direct inference, or the reason that there is none.
#[derive(Clone, Debug, PartialEq)]
pub enum Direct {
    /// A statistic gives the belief in its target for some individuals.
    Applied(Box<Inference>),
    /// No statement bears on this atom.
    Indifferent(Quote),
    /// The query has this truth value in every world of these statements.
    Entailed(Quote, bool, Lines),
    /// The query has this truth value in every large world at small tolerances.
    EntailedInTheLimit(Quote, bool),
    /// The clause for a query that no theorem reaches.
    NoClass,
    /// The clause for a query that the theorems only bound.
    OnlyBounds,
    /// The clause for a query that is about named individuals alone.
    NotGeneral,
    /// The clause for a query that logic leaves open.
    NotRefuted,
}

/// One application of a statistic.
#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    /// Where the statistic is stated.
    pub statistic: Lines,
    /// What is concluded of the individuals.
    pub target: Quote,
    /// The least and the greatest belief that the statistic allows.
    pub bounds: [RBig; 2],
    /// That the individuals are in the class, if that is only assumed.
    pub given: Option<Quote>,
    /// The class, unless it is the whole domain.
    pub class: Option<Quote>,
    /// Why the statistic applies.
    pub theorem: Theorem,
}

/// Why a statistic is the belief in its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theorem {
    /// Membership of the class is all that is known of the individuals.
    ReferenceClass,
    /// The members of the class are exchangeable as far as the target goes.
    Inheritance,
    /// The statistic is a counting quantifier, so its share tends to 0.
    BoundedNumber,
}

impl fmt::Display for Direct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Direct::Applied(inference) => {
                let Inference { statistic, target, bounds, given, class, theorem } = &**inference;
                write!(f, "By {statistic}, {target} has belief ")?;
                match bounds.each_ref().map(short_form) {
                    [lower, upper] if lower == upper => write!(f, "{lower}")?,
                    [lower, upper] => write!(f, "between {lower} and {upper}")?,
                }
                given.iter().try_for_each(|given| write!(f, " given {given}"))?;
                let class = class.as_ref().map_or("the whole domain".to_owned(), Quote::to_string);
                match theorem {
                    Theorem::ReferenceClass => write!(
                        f,
                        ": the reference class is {class}, and nothing more specific is known."
                    ),
                    Theorem::Inheritance => write!(
                        f,
                        ": it is inherited from {class}, whose members are alike in this respect."
                    ),
                    Theorem::BoundedNumber => {
                        write!(f, ": a bounded number is a vanishing share of the domain.")
                    }
                }
            }
            Direct::Indifferent(atom) => {
                write!(f, "No statement bears on {atom}, so it has belief 0.5.")
            }
            Direct::Entailed(query, truth, lines) if lines.count() == 0 => {
                write!(f, "{query} is {truth} in every world.")
            }
            Direct::Entailed(query, truth, lines) => {
                write!(f, "{query} is {truth} in every world of {lines}.")
            }
            Direct::EntailedInTheLimit(query, truth) => {
                write!(f, "{query} is {truth} in every large world, once the tolerances are small.")
            }
            Direct::NoClass => f.write_str(
                "no statistic has a class that holds all that is known of these individuals, or \
                 one that they inherit from",
            ),
            Direct::OnlyBounds => f.write_str("it proves bounds, but no one value"),
            Direct::NotGeneral => f.write_str("the query is made of atoms alone"),
            Direct::NotRefuted => f.write_str(
                "neither the query nor its denial was found to contradict the statements",
            ),
        }
    }
}
