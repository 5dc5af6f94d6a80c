//! The limit by maximum entropy, against derived answers, exact counts and its own fixed tolerances.

mod generate;

use std::time::Duration;

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::{Theory, Tolerances};
use worlds_lifted::LiftedCounter;
use worlds_method::{Basis, Consistency, Limit, Options, Verdict};

use generate::Writer;
use worlds_testing::seeds;
use worlds_testing::{example, table};

fn solve(theory: &Theory, options: &Options) -> Vec<Limit> {
    let findings = worlds_maxent::find(theory, options, &Budget::unlimited()).unwrap();
    let each = theory.queries.iter().zip_eq(&findings);
    each.map(|(query, finding)| Limit::new(query, Basis::MaximumEntropy, finding)).collect()
}

fn limits(text: &str) -> Vec<Limit> {
    solve(&Theory::from_text(text).unwrap(), &Options::default())
}

fn fixed(tau: Vec<RBig>) -> Options {
    let tau = tau.into_iter().map(Some).collect();
    Options { tau, effort: Duration::from_millis(300), ..Options::default() }
}

fn assert_proved(limit: &Limit, value: f64) {
    assert_eq!((limit.verdict, limit.proved), (Verdict::Value, true), "{limit:?}");
    assert!((limit.estimate.unwrap() - value).abs() < 1e-6, "expected {value}: {limit:?}");
}

/// How far a belief is outside a limit's range.
fn distance(limit: &Limit, belief: f64) -> f64 {
    (limit.lower.unwrap() - belief).max(belief - limit.upper.unwrap()).max(0.0)
}

fn verdict(limit: &Limit) -> String {
    format!("{:?}", limit.verdict).replace("Dependent", "-dependent").to_lowercase()
}

#[test]
fn every_unary_example_has_its_derived_limit() {
    let mut checked = 0;
    for row in table("limits.tsv") {
        let theory =
            Theory::from_text(&std::fs::read_to_string(example(&row[0])).unwrap()).unwrap();
        if worlds_maxent::consistency(&theory, &Options::default(), &Budget::unlimited()).is_err() {
            continue;
        }
        let limits = solve(&theory, &Options::default());
        let limit = &limits[row[1].parse::<usize>().unwrap() - 1];
        assert_eq!((verdict(limit), limit.proved), (row[2].clone(), true), "{row:?}");
        row[3].parse().into_iter().for_each(|value| assert_proved(limit, value));
        checked += 1;
    }
    assert_eq!(checked, 35);
}

