//! Why a step of the method gave no result.

use worlds_base::Stop;
use worlds_method::Reason;
pub use worlds_method::explanation::RelationalObstacle as Obstacle;

/// The method met something that it cannot handle, or the work was cut short.
#[derive(Clone, Copy, Debug)]
pub enum Halt {
    Obstacle(Obstacle),
    Stopped(Stop),
}

pub type Attempt<T> = Result<T, Halt>;

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stopped(stop)
    }
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Halt::Obstacle(obstacle)
    }
}

impl From<Halt> for Reason {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Obstacle(obstacle) => Reason::Undecided(obstacle.into()),
            Halt::Stopped(stop) => Reason::Stopped(stop),
        }
    }
}

/// Goes on only if `condition` holds.
pub fn ensure(condition: bool, otherwise: Obstacle) -> Attempt<()> {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}
