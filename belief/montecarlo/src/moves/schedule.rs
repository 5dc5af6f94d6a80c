//! Sharing a chain's time among its moves.
//!
//! Each move gets time in proportion to its claim, and less if it is seldom accepted. The choice of a
//! move never looks at the state, so any shares leave the distribution as it is.

use super::Move;
use super::walker::{Landscape, Walker};
use crate::tuning::{LEAST_SHARE, MOVE_STEPS, TURN_STEPS};

/// What each of some moves has cost and achieved lately, and how often it is chosen.
pub struct Schedule<'a> {
    moves: &'a [(Move, f64)],
    records: Vec<Record>,
    /// The chances of the moves, summed up to each.
    cumulative: Vec<f64>,
}

#[derive(Clone, Default)]
struct Record {
    tried: f64,
    accepted: f64,
    steps: f64,
    /// The tries that make up one turn.
    repeats: u32,
}

impl<'a> Schedule<'a> {
    /// Tries each move a few times, to learn its cost.
    pub fn new(moves: &'a [(Move, f64)], walker: &mut Walker, landscape: Landscape) -> Self {
        let records = vec![Record { repeats: 4, ..Record::default() }; moves.len()];
        let mut schedule = Schedule { moves, records, cumulative: Vec::new() };
        (0..moves.len()).for_each(|index| schedule.repeat(index, walker, landscape));
        schedule.adapt();
        schedule
    }

    /// Chooses a move, and repeats it for about [`TURN_STEPS`].
    pub fn turn(&mut self, walker: &mut Walker, landscape: Landscape) {
        walker.state.steps += MOVE_STEPS;
        if let Some(total) = self.cumulative.last() {
            let place = walker.random.unit() * total;
            let index = self.cumulative.partition_point(|&sum| sum < place);
            self.repeat(index, walker, landscape);
        }
    }

    fn repeat(&mut self, index: usize, walker: &mut Walker, landscape: Landscape) {
        let (record, before) = (&mut self.records[index], walker.state.steps);
        let accepted = (0..record.repeats).map(|_| walker.step(&self.moves[index].0, landscape));
        record.accepted += accepted.sum::<f64>();
        record.tried += f64::from(record.repeats);
        record.steps += (walker.state.steps - before) as f64;
    }

    /// Sets the chances from the records, which then fade.
    pub fn adapt(&mut self) {
        let mut total = 0.0;
        let chance = |(record, (_, claim)): (&mut Record, &(Move, f64))| {
            let cost = record.steps / record.tried;
            let merit =
                ((record.accepted + 1.0) / (record.tried + 1.0)).powf(0.25).max(LEAST_SHARE);
            record.repeats = (TURN_STEPS / cost).ceil() as u32;
            if record.tried > 1000.0 {
                for sum in [&mut record.tried, &mut record.accepted, &mut record.steps] {
                    *sum *= 0.9;
                }
            }
            total += claim * merit / (cost * f64::from(record.repeats));
            total
        };
        self.cumulative = self.records.iter_mut().zip(self.moves).map(chance).collect();
    }
}
