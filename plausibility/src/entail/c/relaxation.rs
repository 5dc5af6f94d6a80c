//! The linear constraints on the impacts, once some of the best worlds are chosen.

use dashu::integer::UBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::nogood::{Fact, Nogood, Owner, Rival};
use super::simplex::{Inequality, Tableau};

/// The unknowns are an impact for each cheap conditional, the rank of each owner's best world, and
/// a spare one for [`Relaxation::is_relative`].
pub struct Relaxation {
    /// The conditionals that the facts name, sorted. All others weigh too much to matter.
    pub cheap: Vec<usize>,
    /// Grouped by owner, in the order of choosing.
    facts: Vec<Fact>,
    rivals: Vec<Rival>,
    /// The owner of each inequality that comes from the facts. Those of the rivals follow them.
    owners: Vec<Owner>,
    tableau: Tableau,
}

impl Relaxation {
    pub fn new(facts: &[Fact]) -> Self {
        let named = facts.iter().flat_map(|&(owner, c)| match owner {
            Owner::Query => [c, c],
            Owner::Conditional(owner) => [c, owner],
        });
        let cheap = named.sorted_unstable().dedup().collect_vec();
        let (tableau, facts) = (Tableau::new(2 * cheap.len() + 2), facts.to_vec());
        let mut new = Relaxation { cheap, facts, rivals: Vec::new(), owners: Vec::new(), tableau };
        for (owner, inequality) in new.floors(&new.facts) {
            new.owners.push(owner);
            new.tableau.add(&inequality);
        }
        new
    }

    fn impact(&self, conditional: usize) -> Option<usize> {
        self.cheap.binary_search(&conditional).ok()
    }

    fn rank(&self, owner: Owner) -> usize {
        match owner {
            Owner::Conditional(c) => self.cheap.len() + self.impact(c).expect("it is cheap"),
            Owner::Query => 2 * self.cheap.len(),
        }
    }

    fn spare(&self) -> usize {
        2 * self.cheap.len() + 1
    }

    /// A chosen world ranks above the best verifying world of each conditional that it falsifies,
    /// and no lower than the sum of their impacts.
    fn floors(&self, facts: &[Fact]) -> Vec<(Owner, Inequality)> {
        let mut floors = Vec::new();
        for facts in facts.chunk_by(|a, b| a.0 == b.0) {
            let owner = facts[0].0;
            let floor = |small, strict| Inequality { small, large: vec![self.rank(owner)], strict };
            let ranks = facts.iter().map(|&(_, c)| self.rank(Owner::Conditional(c)));
            floors.extend(ranks.map(|rank| (owner, floor(vec![rank], true))));
            let impacts = facts.iter().filter_map(|&(_, c)| self.impact(c)).collect();
            floors.push((owner, floor(impacts, false)));
        }
        floors
    }

    /// A best world ranks below its rivals, or for the query no higher.
    fn ceiling(&self, rival: &Rival) -> Inequality {
        let large = rival.falsified.iter().filter_map(|&c| self.impact(c)).collect();
        let strict = rival.owner != Owner::Query;
        Inequality { small: vec![self.rank(rival.owner)], large, strict }
    }

    /// Whether a rival of this weight refutes `values` as a counterexample.
    pub fn upsets(&self, owner: Owner, weight: &UBig, values: &[UBig]) -> bool {
        let rank = &values[self.rank(owner)];
        if owner == Owner::Query { weight < rank } else { weight <= rank }
    }

    /// Adds the constraint of a rival that falsifies `falsified`, if `values` break it.
    pub fn cut(&mut self, owner: Owner, falsified: &[usize], values: &[UBig]) -> bool {
        let weight: Option<UBig> = falsified.iter().map(|&c| Some(&values[self.impact(c)?])).sum();
        let broken = weight.is_some_and(|weight| self.upsets(owner, &weight, values));
        if broken {
            let rival = Rival { owner, falsified: falsified.to_vec() };
            self.tableau.add(&self.ceiling(&rival));
            self.rivals.push(rival);
        }
        broken
    }

    /// Values for the unknowns, or a minimal set of facts that the same rivals rule out.
    pub fn solve(&mut self, budget: &Budget) -> Result<Result<Vec<UBig>, Nogood>, Stop> {
        let used = match self.tableau.solve(budget)? {
            Ok(values) => return Ok(Ok(values)),
            Err(used) => used,
        };
        let owners = used.iter().filter_map(|&i| self.owners.get(i)).collect_vec();
        let rivals =
            used.iter().filter_map(|&i| self.rivals.get(i.checked_sub(self.owners.len())?));
        let ceilings = rivals.clone().map(|rival| self.ceiling(rival)).collect_vec();
        let mut facts = self.facts.clone();
        facts.retain(|fact| owners.contains(&&fact.0));
        for at in (0..facts.len()).rev() {
            let fact = facts.remove(at);
            let floors = self.floors(&facts);
            if self.is_feasible(floors.iter().map(|floor| &floor.1).chain(&ceilings), budget)? {
                facts.insert(at, fact);
            }
        }
        let rivals = rivals.collect_vec();
        let shared =
            |rival: &Rival| self.latest(&facts).filter(|c| rival.falsified.contains(c)).count();
        let relative_to = match rivals.iter().position_max_by_key(|rival| shared(rival)) {
            Some(at) if self.is_relative(&facts, rivals[at], ceilings, at, budget)? => {
                Some(rivals[at].clone())
            }
            _ => None,
        };
        facts.sort_unstable();
        Ok(Err(Nogood { facts, relative_to }))
    }

    /// What `facts` say that the world chosen last falsifies.
    fn latest(&self, facts: &[Fact]) -> impl Iterator<Item = usize> {
        let owner = self.facts.last().map(|fact| fact.0);
        facts.iter().filter(move |fact| Some(fact.0) == owner).map(|fact| fact.1)
    }

    /// Whether the proof stands when what the world chosen last shares with `rival` is replaced by
    /// any other weight. `ceilings[at]` is the rival's.
    fn is_relative(
        &self,
        facts: &[Fact],
        rival: &Rival,
        mut ceilings: Vec<Inequality>,
        at: usize,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (shared, gained): (Vec<usize>, Vec<usize>) =
            self.latest(facts).partition(|c| rival.falsified.contains(c));
        let Some(&(owner, _)) = facts.last().filter(|_| !shared.is_empty()) else {
            return Ok(false);
        };
        let with_spare = |set: Vec<usize>| {
            set.into_iter().filter_map(|c| self.impact(c)).chain([self.spare()]).collect()
        };
        ceilings[at].large =
            with_spare(rival.falsified.iter().copied().filter(|c| !shared.contains(c)).collect());
        ceilings.push(Inequality {
            small: with_spare(gained),
            large: vec![self.rank(owner)],
            strict: false,
        });
        let rest = facts.iter().filter(|fact| fact.0 != owner || !shared.contains(&fact.1));
        let floors = self.floors(&rest.copied().collect_vec());
        Ok(!self.is_feasible(floors.iter().map(|floor| &floor.1).chain(&ceilings), budget)?)
    }

    fn is_feasible<'i>(
        &self,
        system: impl Iterator<Item = &'i Inequality>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let mut tableau = Tableau::new(self.spare() + 1);
        system.for_each(|inequality| tableau.add(inequality));
        Ok(tableau.solve(budget)?.is_ok())
    }
}
