//! Why a step of the method gave no result.

pub use worlds_method::explanation::RelationalObstacle as Obstacle;

pub type Halt = worlds_method::Halt<Obstacle>;
pub type Attempt<T> = Result<T, Halt>;

/// Goes on only if `condition` holds.
pub fn ensure(condition: bool, otherwise: Obstacle) -> Attempt<()> {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}
