//! The search for orders of magnitude that some path of tolerances could give to the multipliers.
//!
//! On any path, each constraint's positive terms have no lower a rank than its negative ones, and the
//! same rank if its multiplier grows. For defaults with tolerances of their own, the solutions are
//! the c-representations of Kern-Isberner.

use dashu::base::Signed;
use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::Budget;

use super::Attempt;
use super::simplex::{Column, Cone, dot};

/// A linear form in the unknowns: the growth of each multiplier, the power of each tolerance and,
/// last, the unit in which those are counted.
pub type Form = Vec<i64>;

/// For one of these lists, every form in it is at least 0.
pub type Choice = Vec<Vec<Column>>;

fn difference(left: &Form, right: &Form) -> Column {
    let entries = left.iter().zip(right).map(|(a, b)| a - b).enumerate();
    entries.filter(|entry| entry.1 != 0).map(|(place, entry)| (place, entry.into())).collect()
}

/// The least of `low` is at most the least of `high`.
pub fn at_most(low: &[Form], high: &[Form]) -> Choice {
    low.iter().map(|low| high.iter().map(|high| difference(high, low)).collect()).collect()
}

/// The conditions that every path meets.
pub struct Rankings {
    unknowns: usize,
    facts: Vec<Column>,
    choices: Vec<Choice>,
    /// That a multiplier grows only if its constraint binds. These are seldom what rules a case out.
    slackness: Vec<Choice>,
}

impl Rankings {
    pub fn new(multipliers: usize, tolerances: usize) -> Self {
        let unit = multipliers + tolerances;
        let growths = (0..multipliers).map(|place| vec![(place, IBig::ONE)]);
        let powers =
            (multipliers..unit).map(|place| vec![(place, IBig::ONE), (unit, IBig::NEG_ONE)]);
        let facts = growths.chain(powers).collect();
        Rankings { unknowns: unit + 1, facts, choices: Vec::new(), slackness: Vec::new() }
    }

    pub fn unknowns(&self) -> usize {
        self.unknowns
    }

    /// One unknown is at least `times` another.
    pub fn require(&mut self, high: usize, times: usize, low: usize) {
        self.facts.push(vec![(high, IBig::ONE), (low, -IBig::from(times))]);
    }

    /// That a multiplier does not grow.
    pub fn bounded(multiplier: usize) -> Vec<Column> {
        vec![vec![(multiplier, IBig::NEG_ONE)]]
    }

    /// Adds a constraint, by the ranks of its positive and its negative terms.
    pub fn constrain(&mut self, multiplier: usize, above: &[Form], below: &[Form]) {
        match at_most(below, above) {
            only if only.len() == 1 => self.facts.extend(only.concat()),
            choice => self.choices.push(choice),
        }
        self.slackness.push([at_most(above, below), vec![Self::bounded(multiplier)]].concat());
    }

    /// Values for the unknowns that also meet `goal`, if there are any.
    pub fn find(&self, goal: &Choice, budget: &Budget) -> Attempt<Option<Vec<IBig>>> {
        if goal.is_empty() {
            return Ok(None);
        }
        let mut target = vec![IBig::ZERO; self.unknowns];
        target[self.unknowns - 1] = IBig::NEG_ONE;
        self.branch(Cone::new(&target), &mut self.facts.iter().collect(), goal, budget)
    }

    fn branch<'a>(
        &'a self,
        mut cone: Cone,
        facts: &mut Vec<&'a Column>,
        goal: &'a Choice,
        budget: &Budget,
    ) -> Attempt<Option<Vec<IBig>>> {
        let broken = |values: &[IBig]| {
            budget.spend(100 * facts.len() as u64)?;
            let each = facts.iter().map(|&fact| (dot(values, fact), fact));
            Ok(each
                .filter(|pair| pair.0.is_negative())
                .min_by(|a, b| a.0.cmp(&b.0))
                .map(|pair| pair.1.clone()))
        };
        let Some(values) = cone.separate(broken, budget)? else { return Ok(None) };
        let size: usize = self.choices.iter().chain([goal]).map(Vec::len).sum();
        budget.spend((200 * size + 10 * self.unknowns * self.unknowns) as u64)?;
        let is_broken = |choice: &&Choice| {
            !choice.iter().any(|forms| forms.iter().all(|form| !dot(&values, form).is_negative()))
        };
        let lists = [std::slice::from_ref(goal), &self.choices, &self.slackness];
        let open = lists
            .into_iter()
            .find_map(|list| list.iter().filter(is_broken).min_by_key(|c| c.len()));
        let Some(choice) = open else { return Ok(Some(values)) };
        let shortfall = |forms: &&Vec<Column>| forms.iter().map(|form| -dot(&values, form)).max();
        for forms in choice.iter().sorted_by_cached_key(shortfall) {
            facts.extend(forms);
            if let Some(found) = self.branch(cone.clone(), facts, goal, budget)? {
                return Ok(Some(found));
            }
            facts.truncate(facts.len() - forms.len());
        }
        Ok(None)
    }
}
