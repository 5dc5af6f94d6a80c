//! Runs a machine: links one element at a time to all the others, and merges equal situations.
//!
//! Without an order, all elements are dealt their states first, and the one that needs least is
//! linked and removed; few are then ever partly served. With an order, elements arrive in that order
//! and are linked to the earlier ones (Tóth and Kuželka).

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use worlds_base::{Meter, Stop};

use super::BoundId;
use super::bounds::Limits;
use super::evaluate::Failure;
use crate::number::Number;
use crate::system::machine::{Link, Machine, Order};

/// In this order: the number of elements in each state; the counts; and, with an order, the members
/// left in each block, the states of the latest elements, and that of the first.
type Situation = SmallVec<[i32; 14]>;
type Layer<T> = FxHashMap<Situation, T>;

/// The total weight for each value of a machine's counts.
pub type Tallies<T> = Vec<(Vec<i32>, T)>;

/// About the nanoseconds that it takes to file a situation, apart from arithmetic.
pub const SITUATION: u64 = 120;

const NOBODY: i32 = -1;

/// The value past which each count can only fail a test.
pub fn caps(machine: &Machine, limits: &Limits, bounds: &[BoundId]) -> Vec<i64> {
    let starts = machine.blocks.iter().flat_map(|block| &block.1).flat_map(|start| &start.counts);
    let links = machine.all_links().flat_map(|link| &link.counts);
    let only_grow = starts.chain(links).all(|&amount| amount >= 0);
    limits.caps(if only_grow { bounds } else { &[] }, machine.counts.len())
}

/// Some elements in one state, which the new element must be linked to.
#[derive(Clone, Copy)]
struct Others {
    state: usize,
    count: i32,
    position: usize,
    /// Where a single element's state is kept, if not among the numbers.
    place: Option<usize>,
}

struct Run<'a, 'm, T> {
    machine: &'a Machine,
    caps: &'a [i64],
    absolute: bool,
    meter: &'a mut Meter<'m>,
    /// The situation being made, and the weight of the one that it comes from.
    situation: Situation,
    weight: T,
    next: Layer<T>,
    /// The number of elements that have arrived.
    arrived: usize,
}

pub fn run<T: Number>(
    machine: &Machine,
    sizes: &[i64],
    caps: &[i64],
    absolute: bool,
    meter: &mut Meter,
) -> Result<Tallies<T>, Failure> {
    let total: i64 = sizes.iter().sum();
    // Situations hold counts of pairs in 32 bits.
    let most = machine.all_links().flat_map(|link| &link.counts).map(|c| c.abs()).max();
    if (total as f64).powi(2) * f64::from(most.unwrap_or(0)) + total as f64 > 1e9 {
        return Err(Failure::Overflow);
    }
    let (states, counts) = (machine.states.len(), machine.counts.len());
    let mut start: Situation = std::iter::repeat_n(0, states + counts).collect();
    if let Some(order) = machine.order {
        start.extend(sizes.iter().map(|&size| size as i32));
        start.extend(std::iter::repeat_n(NOBODY, order.reach + 1));
    }
    let next = Layer::from_iter([(start, T::one())]);
    let mut run = Run {
        machine,
        caps,
        absolute,
        meter,
        situation: Situation::new(),
        weight: T::one(),
        next,
        arrived: 0,
    };
    if let Some(order) = machine.order {
        for arrived in 0..total as usize {
            run.arrived = arrived;
            run.step(|run| run.insert(order, arrived + 1 == total as usize))?;
        }
    } else {
        for (block, &size) in sizes.iter().enumerate() {
            (0..size).try_for_each(|_| run.step(|run| run.deal(block)))?;
        }
        (0..total).try_for_each(|_| run.step(Run::remove))?;
    }
    let mut tallies = Layer::<T>::default();
    for (situation, weight) in run.next {
        let singles =
            situation.iter().skip(states + counts + sizes.len()).filter(|&&state| state != NOBODY);
        let mut present = situation[..states]
            .iter()
            .positions(|&count| count > 0)
            .chain(singles.map(|&state| state as usize));
        if present.all(|state| machine.states[state].is_satisfied) {
            add(&mut tallies, situation[states..states + counts].into(), weight);
        }
    }
    Ok(tallies.into_iter().map(|(counts, weight)| (counts.to_vec(), weight)).collect())
}

fn add<T: Number>(layer: &mut Layer<T>, situation: Situation, weight: T) {
    match layer.entry(situation) {
        Entry::Occupied(mut entry) => entry.get_mut().add(weight),
        Entry::Vacant(entry) => _ = entry.insert(weight),
    }
}

