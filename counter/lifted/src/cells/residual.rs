//! The residual constraint of a counting quantifier: what it still asks once some witnesses are
//! known.

use worlds_language::Quantity;

/// The numbers of further witnesses that are accepted: those inside a set, or those outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Residual {
    Between { least: i128, most: i128, inside: bool },
    Modulo { remainder: i128, modulus: i128, inside: bool },
}

const UNBOUNDED: i128 = 1 << 100;
pub const SATISFIED: Residual = Residual::Between { least: 0, most: UNBOUNDED, inside: true };

impl Residual {
    pub fn new(quantity: Quantity, inside: bool) -> Residual {
        match quantity {
            Quantity::Exactly(k) => Residual::Between { least: k.into(), most: k.into(), inside },
            Quantity::AtMost(k) => Residual::Between { least: 0, most: k.into(), inside },
            Quantity::AtLeast(k) => Residual::Between { least: k.into(), most: UNBOUNDED, inside },
            Quantity::Modulo { remainder, modulus } => {
                Residual::Modulo { remainder: remainder.into(), modulus: modulus.into(), inside }
            }
        }
    }

    /// What is left after `gain` more witnesses, in a canonical form. It is `None` if nothing
    /// satisfies that.
    pub fn after(self, gain: i32) -> Option<Residual> {
        let gain = i128::from(gain);
        match self {
            Residual::Modulo { remainder, modulus, inside } => Some(Residual::Modulo {
                remainder: (remainder - gain).rem_euclid(modulus),
                modulus,
                inside,
            }),
            Residual::Between { least, most, inside } => {
                let (least, most) =
                    ((least - gain).max(0), if most == UNBOUNDED { most } else { most - gain });
                let (least, most, inside) = match (least, most, inside) {
                    (0, UNBOUNDED, false) | (_, ..0, true) => return None,
                    (0, _, false) => ((most + 1).max(0), UNBOUNDED, true),
                    (_, UNBOUNDED, false) => (0, least - 1, true),
                    other => other,
                };
                Some(Residual::Between { least, most, inside })
            }
        }
    }

    pub fn opposite(mut self) -> Option<Residual> {
        let (Residual::Between { inside, .. } | Residual::Modulo { inside, .. }) = &mut self;
        *inside = !*inside;
        self.after(0)
    }

    pub fn is_satisfied(self) -> bool {
        match self {
            Residual::Between { least, inside, .. } => (least == 0) == inside,
            Residual::Modulo { remainder, inside, .. } => (remainder == 0) == inside,
        }
    }

    /// About how many other elements can change state while this constraint is being satisfied.
    pub fn size(self) -> i128 {
        match self {
            SATISFIED => 0,
            Residual::Between { most, inside: true, .. } => most,
            _ => UNBOUNDED,
        }
    }
}
