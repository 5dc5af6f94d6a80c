//! Every permutation of the domain maps worlds to worlds. These modules make use of that.

mod bits;
mod canonical;
mod extender;
pub(crate) mod frontier;
mod group;
pub(crate) mod layers;
pub(crate) mod pinning;
mod plan;
mod relevance;
pub(crate) mod sorts;
