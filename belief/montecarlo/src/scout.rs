//! Finding a world where no run is, for one more run to start from: in a case, or where a weight leads.
//!
//! That run samples the theory as the others do. If the world is in a phase of its own, the run stays
//! there, and the verdict sees that the runs differ.

use worlds_base::{Budget, Stop};

use crate::chain::Chain;
use crate::course::Course;
use crate::network::CountNetwork;
use crate::observer::Observer;
use crate::random::Random;
use crate::start::{Snapshot, Start};
use crate::state::State;
use crate::tuning::{FIRM, LEAST_PULL, PULLING_BATCHES, RIGID, SCOUTING_BATCHES, shortest_batch};

/// A world of the network of a case, unless one of the `known` states is one, or none is found.
///
/// A case with no world found is taken to have none. So its search is never shortened to save work.
pub fn scout_case(
    network: CountNetwork,
    known: &[Snapshot],
    seed: u64,
    budget: &Budget,
) -> Result<Option<Snapshot>, Stop> {
    let (course, mut random) = (Course::new(network), Random::new(seed));
    for snapshot in known {
        let state = Start::At(snapshot).state(&course.network, &mut random, budget)?;
        budget.spend(state.steps)?;
        if state.is_world() {
            return Ok(None);
        }
    }
    let length = shortest_batch(course.sweep()) as u64;
    for start in [(Start::Uniform, FIRM), (Start::Unlinked, RIGID)] {
        let mut chain = Chain::new(&course, start, &mut random, budget)?;
        let mut observer = Observer::new(&course.network);
        for _ in 0..SCOUTING_BATCHES {
            if chain.batch(length, &mut observer, &mut random, budget)?.has_world {
                return Ok(Some(Snapshot::of(&chain.last_anchored())));
            }
        }
    }
    Ok(None)
}

/// A world that one weight favours more than it does any `known` one, and that a chain does not leave.
///
/// Other weights may bar the way to the phase that this one holds together. So a chain first feels this
/// one alone. Then it feels them all, and is dropped if it falls back among the known worlds.
pub fn scout_weight(
    course: &Course,
    (root, weight): (usize, f64),
    known: &[State],
    seed: u64,
    budget: &Budget,
) -> Result<Option<Snapshot>, Stop> {
    let favour = |state: &State| weight.signum() as i64 * state.roots()[root];
    let best = known.iter().max_by_key(|it| favour(it));
    let (origin, mut random) = (best.map(Snapshot::of), Random::new(seed));
    let start = origin.as_ref().map_or(Start::Uniform, Start::At);
    let mut chain = Chain::new(course, (start, RIGID), &mut random, budget)?;
    let mut observer = Observer::new(&course.network);
    let length = shortest_batch(course.sweep()) as u64;

    course.network.weights().for_each(|(node, _)| chain.penalties.prices[node.start] = 0.0);
    chain.penalties.prices[root] = -weight.abs().max(LEAST_PULL).copysign(weight);
    let mut reached = None;
    for _ in 0..PULLING_BATCHES {
        chain.batch(length, &mut observer, &mut random, budget)?;
        let now = Some(favour(&chain.last_anchored()));
        if now <= std::mem::replace(&mut reached, now) {
            break;
        }
    }
    course
        .network
        .weights()
        .for_each(|(node, weight)| chain.penalties.prices[node.start] = -weight);
    for _ in 0..PULLING_BATCHES {
        chain.batch(length, &mut observer, &mut random, budget)?;
        if Some(favour(&chain.last_anchored())) <= best.map(favour) {
            return Ok(None);
        }
    }
    let state = chain.last_anchored();
    Ok(state.is_world().then(|| Snapshot::of(&state)))
}
