//! What a counting quantifier still asks of a row, once some witnesses are known.

use worlds_language::Quantity;

/// The numbers of further witnesses that a row accepts: those inside the set, or those outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Need {
    Between { least: i128, most: i128, inside: bool },
    Modulo { remainder: i128, modulus: i128, inside: bool },
}

const UNBOUNDED: i128 = 1 << 100;
pub const NOTHING_MORE: Need = Need::Between { least: 0, most: UNBOUNDED, inside: true };

impl Need {
    pub fn new(quantity: Quantity, inside: bool) -> Need {
        match quantity {
            Quantity::Exactly(k) => Need::Between { least: k.into(), most: k.into(), inside },
            Quantity::AtMost(k) => Need::Between { least: 0, most: k.into(), inside },
            Quantity::AtLeast(k) => Need::Between { least: k.into(), most: UNBOUNDED, inside },
            Quantity::Modulo { remainder, modulus } => {
                Need::Modulo { remainder: remainder.into(), modulus: modulus.into(), inside }
            }
        }
    }

    /// What is needed after `gain` witnesses, in its one normal form. `None` if nothing will do.
    pub fn after(self, gain: i32) -> Option<Need> {
        let gain = i128::from(gain);
        match self {
            Need::Modulo { remainder, modulus, inside } => Some(Need::Modulo {
                remainder: (remainder - gain).rem_euclid(modulus),
                modulus,
                inside,
            }),
            Need::Between { least, most, inside } => {
                let (least, most) =
                    ((least - gain).max(0), if most == UNBOUNDED { most } else { most - gain });
                let (least, most, inside) = match (least, most, inside) {
                    (0, UNBOUNDED, false) | (_, ..0, true) => return None,
                    (0, _, false) => ((most + 1).max(0), UNBOUNDED, true),
                    (_, UNBOUNDED, false) => (0, least - 1, true),
                    other => other,
                };
                Some(Need::Between { least, most, inside })
            }
        }
    }

    pub fn opposite(mut self) -> Option<Need> {
        let (Need::Between { inside, .. } | Need::Modulo { inside, .. }) = &mut self;
        *inside = !*inside;
        self.after(0)
    }

    pub fn is_satisfied(self) -> bool {
        match self {
            Need::Between { least, inside, .. } => (least == 0) == inside,
            Need::Modulo { remainder, inside, .. } => (remainder == 0) == inside,
        }
    }

    /// Roughly, how many other elements settling this row can disturb.
    pub fn size(self) -> i128 {
        match self {
            NOTHING_MORE => 0,
            Need::Between { most, inside: true, .. } => most,
            _ => UNBOUNDED,
        }
    }
}
