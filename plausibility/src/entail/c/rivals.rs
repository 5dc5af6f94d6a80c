//! The worlds that bound the rank of a best one, found as they are needed.

use dashu::integer::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use varisat::Lit;
use worlds_base::Stop;

use super::nogood::Owner;
use super::relaxation::Relaxation;
use crate::entail::question::Question;

#[derive(Default)]
pub struct Rivals(FxHashMap<Owner, Family>);

/// What is known of the rivals of one owner.
#[derive(Default)]
struct Family {
    /// Minimal sets that they falsify, smallest first.
    known: Vec<Vec<usize>>,
    /// Sets of which each falsifies a member.
    cores: Vec<Vec<usize>>,
}

impl Rivals {
    /// Adds constraints that `values` break, from known rivals if it can. False if there is none.
    pub fn cut(
        &mut self,
        relaxation: &mut Relaxation,
        values: &[UBig],
        question: &mut Question,
    ) -> Result<bool, Stop> {
        let conditionals = relaxation.cheap.iter().map(|&c| Owner::Conditional(c));
        let owners = [Owner::Query].into_iter().chain(conditionals).collect_vec();
        let mut cut = false;
        for (&owner, family) in owners.iter().filter_map(|o| Some((o, self.0.get(o)?))) {
            cut |= family.known.iter().any(|rival| relaxation.cut(owner, rival, values));
        }
        if cut {
            return Ok(true);
        }
        let mut impacts = vec![None; question.base.conditionals.len()];
        relaxation.cheap.iter().zip(values).for_each(|(&c, impact)| impacts[c] = Some(impact));
        for owner in owners {
            let Some(most) = relaxation.heaviest_upset(owner, values) else { continue };
            let family = self.0.entry(owner).or_default();
            let side = owner.other_side(question, &[]);
            let mut hunt =
                Hunt { question, side, cores: &mut family.cores, prices: impacts.clone() };
            if let Some(rival) = hunt.run(&most)? {
                relaxation.cut(owner, &rival, values);
                let at = family.known.partition_point(|known| known.len() <= rival.len());
                family.known.insert(at, rival);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The search for a light rival, by branching on which member of a core it falsifies.
struct Hunt<'h, 'a> {
    question: &'h mut Question<'a>,
    side: Lit,
    cores: &'h mut Vec<Vec<usize>>,
    /// What it costs to falsify each conditional: 0 once it is paid for, and `None` if forbidden.
    prices: Vec<Option<&'h UBig>>,
}

static FREE: UBig = UBig::ZERO;

impl Hunt<'_, '_> {
    /// The minimal set of a rival that costs at most `money`.
    fn run(&mut self, money: &UBig) -> Result<Option<Vec<usize>>, Stop> {
        self.question.budget.spend(10 * self.cores.len() as u64)?;
        let within = |most: &UBig| {
            self.prices.iter().map(|price| price.is_some_and(|p| p <= most)).collect_vec()
        };
        let (free, affordable) = (within(&FREE), within(money));
        let (is_free, is_affordable) = (|c: &usize| free[*c], |c: &usize| affordable[*c]);
        let mut options: Option<Vec<usize>> = None;
        for (at, core) in
            self.cores.iter().enumerate().filter(|(_, core)| !core.iter().any(is_free))
        {
            let count = core.iter().filter(|c| is_affordable(c)).count();
            if count == 0 {
                self.cores[..=at].rotate_right(1);
                return Ok(None);
            }
            if options.as_ref().is_none_or(|fewest| count < fewest.len()) {
                options = Some(core.iter().copied().filter(is_affordable).collect());
            }
        }
        let Some(options) = options else {
            // What cannot be afforded is assumed first, so that a core keeps to it if it can.
            let (free, kept): (Vec<usize>, Vec<usize>) = (0..self.prices.len()).partition(is_free);
            let kept = kept.into_iter().sorted_by_key(is_affordable).collect_vec();
            let oracle = &mut self.question.oracle;
            let mut assumptions = [vec![self.side], oracle.keeping(kept.clone())].concat();
            if let Some(world) = oracle.solve(&assumptions)? {
                return Ok(Some(oracle.shrink(world, &free, &mut assumptions)?.falsified));
            }
            self.cores.push(oracle.blamed(kept));
            return self.run(money);
        };
        let before = self.prices.clone();
        for c in options {
            let price = self.prices[c].replace(&FREE).expect("it is affordable");
            if let Some(rival) = self.run(&(money - price))? {
                return Ok(Some(rival));
            }
            self.prices[c] = None;
        }
        self.prices = before;
        Ok(None)
    }
}
