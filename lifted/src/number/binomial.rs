//! Exact binomial coefficients, and sums over windows of a weighted row of Pascal's triangle.

use dashu::integer::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Stop;

use crate::meter::Meter;

/// The most bytes that are worth keeping.
const MAX_ROOM: u64 = 1 << 27;

/// The terms `C(n, k) yes^k no^(n - k)`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Row {
    n: u64,
    yes: u32,
    no: u32,
}

/// The latest window of a row, with its first and last term. The next is usually close by.
struct Cursor {
    low: u64,
    high: u64,
    first: UBig,
    last: UBig,
    sum: UBig,
}

#[derive(Default)]
pub struct Binomials {
    primes: Vec<u32>,
    sieved: u64,
    coefficients: FxHashMap<(u64, u64), UBig>,
    cursors: FxHashMap<Row, Cursor>,
    windows: FxHashMap<(Row, u64, u64), UBig>,
    words: usize,
    /// The bytes after which everything remembered is dropped.
    room: u64,
}

fn product(factors: impl Iterator<Item = u64>) -> UBig {
    let packed = factors.coalesce(|a, b| a.checked_mul(b).ok_or((a, b)));
    packed.map(UBig::from).tree_reduce(|a, b| a * b).unwrap_or(UBig::ONE)
}

impl Row {
    /// Term `k + 1` over term `k`.
    fn ratio(self, k: u64) -> [UBig; 2] {
        [(self.n - k, self.yes), (k + 1, self.no)]
            .map(|(a, b)| (u128::from(a) * u128::from(b)).into())
    }

    /// `[p, q, t]` such that, over term `from`, term `to` is `p / q` and the terms after `from` up to
    /// `to` add up to `t / q`: binary splitting.
    fn series(self, from: u64, to: u64) -> [UBig; 3] {
        if to - from <= 16 {
            return (from..to).fold([UBig::ONE, UBig::ONE, UBig::ZERO], |[p, q, t], k| {
                let [above, below] = self.ratio(k);
                let p = p * above;
                let t = t * &below + &p;
                [p, q * below, t]
            });
        }
        let middle = from.midpoint(to);
        let ([p, q, t], [later_p, later_q, later_t]) =
            (self.series(from, middle), self.series(middle, to));
        let t = t * &later_q + &p * later_t;
        [p * later_p, q * later_q, t]
    }
}

impl Cursor {
    fn slide(&mut self, row: Row, low: u64, high: u64) {
        let step = |term: &mut UBig, k: u64, up: bool| {
            let ratio = row.ratio(k);
            *term *= &ratio[usize::from(!up)];
            *term /= &ratio[usize::from(up)];
        };
        for k in self.high..high {
            step(&mut self.last, k, true);
            self.sum += &self.last;
        }
        for k in (low..self.low).rev() {
            step(&mut self.first, k, false);
            self.sum += &self.first;
        }
        for k in (high..self.high).rev() {
            self.sum -= &self.last;
            step(&mut self.last, k, false);
        }
        for k in self.low..low {
            self.sum -= &self.first;
            step(&mut self.first, k, true);
        }
        (self.low, self.high) = (low, high);
    }
}

impl Binomials {
    pub fn new(room: u64) -> Self {
        Binomials { room: room.min(MAX_ROOM), ..Self::default() }
    }

    fn remember(&mut self, value: &UBig) -> UBig {
        self.words += value.as_words().len() + 12;
        if 8 * self.words as u64 > self.room {
            *self = Self::new(self.room);
        }
        value.clone()
    }

    pub fn binomial(&mut self, n: u64, k: u64) -> UBig {
        let k = k.min(n - k);
        if k < 2 {
            return if k == 0 { UBig::ONE } else { n.into() };
        }
        if let Some(known) = self.coefficients.get(&(n, k)) {
            return known.clone();
        }
        let coefficient = if n / k > 50 || n > 1 << 30 {
            product(n - k + 1..=n) / product(1..=k)
        } else {
            self.sieve(n);
            // Kummer: a prime divides it once for each carry when k and n - k are added in its base.
            let power = |prime: u32| {
                let (mut n, mut k, mut rest, mut power) = (n as u32, k as u32, (n - k) as u32, 1);
                while n >= prime {
                    (n, k, rest) = (n / prime, k / prime, rest / prime);
                    power *= if n > k + rest { u64::from(prime) } else { 1 };
                }
                power
            };
            product(
                self.primes.iter().copied().take_while(|&prime| u64::from(prime) <= n).map(power),
            )
        };
        let copy = self.remember(&coefficient);
        self.coefficients.insert((n, k), copy);
        coefficient
    }

    fn sieve(&mut self, n: u64) {
        if n > self.sieved {
            self.sieved = n.max(2 * self.sieved);
            let mut is_composite = vec![false; self.sieved as usize + 1];
            self.primes.clear();
            for number in 2..is_composite.len() {
                if !is_composite[number] {
                    self.primes.push(number as u32);
                    is_composite
                        .iter_mut()
                        .skip(number * number)
                        .step_by(number)
                        .for_each(|mark| *mark = true);
                }
            }
        }
    }

    /// The sum of `C(n, k) yes^k no^(n - k)` for `k` from `low` to `high`.
    pub fn window(
        &mut self,
        n: u64,
        [yes, no]: [u32; 2],
        low: u64,
        high: u64,
        meter: &mut Meter,
    ) -> Result<UBig, Stop> {
        let row = Row { n, yes, no };
        if let Some(known) = self.windows.get(&(row, low, high)) {
            return Ok(known.clone());
        }
        let width = high - low + 1;
        let sum = if width > n / 8 * 7 + 7 {
            let mut sum = UBig::from(u64::from(yes) + u64::from(no)).pow(n as usize);
            for (low, end) in
                [(0, low), (high + 1, n + 1)].into_iter().filter(|(low, end)| low < end)
            {
                sum -= self.fresh(row, low, end - 1, meter)?.sum;
            }
            sum
        } else {
            let distance = |cursor: &Cursor| cursor.low.abs_diff(low) + cursor.high.abs_diff(high);
            let cursor = match self.cursors.remove(&row) {
                Some(mut cursor) if distance(&cursor) <= width.min(8 * width.isqrt()) => {
                    meter.spend(distance(&cursor) * (40 + n / 16))?;
                    cursor.slide(row, low, high);
                    cursor
                }
                _ => self.fresh(row, low, high, meter)?,
            };
            let sum = cursor.sum.clone();
            self.cursors.insert(row, cursor);
            sum
        };
        let copy = self.remember(&sum);
        self.windows.insert((row, low, high), copy);
        Ok(sum)
    }

    fn fresh(&mut self, row: Row, low: u64, high: u64, meter: &mut Meter) -> Result<Cursor, Stop> {
        let power = |base: u32, exponent: u64| UBig::from(base).pow(exponent as usize);
        let first = self.binomial(row.n, low) * power(row.yes, low) * power(row.no, row.n - low);
        self.words += 3 * first.as_words().len();
        let mut cursor = Cursor { low, high: low, last: first.clone(), sum: first.clone(), first };
        // Strides whose products are about half as long as a term.
        while cursor.high < high {
            let stride = (cursor.last.as_words().len() as u64 * 2)
                .clamp(16, 1 << 16)
                .min(high - cursor.high);
            meter.spend(stride * (40 + (row.n / 40).min(row.n.isqrt() * 4)))?;
            let [p, q, t] = row.series(cursor.high, cursor.high + stride);
            cursor.sum += &cursor.last * t / &q;
            cursor.last = cursor.last * p / q;
            cursor.high += stride;
        }
        Ok(cursor)
    }
}
