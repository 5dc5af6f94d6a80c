//! From the peaks of the entropy to degrees of belief.
//!
//! Names are random elements of a typical world. So once the highest peak is known, a belief is a
//! conditional probability in its block model.

mod answer;
mod arrivals;
mod candidate;
mod coincidences;
mod describe;
mod draw;
mod evidence;
mod extension;
mod highest;
mod network;
mod paths;
mod pinning;
mod selection;
mod solution;
mod typical;

pub use answer::{Solved, solve};
pub use draw::worlds;
