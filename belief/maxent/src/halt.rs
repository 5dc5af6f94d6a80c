//! How a step of the method ends without a result.

use worlds_base::{Stop, Stoppable};
use worlds_method::Reason;
pub use worlds_method::explanation::{MaxentCaveat as Caveat, MaxentObstacle as Obstacle};

/// Why a step gave no result.
#[derive(Clone, Copy, Debug)]
pub enum Halt {
    /// The method cannot be sure, however long it works.
    Unsure(Obstacle),
    Stopped(Stop),
}

pub type Attempt<T> = Result<T, Halt>;

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stopped(stop)
    }
}

impl Stoppable for Halt {
    fn stop(&self) -> Option<Stop> {
        if let Halt::Stopped(stop) = self { Some(*stop) } else { None }
    }
}

impl From<Halt> for Reason {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Unsure(obstacle) => Reason::Undecided(obstacle.into()),
            Halt::Stopped(stop) => Reason::Stopped(stop),
        }
    }
}

pub fn unsure<T>(obstacle: Obstacle) -> Attempt<T> {
    Err(Halt::Unsure(obstacle))
}
