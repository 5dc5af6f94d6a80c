//! The finding for each query.

use itertools::Itertools;
use worlds_base::{Budget, Meter, Wide};
use worlds_language::syntax::is_ground;
use worlds_language::{Formula, Term};
use worlds_method::explanation::Relational;
use worlds_method::{Belief, Consistency, Finding, Range};

use super::candidates::{Contest, Winners};
use super::describe::{description, vanishing_classes};
use super::typical::Readings;
use crate::halt::{Attempt, Halt, Obstacle, ensure};
use crate::optimum::Path;
use crate::question::Question;
use crate::tuning::{AGREEMENT, DEPENDENCE, ESTIMATE_MARGIN, MAX_SAMPLED_TOLERANCES, TIE};

/// The most queries for which the explanation gives the belief without the facts.
const MAX_PRIORS: usize = 10;

/// The winners along one path, and the belief in each query there.
struct Solution {
    winners: Winners,
    beliefs: Vec<Attempt<Readings>>,
}

/// The finding for each query.
pub fn findings(question: &Question, budget: &Budget) -> Attempt<Vec<Finding>> {
    let direct = Solution::along(question, &Path::Any, budget)?;
    let (winner, _) = &direct.winners.tied[0];
    let is_settled = |belief: &Readings| (belief[2] - belief[1]).abs() <= AGREEMENT;
    let is_steady = direct.is_steady();
    let mut sampled = None;
    let (notes, world) = (
        direct.winners.tied.iter().flat_map(|(winner, _)| vanishing_classes(question, winner)),
        description(question, winner),
    );
    let mut notes = notes.fold(Vec::new(), |mut notes, note| {
        notes.extend((!notes.contains(&note)).then_some(note));
        notes
    });
    let is_everywhere = |note: &Relational| {
        direct
            .winners
            .tied
            .iter()
            .all(|(winner, _)| vanishing_classes(question, winner).contains(note))
    };
    if !notes.iter().all(is_everywhere) {
        notes.insert(0, Relational::Alternatives);
    }
    let mut findings = Vec::new();
    for (i, belief) in direct.beliefs.iter().enumerate() {
        let finding = match belief {
            Ok(belief) if is_steady && is_settled(belief) => direct.settled(belief),
            Err(halt) if is_steady && !matches!(halt, Halt::Obstacle(Obstacle::TiedPeaks)) => {
                Err(*halt)
            }
            _ => match sampled.get_or_insert_with(|| sample_paths(question, budget)) {
                Ok(solutions) => across_paths(solutions, i),
                Err(halt) => Err(*halt),
            },
        };
        let mut finding = finding.unwrap_or_else(|halt| Finding::declined(halt.into()));
        finding.consistency = Consistency::Witnessed;
        if is_steady {
            finding.notes.extend(notes.iter().cloned().map(Into::into));
        }
        if is_steady && finding.belief().is_some() {
            finding.explanation.extend(world.iter().cloned().map(Into::into));
            finding.explanation.extend(direct.movement(question, i, budget).map(Into::into));
        }
        findings.push(finding);
    }
    Ok(findings)
}

/// Whether a query can share the circuit of the facts: it adds no link between elements.
fn is_local(query: &Formula) -> bool {
    let mut terms = Vec::new();
    query.visit_terms(&mut |term| terms.extend(is_ground(term).then_some(term)));
    let mut is_quantified = false;
    query.visit_terms(&mut |term| is_quantified |= matches!(term, Term::Var(_)));
    terms.iter().all_equal() && !is_quantified
}