impl<T: Number> Run<'_, '_, T> {
    fn step(&mut self, act: impl Fn(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        for (situation, weight) in std::mem::take(&mut self.next) {
            if self.next.len() > 1 << 16 && self.next.capacity() - self.next.len() < 64 {
                self.meter
                    .budget()
                    .reserve((2 * self.next.len() * size_of::<(Situation, T)>()) as u64)?;
            }
            (self.situation, self.weight) = (situation, weight);
            act(self)?;
        }
        Ok(())
    }

    fn constant(&self, weight: &dashu::integer::IBig, power: i32) -> T {
        T::constant(weight, power.into()).unsigned_if(self.absolute)
    }

    /// Adds `times` times `amounts` to the counts, and says whether they are within their caps.
    fn count(&mut self, amounts: &[i32], times: i32) -> bool {
        let counts =
            self.situation[self.machine.states.len()..].iter_mut().zip(amounts).zip(self.caps);
        counts.fold(true, |within, ((count, amount), &cap)| {
            *count += amount * times;
            within && i64::from(*count) <= cap
        })
    }

    fn record(&mut self, situation: Situation, factor: T) -> Result<(), Stop> {
        add(&mut self.next, situation, factor.times(&self.weight));
        self.meter.tick(SITUATION + T::STEP + 4 * self.weight.words() as u64)
    }

    fn deal(&mut self, block: usize) -> Result<(), Stop> {
        for start in &self.machine.blocks[block].1 {
            if self.count(&start.counts, 1) {
                let mut situation = self.situation.clone();
                situation[start.state] += 1;
                self.record(situation, self.constant(&start.weight, 1))?;
            }
            self.count(&start.counts, -1);
        }
        Ok(())
    }

    /// Takes out the elements that are kept as numbers.
    fn take_crowd(&mut self) -> SmallVec<[Others; 8]> {
        let crowd = self.situation[..self.machine.states.len()]
            .iter_mut()
            .enumerate()
            .filter(|entry| *entry.1 > 0);
        crowd
            .map(|(state, count)| Others {
                state,
                count: std::mem::take(count),
                position: 0,
                place: None,
            })
            .collect()
    }

    fn remove(&mut self) -> Result<(), Stop> {
        let mut others = self.take_crowd();
        others[0].count -= 1;
        self.link(&others, others[0].state, T::one())
    }

    fn insert(&mut self, order: Order, is_last: bool) -> Result<(), Stop> {
        let mut others = self.take_crowd();
        let first = self.situation.len() - 1;
        let latest = first - order.reach;
        for place in (latest..=first).filter(|&place| self.situation[place] != NOBODY) {
            let position = match place == first {
                true => order.position(self.arrived, is_last),
                false => order.position(place - latest + 1, false),
            };
            others.push(Others {
                state: self.situation[place] as usize,
                count: 1,
                position,
                place: Some(place),
            });
        }
        for (block, left) in self.machine.blocks.iter().zip(latest - self.machine.blocks.len()..) {
            let members = self.situation[left];
            self.situation[left] -= 1;
            for start in block.1.iter().filter(|_| members > 0) {
                if self.count(&start.counts, 1) {
                    let mut factor = self.constant(&start.weight, 1);
                    factor.scale(members as u64, 1);
                    self.link(&others, start.state, factor)?;
                }
                self.count(&start.counts, -1);
            }
            self.situation[left] += 1;
        }
        Ok(())
    }

    /// Links an element in state `own` to all of `others`, in every way.
    fn link(&mut self, others: &[Others], own: usize, factor: T) -> Result<(), Stop> {
        let Machine { states, links, order, .. } = self.machine;
        if let Some(next) = others.first() {
            let links = &links[next.position][states[next.state].class][states[own].class];
            return self.spread(others, links, next.count, own, factor);
        }
        let mut situation = self.situation.clone();
        if let Some(order) = order {
            let first = situation.len() - 1;
            let mut moving = own as i32;
            if order.is_circular && self.arrived == 0 {
                std::mem::swap(&mut moving, &mut situation[first]);
            }
            for place in &mut situation[first - order.reach..first] {
                std::mem::swap(&mut moving, place);
            }
            if moving != NOBODY {
                situation[states[moving as usize].from_afar] += 1;
            }
        } else if !states[own].is_satisfied {
            return self.meter.tick(T::STEP / 2);
        }
        self.record(situation, factor)
    }

    /// Shares `left` of the first of `others` out among `links`, and goes on with the rest.
    fn spread(
        &mut self,
        others: &[Others],
        links: &[Link],
        left: i32,
        mut own: usize,
        mut factor: T,
    ) -> Result<(), Stop> {
        if left == 0 {
            return self.link(&others[1..], own, factor);
        }
        let Some((link, links)) = links.split_first() else { return self.meter.tick(T::STEP / 2) };
        if !links.is_empty() {
            self.spread(others, links, left, own, factor.clone())?;
        }
        let states = &self.machine.states;
        let Some(target) = states[others[0].state].after[link.gains[0]] else { return Ok(()) };
        let before = others[0].place.is_none().then(|| self.situation[target]);
        // The last link takes all that are left at once.
        let stride = if links.is_empty() { left } else { 1 };
        let weight = (!link.weight.is_one()).then(|| self.constant(&link.weight, stride));
        let mut taken = 0;
        while taken < left {
            taken += stride;
            let gains = if link.gains[1] == 0 { 0 } else { stride };
            let after = (0..gains).try_fold(own, |own, _| states[own].after[link.gains[1]]);
            let (true, Some(after)) = (self.count(&link.counts, stride), after) else { break };
            own = after;
            match others[0].place {
                Some(place) => self.situation[place] = target as i32,
                None => self.situation[target] += stride,
            }
            if !links.is_empty() {
                factor.scale((left - taken + 1) as u64, taken as u64);
            }
            if let Some(weight) = &weight {
                factor = factor.times(weight);
            }
            self.spread(others, links, left - taken, own, factor.clone())?;
        }
        self.count(&link.counts, -taken);
        if let Some(before) = before {
            self.situation[target] = before;
        }
        Ok(())
    }
}
