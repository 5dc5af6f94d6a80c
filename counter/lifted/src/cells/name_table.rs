//! Counts the constants that may coincide. Each name, or [tuple of names](crate::normal_form::tuples),
//! *picks* one of the elements or tuples that fit its facts, so it multiplies the count by their number.
//! Summing over that number for each kind of facts would tie all the statistics together.
//!
//! Instead the names are placed one by one, as in the recurrence for Stirling numbers. Each picks a
//! member that has been *taken* out of its class already, or takes a new one. The result is a table,
//! which gives the weight of each amount that the taken members can add to the counts. It does not
//! depend on N.

use std::collections::BTreeSet;
use std::mem::take;

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::Meter;

use super::columns::{Amounts, Columns};
use super::elevation::Elevation;
use super::generating::{Effect, GeneratingFunction};
use super::one_types::Cells;
use super::packed::{Packed, reserve};
use super::picks::Picks;
use super::placing::{Stage, stages};
use super::poly::Poly;
use super::symbol::{Symbol, SymbolKind};
use super::system::{Factor, System};
use crate::tuning::{MAX_NAMES, NAME_TABLE_STEPS, PACKED_TERM_STEP};
use crate::{Fault, Reason};

/// What the members that have names add to some counts. A [network](super::network) gives one too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NameTable {
    pub counts: Vec<Symbol>,
    /// The weight of each value of the counts, once those members have been chosen, in order.
    pub tallies: Amounts,
    /// Set if the first count is the number of members taken from a class whose size depends only
    /// on N. The weights then leave out the ways to choose those members, which elevation supplies.
    pub elevation: Option<Elevation>,
}

/// Places all the names, once every class has been offered.
pub fn tabulate(cells: &mut Cells, system: &mut System) -> Result<NameTable, Reason> {
    cells.offer_tuples(system);
    let names = cells.picks.names();
    let Picks { groups, whole, mut open, .. } = take(&mut cells.picks);
    open.sort_by_key(|(outcomes, size, _)| (!size.is_closed(), !outcomes.0.len()));
    let elevated = open.first().map(|class| class.1.clone()).filter(Poly::is_closed);
    for (_, size, count) in &open[usize::from(elevated.is_some())..] {
        system.factors.push((Factor::Injections, vec![size.clone(), Poly::symbol(*count)]));
    }
    let mut counts = open.iter().map(|class| class.2).collect_vec();
    let classes = whole.iter().map(|class| &class.0).chain(open.iter().map(|class| &class.0));
    let symbols: BTreeSet<_> = classes.flat_map(GeneratingFunction::symbols).collect();
    if names > MAX_NAMES || symbols.iter().any(|symbol| symbol.kind() != SymbolKind::Count) {
        return Err(Reason::ManyNames);
    }
    counts.extend(symbols.into_iter().filter(|symbol| !groups.contains_key(symbol)));
    let taking = |(outcomes, _, count): &(GeneratingFunction, _, Symbol)| {
        outcomes.map(|effect| effect.plus(&Effect([(*count, 1)].into_iter().collect())))
    };
    let open = open.iter().map(taking).collect_vec();

    let (columns, stages) = stages(cells.logic, &counts, &groups, &whole, &open)?;
    let classes = whole.iter().map(|it| (&it.0, it.1)).chain(open.iter().map(|it| (it, names)));
    let range = |&column: &Symbol| {
        let ends = classes.clone().map(|(outcomes, members)| {
            let amounts = outcomes.0.keys().map(|effect| i64::from(effect.on(column)));
            amounts.fold([0, 0], |[a, b], it| [it.min(a), it.max(b)]).map(|it| it * members as i64)
        });
        ends.fold([0, 0], |[a, b], [least, most]| [a + least, b + most])
    };
    let ranges = columns.iter().map(range).collect_vec();
    let packing = Columns::new(&ranges).ok_or(Reason::ManyNames)?;
    let effort = &mut cells.logic.bdd.effort;
    let tallies =
        effort.metered(NAME_TABLE_STEPS.saturating_sub(effort.metered_steps()), |meter| {
            let mut total = Packed(vec![(packing.zero(), IBig::ONE)]);
            for (outcomes, members) in &whole {
                let member = packing.factor(amounts(outcomes, &columns, |_| 1));
                for _ in 0..*members {
                    let earlier = take(&mut total);
                    total.add_product(&member, &earlier, meter)?;
                }
            }
            for stage in &stages {
                for later in (0..groups[&stage.group]).rev() {
                    let kept = &columns[..if later == 0 { stage.kept } else { stage.form.len() }];
                    let new = open.iter().flat_map(|it| amounts(it, kept, |it| it.on(stage.group)));
                    total = place(&packing, total, stage, &packing.factor(new), kept.len(), meter)?;
                }
            }
            Ok(packing.unpack(total, counts.len(), meter)?)
        })?;
    let tallies = tallies.ok_or(Reason::ManyNames)?;
    let elevation = elevated.map(|size| Elevation {
        size,
        outcomes: amounts(&open[0], &counts, |_| 1),
        ranges: ranges[..counts.len()].to_vec(),
    });
    Ok(NameTable { counts, tallies, elevation })
}

/// What each outcome adds to `columns`, with its weight multiplied by `times` of its effect.
fn amounts(
    outcomes: &GeneratingFunction,
    columns: &[Symbol],
    times: impl Fn(&Effect) -> i32,
) -> Amounts {
    let row = |effect: &Effect| columns.iter().map(|&column| effect.on(column)).collect();
    let kept = outcomes.0.iter().filter(|(effect, _)| times(effect) != 0);
    kept.map(|(effect, weight)| (row(effect), weight * times(effect))).collect()
}

/// Places one name of `stage`, on a `new` member or on any taken one that fits it. Only the first
/// columns are `kept`. The others have the lowest bits, so the terms stay in order.
fn place(
    packing: &Columns,
    mut total: Packed,
    stage: &Stage,
    new: &Packed,
    kept: usize,
    meter: &mut Meter,
) -> Result<Packed, Fault> {
    meter.tick(4 * PACKED_TERM_STEP * total.0.len() as u64)?;
    reserve(total.bytes(), meter)?;
    let mut old = Vec::with_capacity(total.0.len());
    for (word, weight) in &mut total.0 {
        let fitting = stage.fitting(packing.values(*word));
        *word = packing.without(*word, kept..stage.form.len());
        old.extend((fitting != 0).then(|| (*word, &*weight * fitting)));
    }
    let mut next = Packed::sum(old);
    next.add_product(new, &Packed::sum(total.0), meter)?;
    Ok(next)
}