impl Solution {
    fn along(question: &Question, path: &Path, budget: &Budget) -> Attempt<Self> {
        let allowance = || budget.with_steps(question.options.steps());
        let queries = &question.prepared.queries;
        let local = queries.iter().filter(|query| is_local(query)).collect_vec();
        let winners = Contest::run(question, path, &local, &mut Meter::new(&allowance()))?;
        let mut shared = 0..;
        let beliefs = queries.iter().map(|query| {
            let place = is_local(query).then(|| shared.next()).flatten();
            let beliefs = winners.tied.iter().map(|(winner, weighed)| {
                let belief = match place {
                    Some(place) => weighed.beliefs[place],
                    None => {
                        let facts = winner
                            .facts(question)
                            .into_iter()
                            .map(|fact| &fact.formula)
                            .collect_vec();
                        let weighed = winner.evidence(question).weigh(
                            &facts,
                            &[query],
                            &mut Meter::new(&allowance()),
                        )?;
                        weighed.and_then(|weighed| weighed.beliefs[0])
                    }
                };
                belief.ok_or(Halt::Obstacle(Obstacle::Quantifier))
            });
            mixture(&winners, &beliefs.collect::<Attempt<Vec<_>>>()?)
        });
        let beliefs = beliefs.collect();
        Ok(Solution { winners, beliefs })
    }

    /// Whether the same peaks win, and the facts keep their weight, at larger tolerances.
    fn is_steady(&self) -> bool {
        let is_kept = |weight: &Readings<Wide>| (weight[2] / weight[1]).ln().abs() < 1.0;
        !self.winners.is_contested
            && self.winners.tied.iter().all(|(_, weighed)| is_kept(&weighed.weight))
    }

    /// The finding for a belief that the tolerances do not move.
    fn settled(&self, belief: &Readings) -> Attempt<Finding> {
        let (value, drift) = (limit(belief), (belief[0] - belief[1]).abs());
        let is_linked = self.winners.tied[0].0.typical().model().is_linked();
        if self.winners.is_global && drift <= 10.0 * AGREEMENT {
            return Ok(Finding::proved(Belief::exactly(value)));
        }
        ensure(drift <= 2.0 * ESTIMATE_MARGIN, Obstacle::SlowLimit)?;
        let margin = if is_linked { ESTIMATE_MARGIN } else { drift.max(AGREEMENT) };
        let mut finding = Finding::estimated(Belief::Value(value, around(value, value, margin)));
        finding.notes.extend(
            (!self.winners.is_global).then(|| Relational::HighestFound { is_linked }.into()),
        );
        Ok(finding)
    }

    /// How the facts move the belief in a query.
    fn movement(&self, question: &Question, query: usize, budget: &Budget) -> Option<Relational> {
        let ([(winner, _)], Ok(belief)) = (&self.winners.tied[..], &self.beliefs[query]) else {
            return None;
        };
        let queries = &question.prepared.queries;
        if queries.len() > MAX_PRIORS || winner.facts(question).is_empty() {
            return None;
        }
        let allowance = budget.with_steps(question.options.steps() / 100);
        let prior =
            winner.evidence(question).weigh(&[], &[&queries[query]], &mut Meter::new(&allowance));
        Some(Relational::Evidence {
            before: limit(&prior.ok()??.beliefs[0]?),
            after: limit(belief),
        })
    }
}

/// The belief over tied peaks. Peaks that are mirror images have equally many worlds. Of others it is not
/// known which has more, so they must agree.
fn mixture(winners: &Winners, beliefs: &[Readings]) -> Attempt<Readings> {
    if beliefs
        .iter()
        .all(|belief| (0..3).all(|i| (belief[i] - beliefs[0][i]).abs() <= AGREEMENT / 4.0))
    {
        return Ok(beliefs[0]);
    }
    let prints: Option<Vec<_>> =
        winners.tied.iter().map(|(winner, _)| winner.typical().fingerprint()).collect();
    let is_alike = |a: &Vec<f64>, b: &Vec<f64>| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= TIE / 10.0)
    };
    ensure(
        prints.is_some_and(|prints| prints.iter().all(|print| is_alike(print, &prints[0]))),
        Obstacle::TiedPeaks,
    )?;
    Ok(std::array::from_fn(|i| {
        let weights = winners.tied.iter().map(|(_, weighed)| weighed.weight[i]);
        let total = weights.clone().fold(Wide::ZERO, |sum, weight| sum + weight);
        weights.zip(beliefs).map(|(weight, belief)| (weight / total).to_f64() * belief[i]).sum()
    }))
}

