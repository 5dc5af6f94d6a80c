//! Giving an element the values of another, under a unary function and in some other tables.
//!
//! A rule such as `dept(boss(x)) = dept(x)` lets neither value change alone. Nor can a boss change
//! departments without all who report to them. So the *descendants* of the element, which the function
//! leads to it, may follow it in the other tables. They are the same whatever value the function
//! has at the element, so the way back moves the same ones.

use super::walker::Walker;
use crate::network::table::{Kind, all_elements, inversion, ones, population};
use crate::tuning::{NOVELTY, READ_STEPS};

impl Walker<'_, '_> {
    /// The values are those of an element that stays as it is, or now and then any at all. The ratio
    /// counts the elements that have the old values and the new.
    pub(super) fn share(&mut self, function: usize, partners: &[usize]) -> Option<f64> {
        let tables = &self.state.network.tables;
        let size = tables[function].sizes[0];
        let [mut element, model] = self.two_elements(tables[function].sorts[0]);
        let mut chosen = match self.random.below(3) {
            0 if !partners.is_empty() => vec![self.random.pick(partners)],
            1 => self.some_of(partners),
            _ => Vec::new(),
        };
        let is_inherited = !chosen.is_empty() && tables[function].is_square() && self.random.coin();
        if is_inherited && self.random.below(4) == 0 {
            // The function stays as it is, and an element on a cycle leads its whole component.
            element = (0..size.isqrt()).fold(element, |it, _| self.state.cell_value(function, it));
        } else {
            chosen.push(function);
        }
        let heirs = if is_inherited { self.descendants(function, element) } else { Vec::new() };
        let is_novel = self.random.unit() < NOVELTY;
        (is_novel || !heirs.contains(&model)).then_some(())?;

        let mut others = all_elements(size);
        heirs.iter().chain([&element]).for_each(|it| others[it / 64] ^= 1 << (it % 64));
        let (mut alike, mut novelty) = ([others.clone(), others], NOVELTY);
        for index in chosen {
            let (table, old) = (&tables[index], self.state.cell_value(index, element));
            let is_function = table.kind == Kind::Function;
            let values = if is_function { table.sizes[1] } else { 2 };
            let new = match is_novel {
                true => self.random.below(values),
                false => self.state.cell_value(index, model),
            };
            novelty /= values as f64;
            for (alike, value) in alike.iter_mut().zip([old, new]) {
                let inversion = inversion(is_function || value == 1);
                let row = table.row(&self.state.bits, &[0, value], 0);
                alike.iter_mut().zip(row).for_each(|(word, other)| *word &= other ^ inversion);
            }
            self.state.steps += READ_STEPS * (8 + 2 * heirs.len() as u64);
            self.set_cell_value(index, element, new)?;
            // The two values trade places, so that the way back restores every heir.
            for &heir in heirs.iter().filter(|_| index != function) {
                let own = self.state.cell_value(index, heir);
                if own == old || own == new {
                    self.set_cell_value(index, heir, old + new - own)?;
                }
            }
        }
        let copying = (1.0 - NOVELTY) / (size - 1) as f64;
        let [back, there] = alike.map(|it| novelty + copying * population(&it) as f64);
        Some((back / there).ln())
    }

    /// The other elements from which applying a function again and again leads to this one.
    fn descendants(&mut self, function: usize, element: usize) -> Vec<usize> {
        let (table, mut found) = (&self.state.network.tables[function], vec![element]);
        let mut next = 0;
        while let Some(&parent) = found.get(next) {
            for (index, &word) in table.row(&self.state.bits, &[0, parent], 0).iter().enumerate() {
                found.extend(ones(word).map(|it| 64 * index + it).filter(|&it| it != element));
            }
            next += 1;
        }
        self.state.steps += (2 * READ_STEPS + table.row_words(0) as u64) * found.len() as u64;
        found.split_off(1)
    }
}
