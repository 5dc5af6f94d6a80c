//! What maximum entropy says about a relational knowledge base.

use std::fmt;

use itertools::Itertools;

use super::{Lines, Quote};

/// A note, or a step of the explanation.
#[derive(Clone, Debug, PartialEq)]
pub enum Relational {
    /// Why the entropy decides.
    Principle,
    /// What nearly all large worlds are like.
    World(TypicalWorld),
    /// The belief without the facts about names, and with them.
    Evidence {
        /// Without them.
        before: f64,
        /// With them.
        after: f64,
    },
    /// A class that the statements allow has a share of 0.
    Vanishes {
        /// The class, as a formula about `x`.
        class: Quote,
        /// The statements that make its members costly.
        causes: Lines,
        /// Whether it may keep a few members.
        has_members: bool,
    },
    /// Different classes vanish at different peaks.
    Alternatives,
    /// The optimum was not proved to be the highest.
    HighestFound {
        /// Whether the search was over hidden blocks.
        is_linked: bool,
    },
    /// The answer rests on so many ways for the tolerances to shrink.
    SampledPaths(usize),
}

/// A block model: classes of elements, and the density of each relation between them.
#[derive(Clone, Debug, PartialEq)]
pub struct TypicalWorld {
    /// What the members of each class satisfy, if anything, and its share. Classes with the same
    /// formula are hidden blocks.
    pub classes: Vec<(Option<Quote>, f64)>,
    /// The name of each relation, whether it is sparse, and a row for each class. An entry is the share
    /// of the pairs that are related or, if it is sparse, the mean number of edges from one element.
    pub relations: Vec<(String, bool, Vec<Vec<f64>>)>,
}

/// A number to four significant digits, or to six decimal places if that is shorter.
fn short(number: f64) -> f64 {
    let scale = 10f64.powf((3.0 - number.log10().floor()).min(6.0));
    (number * scale).round() / scale
}

impl fmt::Display for TypicalWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [(class, _)] = &self.classes[..] {
            let alike =
                class.as_ref().map_or("are alike".to_owned(), |class| format!("satisfy {class}"));
            write!(f, "In those worlds nearly all elements {alike}.")?;
        } else {
            write!(f, "Those worlds have {} classes of elements:", self.classes.len())?;
            for (i, (class, share)) in self.classes.iter().enumerate() {
                let is_hidden = self.classes.iter().filter(|other| other.0 == *class).count() > 1;
                let words = class
                    .iter()
                    .map(Quote::to_string)
                    .chain(is_hidden.then(|| "a hidden block".to_owned()));
                write!(
                    f,
                    "\n  class {}, with share {}: {}",
                    i + 1,
                    short(*share),
                    words.format(", ")
                )?;
            }
        }
        for (name, is_sparse, rows) in &self.relations {
            let measure = if *is_sparse { "mean number of links" } else { "density" };
            if let [row] = &rows[..] {
                write!(f, "\nThe {measure} of `{name}` is {}.", short(row[0]))?;
                continue;
            }
            write!(f, "\nThe {measure} of `{name}`, to each class in turn:")?;
            for (i, row) in rows.iter().enumerate() {
                write!(
                    f,
                    "\n  from class {}: {}",
                    i + 1,
                    row.iter().copied().map(short).format(", ")
                )?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Relational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Relational::Principle => f.write_str(
                "Nearly all large worlds have the shares and densities of highest entropy, and the \
                 named individuals are random elements of such a world.",
            ),
            Relational::World(world) => world.fmt(f),
            Relational::Evidence { before, after } if short(*before) == short(*after) => {
                f.write_str("The facts about the names do not move the belief.")
            }
            Relational::Evidence { before, after } => write!(
                f,
                "The facts about the names move the belief from {} to {}.",
                short(*before),
                short(*after)
            ),
            Relational::Vanishes { class, causes, has_members } => write!(
                f,
                "The class {class} {} in nearly all large worlds. Because of {causes}, each member \
                 leaves fewer ways to choose the relations. If that is not what you mean, state the \
                 share of the class, or make it a sort.",
                if *has_members { "has at most a few members" } else { "is empty" }
            ),
            Relational::Alternatives => f.write_str(
                "Several kinds of world have the same entropy. Each of the following holds in some of them.",
            ),
            Relational::HighestFound { is_linked: false } => f.write_str(
                "The entropy may have several peaks. This is the highest that many starts led to, \
                 which is no proof that there is no higher one.",
            ),
            Relational::HighestFound { is_linked: true } => f.write_str(
                "Statements about three or more elements can give the worlds a structure that no \
                 predicate names. This is the best division into hidden blocks that was found, \
                 which is no proof that there is no better one.",
            ),
            Relational::SampledPaths(count) => write!(
                f,
                "The tolerances matter here. The answer rests on {count} of the ways in which they \
                 can shrink, so it is not proved."
            ),
        }
    }
}

/// Why maximum entropy gives no answer for a relational knowledge base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the wording below describes each")]
pub enum RelationalObstacle {
    Borderline,
    Coincidences,
    Counting,
    ExactEquality,
    FineNumbers,
    FiniteClass,
    IncomingEdges,
    LinkedEdges,
    Loop,
    ManyBlocks,
    ManyTolerances,
    ManyVariables,
    NestedQuantifier,
    NoEntropy,
    NoOptimum,
    Products,
    Quantifier,
    RareEvidence,
    ShortRows,
    SlowLimit,
    TiedPeaks,
    TooLarge,
    WideFunction,
}

impl fmt::Display for RelationalObstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Borderline => "the rows of a typical world lie just on the threshold of a comparison",
            Self::Coincidences => "the linked names can coincide in too many ways, which `distinct` would rule out",
            Self::Counting => "a counting quantifier has several variables",
            Self::ExactEquality => "an exact equality of proportions holds at only some sizes",
            Self::FineNumbers => "the numbers have too many digits for a tie to be told from a near miss",
            Self::FiniteClass => "the answer depends on a class that keeps only a few members",
            Self::IncomingEdges => "a statement counts the elements that a function or a bounded relation leads from",
            Self::LinkedEdges => "a function or a bounded relation stands beside a statement about three or more elements",
            Self::Loop => "the facts may relate an element to itself by a function or a bounded relation",
            Self::ManyBlocks => "the entropy keeps rising as the worlds are divided into more hidden blocks",
            Self::ManyTolerances => "the answer may depend on how the tolerances shrink, and there are too many ways to try",
            Self::ManyVariables => "a formula has too many variables",
            Self::NestedQuantifier => "a quantifier or a proportion inside a statement ties three or more elements together",
            Self::NoEntropy => "the statements leave a relation too little freedom for densities to describe it",
            Self::NoOptimum => "no shares and densities were found that meet the statements and the facts",
            Self::Products => "proportions of different kinds are multiplied or compared",
            Self::Quantifier => "the query speaks of rare elements, or of a proportion that is just on its threshold",
            Self::RareEvidence => "the facts about the names are not true of any typical elements",
            Self::ShortRows => "a proportion is taken over the few neighbours of one element",
            Self::SlowLimit => "the belief approaches its limit too slowly to be read off",
            Self::TiedPeaks => "unlike worlds have the same entropy, and they give different beliefs",
            Self::TooLarge => "the relations depend on too many predicates at once",
            Self::WideFunction => "a function has more than one argument",
        })
    }
}
