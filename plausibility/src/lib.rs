//! Plausibility measures and propositional default entailment.
