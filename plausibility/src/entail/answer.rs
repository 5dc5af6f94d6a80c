//! The systems, and what each gives as its reason for an answer.

use dashu::integer::UBig;

use super::World;

/// A notion of entailment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    /// p-entailment: what holds in every ranking that satisfies the base.
    P,
    /// System Z, or rational closure.
    Z,
    /// Lexicographic inference.
    Lex,
    /// System W.
    W,
    /// Skeptical c-inference.
    C,
    /// Maximum entropy: random worlds, with one tolerance for all the defaults.
    MaxEnt,
}

impl System {
    /// Every system.
    pub const ALL: [System; 6] =
        [System::P, System::Z, System::Lex, System::W, System::C, System::MaxEnt];

    /// Its short name.
    pub fn name(self) -> &'static str {
        match self {
            System::P => "p",
            System::Z => "z",
            System::Lex => "lex",
            System::W => "w",
            System::C => "c",
            System::MaxEnt => "maxent",
        }
    }
}

/// What one system says of one query.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Whether the query follows. Only [`System::MaxEnt`] may leave it undecided.
    pub entailed: Option<bool>,
    /// Why.
    pub evidence: Evidence,
}

impl Answer {
    pub(super) fn new(entailed: bool, evidence: Evidence) -> Self {
        Answer { entailed: Some(entailed), evidence }
    }
}

/// The reason for an [`Answer`]. Every world in it is feasible.
#[derive(Clone, Debug)]
pub enum Evidence {
    /// No feasible world falsifies the query.
    NeverFalsified,
    /// No feasible world verifies the query, and this one falsifies it.
    NeverVerified(World),
    /// A world of least rank in System Z on each side of the query.
    Ranks {
        /// One that verifies the query.
        verifying: World,
        /// One that falsifies it.
        falsifying: World,
    },
    /// A world on each side whose [profile](super::Layers::profile) is least, down to the first
    /// layer where the two differ.
    Profiles {
        /// One that verifies the query.
        verifying: World,
        /// One that falsifies it.
        falsifying: World,
    },
    /// The opposite of the query can join the base: this world tolerates it in some layer.
    Tolerated(World),
    /// With the opposite of the query, these conditionals and the hard rules tolerate nothing.
    Untolerated(Vec<usize>),
    /// Every falsifying world is beaten. These are the verifying worlds that were found, each with
    /// a falsifying one that it beats.
    Beaten(Vec<(World, World)>),
    /// A falsifying world that no verifying world beats.
    Unbeaten(World),
    /// A c-representation in which the query fails.
    Impacts {
        /// Some conditionals with their impacts. Every other conditional has an impact above the
        /// sum of these and of all the impacts in lower layers.
        impacts: Vec<(usize, UBig)>,
        /// A falsifying world that ranks no higher than any verifying one.
        falsifying: World,
    },
    /// The search for such a c-representation was exhausted.
    NoImpacts,
    /// Under maximum entropy, this world verifies the query and ranks below all that falsify it.
    Dominant(World),
    /// Under maximum entropy, this world falsifies the query and ranks no higher than any that
    /// verifies it.
    Undominated(World),
    /// The opposite of the query holds in every c-representation.
    Opposed,
    /// The limit of the probability that the consequent fails, given the antecedent.
    Exceptions(f64),
    /// Why maximum entropy gave no answer.
    Undecided(String),
}

impl Evidence {
    pub(super) fn worlds_mut(&mut self) -> Vec<&mut World> {
        match self {
            Evidence::NeverVerified(world)
            | Evidence::Tolerated(world)
            | Evidence::Unbeaten(world)
            | Evidence::Dominant(world)
            | Evidence::Undominated(world)
            | Evidence::Impacts { falsifying: world, .. } => vec![world],
            Evidence::Ranks { verifying, falsifying }
            | Evidence::Profiles { verifying, falsifying } => vec![verifying, falsifying],
            Evidence::Beaten(pairs) => pairs.iter_mut().flat_map(|(v, u)| [v, u]).collect(),
            Evidence::NeverFalsified
            | Evidence::Untolerated(_)
            | Evidence::NoImpacts
            | Evidence::Opposed
            | Evidence::Exceptions(_)
            | Evidence::Undecided(_) => Vec::new(),
        }
    }
}
