//! Floating point that keeps its digits through exponents and factorials in the billions.

use std::f64::consts::{E, TAU};
use std::ops::RangeInclusive;

use dashu::base::{BitTest, Sign, UnsignedAbs};
use dashu::integer::{IBig, UBig};
use rustc_hash::FxHashMap;
use worlds_base::{Stop, Wide};

use super::{Number, Window};
use crate::meter::Meter;

/// Up to this exponent or factorial, rounding each step loses under five digits.
const SMALL: i64 = 1 << 14;
const MAX_WINDOWS: usize = 1 << 20;

/// `(base * 2^shift)^exponent` for a base that is not zero, by squaring in 128 bits.
fn precise_power(base: u128, shift: i64, exponent: u64) -> Wide {
    let normal = |mantissa: u128, shift: i64| {
        (mantissa << mantissa.leading_zeros(), shift - i64::from(mantissa.leading_zeros()))
    };
    let times = |(a, i): (u128, i64), (b, j): (u128, i64)| {
        let [a_high, a_low, b_high, b_low] =
            [a >> 64, a & u128::from(u64::MAX), b >> 64, b & u128::from(u64::MAX)];
        normal(a_high * b_high + ((a_high * b_low) >> 64) + ((a_low * b_high) >> 64), i + j + 128)
    };
    let base = normal(base, shift);
    let (mantissa, shift) =
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(normal(1, 0), |power, bit| {
            let square = times(power, power);
            if exponent >> bit & 1 == 1 { times(square, base) } else { square }
        });
    Wide::new((mantissa >> 64) as u64 as f64, shift + 64)
}

#[derive(Default)]
pub struct Factorials {
    /// `n! e^n` for small `n`. The powers of e cancel in a binomial coefficient.
    table: Vec<Wide>,
    /// Windows, by the row's length, their ends and the bits of the ratio of the weights.
    windows: FxHashMap<(i64, i64, i64, u64), Wide>,
    most_windows: usize,
}

impl Factorials {
    fn get(&mut self, n: i64) -> Wide {
        if n > SMALL {
            let x = n as f64;
            return precise_power(n as u128, 0, n as u64)
                * Wide::from((TAU * x).sqrt() * (1.0 / (12.0 * x)).exp());
        }
        for next in self.table.len()..=n as usize {
            self.table.push(
                self.table.last().map_or(Wide::ONE, |&last| last * Wide::from(next as f64 * E)),
            );
        }
        self.table[n as usize]
    }
}

impl Number for Wide {
    type Tables = Factorials;
    const STEP: u64 = 30;
    const IS_EXACT: bool = false;

    fn tables(room: u64) -> Factorials {
        Factorials { most_windows: MAX_WINDOWS.min(room as usize / 128), ..Factorials::default() }
    }

    fn zero() -> Self {
        Wide::ZERO
    }

    fn one() -> Self {
        Wide::ONE
    }

    fn is_zero(&self) -> bool {
        Wide::is_zero(self)
    }

    fn words(&self) -> usize {
        0
    }

    fn mantissa_words(&self) -> usize {
        0
    }

    fn abs(self) -> Self {
        Wide::abs(self)
    }

    fn add(&mut self, other: Self) {
        *self += &other;
    }

    fn times(self, other: &Self) -> Self {
        self * *other
    }

    fn scale(&mut self, above: u64, below: u64) {
        *self = *self * Wide::from(above as f64 / below as f64);
    }

    fn rescaled(self, above: &UBig, below: &UBig) -> Self {
        if above == below { self } else { self * Wide::from(above) / Wide::from(below) }
    }

    fn power(&self, exponent: i64) -> Self {
        let plain = self.to_f64();
        if exponent > SMALL && plain.fract() == 0.0 && plain.abs() < 1e15 && plain != 0.0 {
            return Self::constant(&IBig::from(plain as i64), exponent);
        }
        let power = self.pow(exponent.unsigned_abs());
        if exponent < 0 { Wide::ONE / power } else { power }
    }

    fn whole(value: IBig) -> Self {
        Wide::from(&value)
    }

    fn constant(base: &IBig, exponent: i64) -> Self {
        let power = match i64::try_from(base) {
            Ok(2) => return Wide::new(1.0, exponent),
            Ok(small) if exponent.abs() < 64 || small == 0 => {
                Wide::from(small as f64).pow(exponent.unsigned_abs())
            }
            _ => {
                let magnitude = base.unsigned_abs();
                let dropped = magnitude.bit_len().saturating_sub(128);
                let leading = u128::try_from(magnitude >> dropped).unwrap_or(u128::MAX);
                let power = precise_power(leading, dropped as i64, exponent.unsigned_abs());
                if base.sign() == Sign::Negative && exponent % 2 != 0 { -power } else { power }
            }
        };
        if exponent < 0 { Wide::ONE / power } else { power }
    }

    fn binomial(tables: &mut Factorials, n: i64, k: i64) -> Self {
        if k == 0 || k == n {
            Wide::ONE
        } else {
            tables.get(n) / (tables.get(k) * tables.get(n - k))
        }
    }

    /// Terms fall away on both sides of their peak, so it adds outwards until they no longer matter.
    fn window(
        tables: &mut Factorials,
        n: i64,
        range: RangeInclusive<i64>,
        [yes, no]: [Self; 2],
        meter: &mut Meter,
    ) -> Result<Window<Self>, Stop> {
        let ((low, high), ratio) = (range.into_inner(), (yes / no).to_f64().min(f64::MAX));
        if (yes < Wide::ZERO) != (no < Wide::ZERO) {
            return Ok(None);
        }
        let peak = (((n + 1) as f64 * (ratio / (1.0 + ratio))) as i64).clamp(low, high);
        let (key, is_long) = ((n, low, high, ratio.to_bits()), high - low > 12);
        if is_long && let Some(&known) = tables.windows.get(&key) {
            return Ok(Some((known, [peak, n - peak])));
        }
        let (mut sum, mut steps) = (1.0, 0);
        let mut walk = |ratios: &mut dyn Iterator<Item = f64>| {
            let terms = ratios.scan(1.0, |term, ratio| {
                *term *= ratio;
                (*term > 1e-17).then_some(*term)
            });
            terms.for_each(|term| (sum, steps) = (sum + term, steps + 1));
        };
        walk(&mut (peak..high).map(|k| ratio * ((n - k) as f64 / (k + 1) as f64)));
        walk(&mut (low..peak).rev().map(|k| (k + 1) as f64 / (ratio * (n - k) as f64)));
        meter.spend(3 * steps)?;
        let window = Self::binomial(tables, n, peak) * Wide::from(sum);
        if is_long {
            if tables.windows.len() >= tables.most_windows {
                tables.windows.clear();
            }
            tables.windows.insert(key, window);
        }
        Ok(Some((window, [peak, n - peak])))
    }
}
