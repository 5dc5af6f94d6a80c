//! A search for elements that fit all the facts about the names, for a chain that has no world yet.
//!
//! A chain can satisfy a long path of facts except at one link, which then wanders without mending. The
//! state often has other elements that fit the whole path. They are sought by maintaining arc consistency
//! (Mackworth, 1977), which never meets a dead end if the facts form a forest.

use itertools::Itertools;

use super::walker::{Landscape, Walker};
use crate::network::table::{Elements, inversion, ones, population, select};
use crate::network::{Arg, Literal};
use crate::tuning::READ_STEPS;

impl Walker<'_, '_> {
    /// Places the agile names afresh, unless that raises the energy. It gives up after about `steps`.
    pub fn place_names(&mut self, prices: &[f64], steps: u64) {
        let is_placed = self.try_placing(self.state.steps + steps).is_some();
        self.decide(if is_placed { 0.0 } else { f64::NEG_INFINITY }, Landscape::new(prices));
    }

    fn try_placing(&mut self, last_step: u64) -> Option<()> {
        let mut unplaced = self.state.network.evidence.agile.clone();
        let mut domains = vec![Elements::new(); self.state.names().len()];
        for &name in &unplaced {
            domains[name] = self.candidates(name, &unplaced, last_step)?;
        }
        let mut changed = unplaced.clone();
        while !unplaced.is_empty() {
            while let Some(name) = changed.pop() {
                (self.state.steps < last_step).then_some(())?;
                changed.extend(self.narrow(name, &mut domains, &unplaced));
            }
            let next = unplaced.iter().map(|&it| population(&domains[it])).position_min()?;
            self.state.steps += READ_STEPS * unplaced.len() as u64;
            let name = unplaced[next];
            let mut domain = self.candidates(name, &unplaced, last_step)?;
            domain.iter_mut().zip(&domains[name]).for_each(|(word, other)| *word &= other);
            let element = select(&domain, self.random.below(population(&domain)))?;
            self.state.rename(name, element);
            domains[name].fill(0);
            domains[name][element / 64] = 1 << (element % 64);
            changed.push(name);
            unplaced.swap_remove(next);
        }
        Some(())
    }

    /// The elements that fit the names placed so far, unless the steps have run out. It charges
    /// for looking up each fact and each rival among the unplaced names, which may be thousands.
    fn candidates(&mut self, name: usize, unplaced: &[usize], last_step: u64) -> Option<Elements> {
        let evidence = &self.state.network.evidence;
        let lookups = evidence.names[name].facts.len() + evidence.rivals(name).count();
        self.state.steps += (lookups * unplaced.len() / 8) as u64;
        (self.state.steps < last_step).then(|| self.fitting(name, unplaced))
    }

    /// Keeps, for each unplaced name that shares a binary fact with this one, the elements that fit one of
    /// its own. Returns the names that lost some.
    fn narrow(&mut self, name: usize, domains: &mut [Elements], unplaced: &[usize]) -> Vec<usize> {
        let (network, mut changed) = (self.state.network, Vec::new());
        for &fact in &network.evidence.names[name].facts {
            let Literal { table, args, is_positive } = &network.evidence.facts[fact];
            let [Arg::Name(first), Arg::Name(second)] = args[..] else { continue };
            let (other, axis) = if first == name { (second, 1) } else { (first, 0) };
            if other == name || !unplaced.contains(&other) {
                continue;
            }
            let inversion = inversion(*is_positive);
            let mut supported = Elements::from_elem(0, domains[other].len());
            for (index, &word) in domains[name].iter().enumerate() {
                for element in ones(word).map(|place| 64 * index + place) {
                    let row = network.tables[*table].row(&self.state.bits, &[element; 2], axis);
                    supported.iter_mut().zip(row).for_each(|(word, row)| *word |= row ^ inversion);
                    self.state.steps += READ_STEPS + row.len() as u64;
                }
            }
            supported.iter_mut().zip(&domains[other]).for_each(|(word, old)| *word &= old);
            if supported != domains[other] {
                domains[other] = supported;
                changed.push(other);
            }
        }
        changed
    }
}
