//! How a step of the method ends without a result.

pub use worlds_method::explanation::{MaxentCaveat as Caveat, MaxentObstacle as Obstacle};

pub type Halt = worlds_method::Halt<Obstacle>;
pub type Attempt<T> = Result<T, Halt>;

pub fn unsure<T>(obstacle: Obstacle) -> Attempt<T> {
    Err(Halt::Obstacle(obstacle))
}