/// Each query in the file ends with its answer: a value, a verdict, or a verdict and a range. It
/// must be proved, unless it is unknown or follows the word "estimated".
#[test]
fn traps_have_their_derived_answers() {
    let number = |text: &str| worlds_base::number::parse_rational(text).map(|n| n.to_f64().value());
    let mut faults = Vec::new();
    for text in include_str!("traps.txt").split("\n\n") {
        let answers = text.lines().filter_map(|line| line.strip_prefix("query ")?.split_once("# "));
        for (limit, (_, answer)) in limits(text).iter().zip_eq(answers) {
            let is_proved = !answer.starts_with("estimated") && !answer.starts_with("unknown");
            let mut words = answer.trim_start_matches("estimated ").split(' ');
            let first = words.next().unwrap();
            // Only a belief of exactly 0 or 1 may be reported as that.
            let is_near = |found: Option<f64>, value: f64| {
                found.is_some_and(|found| (found - value).abs() <= 1e-6 * value.min(1.0 - value))
            };
            let is_right = match number(first) {
                Ok(value) => {
                    is_near(limit.estimate, value) && (is_proved || limit.lower < limit.upper)
                }
                Err(_) => {
                    let mut ends = [limit.lower, limit.upper].into_iter().zip(words);
                    first == verdict(limit)
                        && ends.all(|(end, word)| is_near(end, number(word).unwrap()))
                }
            };
            if !is_right || limit.proved != is_proved {
                faults.push(format!("{text}\n{limit:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_fixed_tolerance_puts_the_optimum_on_the_edge_of_its_window() {
    let theory =
        Theory::from_text(&std::fs::read_to_string(example("hepatitis")).unwrap()).unwrap();
    for (tau, value) in [("1/20", 0.75), ("1/1000", 0.799), ("2/5", 0.5), ("0", 0.8)] {
        let limit = &solve(&theory, &fixed(vec![tau.parse().unwrap()]))[0];
        assert_proved(limit, value);
        assert!(!limit.explanation.concat().contains("shrink"), "{limit:?}");
    }
}

#[test]
fn a_relation_is_refused_by_name() {
    let theory = Theory::from_text("P(A)\nquery Likes(A, A)").unwrap();
    let error =
        worlds_maxent::find(&theory, &Options::default(), &Budget::unlimited()).unwrap_err();
    assert!(error.to_string().contains("`Likes` is a relation"), "{error}");
}

#[test]
fn sizes_without_worlds_are_noted_and_leave_consistency_open() {
    let theory = Theory::from_text("||P(x)||_x = 5/12\nquery P(A)").unwrap();
    assert!(solve(&theory, &Options::default())[0].notes[0].contains("multiples of 12"));
    assert_eq!(
        worlds_maxent::consistency(&theory, &Options::default(), &Budget::unlimited()).unwrap(),
        None
    );
}

#[test]
fn two_hundred_predicates_along_a_tree_give_the_bayesian_network() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut lines = vec!["||P0(x)||_x ~= 0.3".to_owned(), "query P0(A)".to_owned()];
    // The chance of the evidence below each predicate, when it is true and when it is false.
    let mut likelihoods = [[1.0; 2]; 200];
    for child in (1..200).rev() {
        let parent = random.random_range(0..child);
        if child % 9 == 0 {
            lines.push(format!("P{child}(A)"));
            likelihoods[child][1] = 0.0;
        }
        for (place, sign) in ["", "not"].into_iter().enumerate() {
            let chance = f64::from(random.random_range(2..99)) / 100.0;
            lines.push(format!("||P{child}(x) | {sign} P{parent}(x)||_x ~= {chance}"));
            let [if_true, if_false] = likelihoods[child];
            likelihoods[parent][place] *= chance * if_true + (1.0 - chance) * if_false;
        }
    }
    let [if_true, if_false] = likelihoods[0];
    assert_proved(&limits(&lines.join("\n"))[0], 0.3 * if_true / (0.3 * if_true + 0.7 * if_false));
}

#[test]
fn a_diagnosis_with_thirty_attributes_is_naive_bayes_and_takes_little_work() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let (mut lines, mut odds) = (vec!["||D(x)||_x ~= 0.01\nquery D(Ann)".to_owned()], 1.0 / 99.0);
    for attribute in 0..30 {
        let values = [0, 1, 2, 3, 4].map(|value| format!("A{attribute}v{value}(x)"));
        let pairs = values.iter().array_combinations().map(|[a, b]| format!("not ({a} and {b})"));
        lines.push(format!("forall x (({}) and {})", values.join(" or "), pairs.format(" and ")));
        let found = random.random_range(0..5);
        lines.push(values[found].replace("(x)", "(Ann)"));
        for (sign, power) in [("", 1), ("not", -1)] {
            let percents: [u32; 4] = [(); 4].map(|()| random.random_range(3..24));
            let each = values.iter().zip(percents);
            lines.extend(each.map(|(value, p)| format!("||{value} | {sign} D(x)||_x ~= {p}/100")));
            let percent =
                percents.get(found).copied().unwrap_or(100 - percents.iter().sum::<u32>());
            odds *= f64::from(percent).powi(power);
        }
    }
    let options = Options { effort: Duration::from_millis(100), ..Options::default() };
    let theory = Theory::from_text(&lines.join("\n")).unwrap();
    assert_proved(&solve(&theory, &options)[0], odds / (1.0 + odds));
}

/// A bounded class of k members raises a tolerance to the power k, which no sample could follow.
#[test]
fn the_lower_order_wins_whatever_the_sizes_and_constants() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for _ in 0..20 {
        let [left, cost] = [(); 2].map(|()| random.random_range(1..60));
        let right = (left * cost + random.random_range(-1..=1i32)).max(1);
        let tiny = random.random_range(1..200);
        // A P has order 1, and a Q has order `cost` and a constant that is far from 1.
        let text = format!(
            "||P(x)||_x + {cost} * ||Q(x)||_x ~=_1 0\n1e-{tiny} * ||R(x)||_x >= ||U(x)||_x
             exists={left} x S(x)\nexists={right} x T(x)\nforall x not (S(x) and T(x))
             Left -> forall x (S(x) -> Q(x) and U(x))\nnot Left -> forall x (T(x) -> P(x))
             query Left\nquery not Left"
        );
        let [yes, no] = [0, 1].map(|query| limits(&text)[query].clone());
        assert!(yes.proved && no.proved, "{text}\n{yes:?}");
        let [yes, no] = [yes, no].map(|limit| limit.estimate.unwrap());
        assert!((yes + no - 1.0).abs() < 1e-8, "{text}");
        assert_eq!([yes == 1.0, yes == 0.0], [left * cost < right, left * cost > right], "{text}");
    }
}

#[test]
fn thirty_overlapping_statistics_are_all_reproduced() {
    // The statistics of a mixture of two product distributions are consistent, and fit no tree.
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let chances: [[f64; 14]; 2] =
        [(); 2].map(|()| [(); 14].map(|()| random.random_range(0.1..0.9)));
    let share = |all: &[usize]| {
        chances.iter().map(|c| all.iter().map(|&p| c[p]).product::<f64>()).sum::<f64>()
    };
    let (mut lines, mut values) = (Vec::new(), Vec::new());
    for name in 0..30 {
        let chosen = rand::seq::index::sample(&mut random, 14, 3).into_vec();
        let (value, [a, b, c]) =
            (share(&chosen) / share(&chosen[1..]), [0, 1, 2].map(|at| chosen[at]));
        lines.push(format!("||P{a}(x) | P{b}(x) and P{c}(x)||_x ~= {value:.8}"));
        lines.push(format!("P{b}(C{name}) and P{c}(C{name})\nquery P{a}(C{name})"));
        values.push(value);
    }
    limits(&lines.join("\n"))
        .iter()
        .zip_eq(values)
        .for_each(|(limit, value)| assert_proved(limit, value));
}

#[test]
fn exceptions_to_exceptions_keep_their_orders_of_magnitude() {
    for arrow in ["~>", "~>_shared"] {
        let level = |k: usize| {
            let sign = ["", "not"][k % 2];
            format!("forall x (C{}(x) -> C{k}(x))\nC{k}(x) {arrow} {sign} F(x)\n", k + 1)
        };
        let text = (0..20).map(level).join("")
            + &format!("C0(x) {arrow} W(x)\nC19(A)\nquery F(A)\nquery W(A)");
        limits(&text)
            .iter()
            .zip_eq([0.0, 1.0])
            .for_each(|(limit, value)| assert_proved(limit, value));
    }
}

#[test]
fn a_belief_is_zero_only_if_it_vanishes() {
    for arrow in ["~>", "~>_shared"] {
        let rare = (0..40).map(|k| format!("X{k}(C)")).join(" and ");
        let text = format!(
            "B(x) {arrow} F(x)\nP(x) {arrow} B(x)\nP(x) {arrow} not F(x)\nP(C) and F(C)\nP(D)
             query {rare}\nquery not ({rare})\nquery F(D) and {rare}\nquery F(D) or {rare}"
        );
        let tiny = 0.5f64.powi(40);
        for (limit, value) in limits(&text).iter().zip_eq([tiny, 1.0 - tiny, 0.0, tiny]) {
            assert!((limit.estimate.unwrap() - value).abs() <= 1e-3 * value.min(tiny), "{limit:?}");
        }
    }
}

/// What is said of all paths must hold at tiny fixed tolerances, which take none of that reasoning.
#[test]
fn a_limit_holds_at_tiny_tolerances_of_any_orders() {
    let mut compared = 0;
    for seed in seeds(400) {
        let mut writer = Writer::new(seed, 3 + seed as usize % 3);
        let text = if seed % 2 == 0 { writer.defaults() } else { writer.mixed() };
        let (theory, mut random) =
            (Theory::from_text(&text).unwrap(), ChaCha8Rng::seed_from_u64(seed));
        let limits = solve(&theory, &fixed(Vec::new()));
        let mut powers = theory.tolerances.iter().map(|_| random.random_range(1..=5)).collect_vec();
        theory.priorities.iter().for_each(|(strong, weak)| powers[strong.0] += 12 * powers[weak.0]);
        let tau = |power: usize| {
            RBig::from_parts(random.random_range(1..9).into(), UBig::ONE << (60 * power))
        };
        for (limit, near) in
            limits.iter().zip(solve(&theory, &fixed(powers.into_iter().map(tau).collect())))
        {
            let agrees = match (limit.verdict, near.verdict) {
                (_, Verdict::Unknown) | (Verdict::ToleranceDependent | Verdict::Oscillates, _) => {
                    continue;
                }
                (Verdict::Inconsistent, verdict) => verdict == Verdict::Inconsistent,
                (_, Verdict::Inconsistent) => limit.consistency != Consistency::Proved,
                _ => {
                    distance(limit, near.lower.unwrap()).max(distance(limit, near.upper.unwrap()))
                        < 1e-3
                }
            };
            assert!(agrees, "seed {seed}\n{text}\n{limit:?}\n{near:?}");
            compared += 1;
        }
    }
    assert!(compared > 600, "{compared}");
}

/// The belief in each query at each size, or `None` where there are no worlds.
fn beliefs(
    plan: &LiftedCounter,
    sizes: &[usize],
    tolerances: &[Tolerances],
    allowance: f64,
) -> Option<Vec<Option<Vec<f64>>>> {
    let budget = Budget::unlimited().with_steps(100 * allowance as u64);
    let at = |&n: &usize| {
        let counts = plan.estimate(n, tolerances, &budget).ok()?.remove(0);
        let beliefs = counts.queries.iter().map(|&worlds| (worlds / counts.kb).to_f64());
        Some((!counts.kb.is_zero()).then(|| beliefs.collect()))
    };
    sizes.iter().map(at).collect()
}

/// The number of beliefs that agree with the limit, or the evidence against it. The counts must be
/// near the limit at the largest size that costs less than `allowance`, or closing in on it.
fn compare_with_counts(seed: u64, allowance: f64) -> Option<Result<usize, String>> {
    let mut writer = Writer::new(seed, 2 + seed as usize % 2);
    let text = if seed.is_multiple_of(5) { writer.defaults() } else { writer.mixed() };
    let theory = Theory::from_text(&text).unwrap();
    let tau = |index: usize| {
        RBig::from_parts(1.into(), [10u8, 6, 15][(seed as usize + index) % 3].into())
    };
    let setting = [Tolerances((0..theory.tolerances.len()).map(tau).collect())];
    let plan = LiftedCounter::new(&theory).ok()?;
    let mut sizes = [3840, 1920, 960, 480, 240].into_iter();
    let n = sizes.find(|&n| plan.estimate_cost(n, &setting, &Budget::unlimited()) < allowance)?;
    let counted = beliefs(&plan, &[n / 4, n, n / 4 + 1, n + 1], &setting, allowance)?;
    let options = fixed(setting[0].0.clone());
    let has_worlds = worlds_maxent::consistency(&theory, &options, &Budget::unlimited()).unwrap();
    let mut is_right =
        has_worlds.is_none_or(|has| [1, 3].map(|at| counted[at].is_some()) == [has; 2]);
    let (limits, mut compared) = (solve(&theory, &options), 0);
    for (query, limit) in limits.iter().enumerate() {
        if limit.verdict == Verdict::Inconsistent {
            is_right &= has_worlds == Some(false);
            continue;
        }
        for (small, large) in counted.iter().tuples() {
            let Some(large) = large else { continue };
            let error = distance(limit, large[query]);
            let is_closing = small.as_ref().is_none_or(|small| {
                let before = distance(limit, small[query]);
                // A comparison that is nearly a tie leaves 1/2 like √N, so the lead doubles.
                let is_leaving = limit.estimate.is_some_and(|value| value.fract() == 0.0)
                    && 0.5 - error > (1.5 * (0.5 - before)).max(0.05);
                error < 0.8 * before || is_leaving
            });
            is_right &= error < 0.01 || is_closing;
            compared += usize::from(limit.verdict == Verdict::Value && error < 0.01);
        }
    }
    let found = limits.iter().map(|limit| (limit.verdict, limit.lower, limit.upper)).collect_vec();
    Some(is_right.then_some(compared).ok_or_else(|| {
        format!("seed {seed}, N = {n}, {setting:?}\n{text}{found:?}, {has_worlds:?}\n{counted:.3?}")
    }))
}

#[test]
fn exact_counts_approach_the_limit_at_a_fixed_tolerance() {
    // Its chain of exceptions needs 14 · 6 · 6 = 504 elements, which is past what is counted.
    let late = 3115;
    let outcomes = seeds(100).filter(|&seed| seed != late).filter_map(|seed| {
        let at_larger_sizes = |fault| compare_with_counts(seed, 3e8).unwrap_or(Err(fault));
        Some(compare_with_counts(seed, 1e7)?.or_else(at_larger_sizes))
    });
    let (compared, faults): (Vec<usize>, Vec<String>) = outcomes.partition_result();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(compared.iter().sum::<usize>() > 120, "{compared:?}");
}
