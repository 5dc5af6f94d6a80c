//! First-order refutation by instantiation and SAT. By Herbrand's theorem (1930), clauses have no model
//! exactly if some finite set of their ground instances has none.
//!
//! The prover is sound and gives up early. A proof holds in every world at every tolerance, and the
//! lack of one means nothing. Comparisons and large counting quantifiers are treated as unknown
//! predicates of their free terms.

mod clauses;
mod instances;

use clauses::Clauses;
pub use clauses::Premise;
pub use instances::Instances;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_language::Formula;

/// Closed formulas in clausal form, any subset of which can be refuted.
#[derive(Default)]
pub struct Prover {
    clauses: Clauses,
    known: FxHashMap<Formula, Premise>,
    /// The premises that are part of every question.
    background: Vec<Premise>,
}

impl Prover {
    /// Prepares a closed formula for use as a premise. A function or a variable that is not a file's
    /// own must come from [`Prover::fresh`].
    pub fn premise(&mut self, formula: &Formula, budget: &Budget) -> Result<Premise, Stop> {
        if let Some(&premise) = self.known.get(formula) {
            return Ok(premise);
        }
        let premise = self.clauses.add(formula, budget)?;
        self.known.insert(formula.clone(), premise);
        Ok(premise)
    }

    /// An index for a symbol that no premise has yet, and that the prover will not use itself.
    pub fn fresh(&mut self) -> usize {
        self.clauses.fresh.index()
    }

    /// Makes a premise part of every later question. A rule then costs nothing until it fires.
    pub fn always(&mut self, premise: Premise) {
        if self.clauses.enable(premise) {
            self.background.push(premise);
        }
    }

    /// The instances of these premises and of the background that could take part in a proof.
    pub fn instances(&self, premises: &[Premise], budget: &Budget) -> Result<Instances, Stop> {
        Instances::new(&self.clauses, &self.background, premises, budget)
    }

    /// Some of these premises and of the background that contradict each other, if any are found.
    pub fn refute(
        &self,
        premises: &[Premise],
        budget: &Budget,
    ) -> Result<Option<Vec<Premise>>, Stop> {
        self.instances(premises, budget)?.refute(budget)
    }
}

#[cfg(test)]
mod tests {
    use worlds_language::Theory;

    use super::*;

    fn refutes(text: &str) -> bool {
        let (mut prover, budget) = (Prover::default(), Budget::unlimited());
        let statements = Theory::from_text(&text.replace(';', "\n")).unwrap().statements;
        let premises: Vec<_> =
            statements.iter().map(|s| prover.premise(&s.formula, &budget).unwrap()).collect();
        prover.refute(&premises, &budget).unwrap().is_some()
    }

    #[test]
    fn contradictions_are_found() {
        for text in [
            "forall x, y, z (L(x, y) and L(y, z) -> L(x, z)); forall x not L(x, x); L(A, B); L(B, A)",
            "exists y forall x R(x, y); exists x forall y not R(x, y)",
            "A = B; P(f(A)); not P(f(B))",
            "distinct A, B, C; A = B or B = C",
            "exists! x P(x); P(A); P(B); A != B",
            "exists>=50 x P(x); forall x not P(x)",
            "||R(A, y)||_y ~=_1 1; forall x (||R(x, z)||_z ~=_1 1 -> P(x)); not P(A)",
            "||P(x) | Q(x)||_x = 1; Q(A); not P(A)",
            "P <-> (Q <-> (R <-> S)); P <-> (Q <-> (R <-> not S))",
        ] {
            assert!(refutes(text), "{text}");
        }
    }

    #[test]
    fn what_has_a_world_is_not_refuted() {
        for text in [
            "forall x exists y R(x, y); forall y exists x not R(x, y)",
            "exists=2 x P(x); P(A); P(B); P(C); A != B",
            "||R(A, y)||_y ~=_1 1; not ||R(y, A)||_y ~=_1 1",
            "||P(x)||_x ~=_1 1; not ||P(x)||_x ~=_2 1",
            "||P(x) | Q(x)||_x ~= 1; Q(A); not P(A)",
            "distinct A, B; distinct B, C; A = C",
        ] {
            assert!(!refutes(text), "{text}");
        }
    }
}