/// The limit that the readings of a belief point to, with the digits that can be trusted.
fn limit(belief: &Readings) -> f64 {
    let is_high = belief[1] > 0.5;
    let [coarse, sharp, loose] = belief.map(|belief| if is_high { 1.0 - belief } else { belief });
    let is_vanishing =
        sharp < AGREEMENT && coarse.max(loose) > 3.0 * sharp || is_high && sharp < 1e-12;
    let rounded = |value: f64, digits: i32| {
        format!("{value:.*}", digits.clamp(0, 300) as usize).parse().unwrap_or(value)
    };
    match is_vanishing || sharp <= 0.0 {
        true => f64::from(is_high),
        false => rounded(belief[1], 5 - sharp.log10().floor() as i32),
    }
}

fn around(lower: f64, upper: f64, margin: f64) -> Range {
    let tidy = |end: f64| (end.clamp(0.0, 1.0) * 1e9).round() / 1e9;
    Range::new(tidy(lower - margin), tidy(upper + margin))
}

/// The solutions on the path of equal tolerances, and on those where one is far above or below the rest.
fn sample_paths(question: &Question, budget: &Budget) -> Attempt<Vec<Solution>> {
    let theory = &question.prepared.theory;
    let count = theory.tolerances.len();
    let free = (0..count)
        .filter(|&i| question.options.tau.get(i).is_none_or(Option::is_none))
        .collect_vec();
    ensure(free.len() <= MAX_SAMPLED_TOLERANCES, Obstacle::ManyTolerances)?;
    let apart = free.iter().cartesian_product([[1, 3], [3, 1]]).filter(|_| free.len() > 1);
    let apart =
        apart.map(|(&one, powers)| (0..count).map(|i| powers[usize::from(i != one)]).collect_vec());
    let ranked = std::iter::once(vec![1; count]).chain(apart).map(|mut powers| {
        for &(stronger, weaker) in std::iter::repeat_n(&theory.priorities, count).flatten() {
            powers[stronger.0] = powers[stronger.0].max(3 * powers[weaker.0]);
        }
        powers
    });
    let paths = ranked.unique().collect_vec();
    // Exceptions to a default of a higher power would be too rare to be told from none.
    ensure(paths.iter().flatten().all(|&power| power <= 9), Obstacle::ManyTolerances)?;
    paths
        .into_iter()
        .map(|powers| Solution::along(question, &Path::Powers(powers), budget))
        .collect()
}

/// The estimate for one query from its beliefs on several paths.
fn across_paths(solutions: &[Solution], query: usize) -> Attempt<Finding> {
    let beliefs: Vec<Readings> =
        solutions.iter().map(|solution| solution.beliefs[query]).try_collect()?;
    let has_converged =
        |belief: &Readings| belief.iter().all(|other| (other - belief[1]).abs() <= ESTIMATE_MARGIN);
    let limits = beliefs.iter().filter(|belief| has_converged(belief)).map(limit).collect_vec();
    let (lower, upper) =
        limits.iter().copied().minmax().into_option().ok_or(Obstacle::SlowLimit)?;
    let mut finding = if upper - lower > DEPENDENCE {
        Finding::estimated(Belief::ToleranceDependent(Range::new(lower, upper)))
    } else {
        ensure(
            limits.len() == beliefs.len() && upper - lower <= ESTIMATE_MARGIN,
            Obstacle::SlowLimit,
        )?;
        Finding::estimated(Belief::Value(limits[0], around(lower, upper, ESTIMATE_MARGIN)))
    };
    finding.notes.push(Relational::SampledPaths(solutions.len()).into());
    Ok(finding)
}
