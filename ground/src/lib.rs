//! Counts the worlds of a theory by grounding it, up to symmetry.
