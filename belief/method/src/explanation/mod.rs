//! Notes and explanations as data, and the one place where they are put into words.
//!
//! Each method has a file here with a table of what it can say. The algorithms build the values in its
//! left column, and they display as the English in its right column.

mod citation;
mod consistency;
mod direct;
mod driver;
mod extrapolation;
mod maxent;
mod relational;
mod symmetry;
mod wording;
mod zero_one;

use std::fmt;

pub use citation::{Lines, Quote};
pub use consistency::Worlds;
pub use direct::{Direct, Inference, Theorem};
pub use driver::Driver;
pub use extrapolation::{Extrapolation, ExtrapolationObstacle};
pub use maxent::{Maxent, MaxentCaveat, MaxentObstacle, MaxentRefusal, PathTolerance};
pub use relational::{Relational, RelationalObstacle, TypicalWorld};
pub use symmetry::Symmetry;
pub use zero_one::ZeroOne;

/// Declares [`Remark`] with a variant for each of these enums.
macro_rules! remarks {
    ($($kind:ident,)*) => {
        /// Something that a method or the driver has to say about a query.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Remark {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind($kind),)*
        }

        impl fmt::Display for Remark {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Remark::$kind(remark) => remark.fmt(f),)*
                }
            }
        }

        $(impl From<$kind> for Remark {
            fn from(remark: $kind) -> Self {
                Remark::$kind(remark)
            }
        })*
    };
}

remarks! {
    Direct,
    Driver,
    Extrapolation,
    ExtrapolationObstacle,
    Maxent,
    MaxentObstacle,
    Relational,
    RelationalObstacle,
    Worlds,
    Symmetry,
    ZeroOne,
}
