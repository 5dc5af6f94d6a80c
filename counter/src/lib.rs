//! An exact model counter and decision-DNNF compiler.
