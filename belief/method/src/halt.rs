//! How a step inside a method ends without a result.

use worlds_base::{Stop, Stoppable};

use crate::{Reason, Remark};

/// Why a step gave no result. `O` lists the obstacles that the method can meet.
#[derive(Clone, Copy, Debug)]
pub enum Halt<O> {
    /// The method cannot be sure, however long it works.
    Obstacle(O),
    /// The work was cut short.
    Stopped(Stop),
}

impl<O> From<Stop> for Halt<O> {
    fn from(stop: Stop) -> Self {
        Halt::Stopped(stop)
    }
}

impl<O: Into<Remark>> From<O> for Halt<O> {
    fn from(obstacle: O) -> Self {
        Halt::Obstacle(obstacle)
    }
}

impl<O> Stoppable for Halt<O> {
    fn stop(&self) -> Option<Stop> {
        if let Halt::Stopped(stop) = self { Some(*stop) } else { None }
    }
}

impl<O: Into<Remark>> From<Halt<O>> for Reason {
    fn from(halt: Halt<O>) -> Self {
        match halt {
            Halt::Obstacle(obstacle) => Reason::Undecided(obstacle.into()),
            Halt::Stopped(stop) => Reason::Stopped(stop),
        }
    }
}
