//! The techniques, and the order in which they are tried: the cheap ones first.

use worlds_base::{Budget, Meter, Stop};

use super::eliminate::Growth;
use super::formula::Formula;
use super::oracle::Effort;
use crate::footprint::Footprint;

/// The techniques of the preprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Technique {
    /// Merges the literals on a cycle of binary clauses.
    Cycles,
    /// Removes gates whose output nothing reads.
    Prune,
    /// Removes inputs that only one gate reads, where they leave its output free.
    SumOut,
    /// Takes the outputs of gates out of the independent support.
    Orient,
    /// Removes and strengthens clauses by other single clauses.
    Subsume,
    /// Eliminates defined and hidden variables by resolution, where each one pays.
    Eliminate,
    /// Eliminates more freely, and keeps the outcome if it pays as a whole.
    Speculate,
    /// Finds units and equivalences by trying both values of a variable.
    Probe,
    /// Fixes the variables that have one value in all models.
    Backbone,
    /// Adds to the projection the variables that it determines.
    Reveal,
    /// Shrinks the independent support.
    Support,
    /// Shortens clauses by propagation.
    Distill,
    /// Shortens clauses by SAT calls.
    Vivify,
    /// Removes implied clauses.
    Sparsify,
}

use Technique::*;

/// Techniques that are applied in order, and again for as long as that shrinks the clauses.
pub(super) struct Tier {
    pub techniques: &'static [Technique],
    pub effort: Effort,
    pub repeats: bool,
}

pub(super) const TIERS: [Tier; 4] = [
    Tier {
        techniques: &[
            Cycles, SumOut, Prune, Orient, Subsume, Eliminate, Probe, Subsume, Eliminate, Speculate,
        ],
        effort: Effort::Slight,
        repeats: false,
    },
    Tier {
        techniques: &[
            Backbone, Subsume, SumOut, Reveal, Support, Eliminate, Speculate, Distill, Subsume,
            Sparsify, Eliminate, Probe,
        ],
        effort: Effort::Slight,
        repeats: true,
    },
    Tier {
        techniques: &[
            Speculate, Vivify, Subsume, Sparsify, Eliminate, Probe, Backbone, Reveal, Support,
        ],
        effort: Effort::Fair,
        repeats: true,
    },
    Tier {
        techniques: &[
            Backbone, Reveal, Support, Speculate, Vivify, Subsume, Sparsify, Eliminate, Probe,
        ],
        effort: Effort::Great,
        repeats: true,
    },
];

impl Technique {
    /// Every technique.
    #[cfg(test)]
    pub const ALL: [Technique; 14] = [
        Cycles, Prune, SumOut, Orient, Subsume, Eliminate, Speculate, Probe, Backbone, Reveal,
        Support, Distill, Vivify, Sparsify,
    ];

    /// Whether it only changes what is counted and what is in the support.
    pub(super) fn changes_roles(self) -> bool {
        matches!(self, Orient | Reveal | Support)
    }

    /// The largest structure that it builds beside the clauses.
    fn footprint(self) -> Option<Footprint> {
        match self {
            Prune | Orient | Subsume | Eliminate => None,
            Cycles | SumOut | Speculate | Probe | Distill => Some(Footprint::PREPROCESSOR),
            Backbone | Vivify => Some(Footprint::SEARCH),
            Reveal | Support | Sparsify => Some(Footprint::ORACLE),
        }
    }

    /// Applies it. If the budget stops it, what it found so far is kept.
    pub(super) fn apply(
        self,
        formula: &mut Formula,
        effort: Effort,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let meter = &mut Meter::new(budget);
        let outcome = self.prepare(formula, budget).and_then(|()| match self {
            _ if formula.is_refuted => Ok(()),
            Cycles => {
                formula.merge_cycles();
                Ok(())
            }
            Prune => formula.eliminate(Growth::Vanish, meter),
            SumOut => formula.sum_out(meter),
            Orient => formula.orient_gates(meter),
            Subsume => formula.subsume(meter),
            Eliminate => formula.eliminate(Growth::Tight, meter),
            Speculate => formula.speculate(effort, meter),
            Probe => formula.probe(meter),
            Backbone => formula.fix_backbone(effort, budget),
            Reveal => formula.reveal_defined(effort, budget),
            Support => formula.shrink_support(effort, budget),
            Distill => formula.distill(meter),
            Vivify => formula.vivify(effort, budget),
            Sparsify => formula.sparsify(effort, budget),
        });
        formula.propagate();
        let spent = meter.tick(formula.take_steps()).and(meter.flush());
        outcome.and(spent.or_else(|stop| if stop == Stop::Steps { Ok(()) } else { Err(stop) }))
    }

    /// Renumbers the variables densely for the techniques that build a solver, and finds a first model
    /// for those that use an [`Oracle`](super::oracle::Oracle).
    fn prepare(self, formula: &mut Formula, budget: &Budget) -> Result<(), Stop> {
        if !matches!(self, Cycles | Prune | SumOut | Orient | Subsume | Eliminate) {
            Footprint::PREPROCESSOR.reserve(formula.dimensions(), budget)?;
            formula.compact();
        }
        if let Some(footprint) = self.footprint() {
            footprint.reserve(formula.dimensions(), budget)?;
        }
        match self {
            Backbone | Reveal | Support | Vivify | Sparsify => formula.find_model(budget),
            _ => Ok(()),
        }
    }
}
