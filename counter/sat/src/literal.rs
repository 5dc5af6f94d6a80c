//! Variables and literals.

use std::fmt;
use std::ops::Not;

/// A propositional variable, numbered from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);

impl Var {
    /// The most variables that a problem may have.
    pub const LIMIT: usize = 1 << 30;

    /// The variable numbered `index`, which is below [`Var::LIMIT`].
    #[inline]
    pub const fn new(index: usize) -> Self {
        debug_assert!(index < Self::LIMIT);
        Var(index as u32)
    }

    /// Its number, from 0.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The literal that is true when this variable has `value`.
    #[inline]
    pub const fn lit(self, value: bool) -> Lit {
        Lit(self.0 << 1 | !value as u32)
    }

    /// The literal that is true when this variable is.
    #[inline]
    pub const fn positive(self) -> Lit {
        self.lit(true)
    }

    /// The literal that is true when this variable is false.
    #[inline]
    pub const fn negative(self) -> Lit {
        self.lit(false)
    }
}

/// A variable or its negation (`!lit`). The two sort next to each other, and display as in DIMACS.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

/// The signal that always holds. It is no variable of any problem, and sorts after them all.
pub const TRUE: Lit = Var::new(Var::LIMIT - 1).positive();
/// The signal that never holds.
pub const FALSE: Lit = TRUE.signed(false);

impl Lit {
    /// Its variable.
    #[inline]
    pub const fn var(self) -> Var {
        Var(self.0 >> 1)
    }

    /// Whether it is the variable itself.
    #[inline]
    pub const fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// Its place in a table of literals: twice its variable's index, plus one if negative.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The inverse of [`Lit::index`].
    #[inline]
    pub const fn from_index(index: usize) -> Self {
        Lit(index as u32)
    }

    /// This literal if `keep`, else its negation.
    #[inline]
    pub const fn signed(self, keep: bool) -> Self {
        Lit(self.0 ^ !keep as u32)
    }

    /// The literal that DIMACS writes as `number`, which is not 0 and at most [`Var::LIMIT`] in size.
    #[inline]
    pub const fn from_dimacs(number: i32) -> Self {
        Var::new(number.unsigned_abs() as usize - 1).lit(number > 0)
    }

    /// Its number in DIMACS.
    #[inline]
    pub const fn to_dimacs(self) -> i32 {
        let number = self.var().0 as i32 + 1;
        if self.is_positive() { number } else { -number }
    }
}

impl Not for Lit {
    type Output = Lit;

    #[inline]
    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

impl fmt::Display for Lit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_dimacs().fmt(f)
    }
}

impl fmt::Debug for Lit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl fmt::Debug for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{}", self.positive())
    }
}

/// The place of each variable in `order`, which has them all.
pub(crate) fn places(order: &[Var]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, var)| places[var.index()] = place);
    places
}
