//! Intervals against exact beliefs.

mod shapes;

use shapes::{Case, shapes};
use worlds_base::Budget;
use worlds_language::{Theory, Tolerances};
use worlds_montecarlo::{Doubt, Estimate, Sampling};
use worlds_testing::seeds;

/// Checks that most cases get intervals, and that each holds the truth once it is made twice as wide.
/// A right engine then fails with a chance of about one in 10,000 for each.
fn check(cases: impl Iterator<Item = Case>, steps: u64) {
    check_to_width(cases, steps, 0.03);
}

fn check_to_width(cases: impl Iterator<Item = Case>, steps: u64, width: f64) {
    let (mut asked, mut answered) = (0, 0);
    for (case, seed) in cases.zip(0..) {
        let estimate = case.sample(Sampling { seed, width }, steps);
        for (belief, truth) in estimate.beliefs.iter().zip(&case.truth) {
            asked += 1;
            if let Ok(it) = belief {
                let margin = it.width() / 2.0;
                let is_held = (it.lower - margin..=it.upper + margin).contains(truth);
                assert!(is_held, "{}\n{it:?} misses {truth}", case.text);
                answered += 1;
            }
        }
    }
    assert!(asked > 0 && 10 * answered >= 9 * asked, "{answered} of {asked} were answered");
}

#[test]
fn intervals_hold_the_truth_in_the_whole_language() {
    check(seeds(50).filter_map(|seed| Case::random(seed % 2 == 1, seed)), 100_000_000);
}

#[test]
fn intervals_hold_the_truth_for_each_shape() {
    let shapes = shapes(include_str!("shapes/development.txt"));
    let small = |shape| (0..).filter_map(move |it| Case::of_shape(shape, it)).find(|it| it.n <= 15);
    check(shapes.into_iter().filter_map(small), 250_000_000);
}

fn sample(text: &str, n: usize, steps: u64) -> Estimate {
    let (theory, budget) =
        (Theory::from_text(text).unwrap(), Budget::unlimited().with_steps(steps));
    Sampling::default().sample(&theory, n, &Tolerances::default(), &budget).unwrap()
}

#[test]
fn the_threads_do_not_change_an_estimate() {
    let text = "forall x exists=2 y R(x, y)\nR(A, B)\nP(A) or forall x R(x, B)\nquery R(B, A)";
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| sample(text, 5, 100_000_000)).beliefs[0].clone().unwrap()
    });
    assert_eq!(one, three);
}

#[test]
fn with_no_world_the_hardest_statement_is_named() {
    let estimate = sample("exists x Q(x)\n||P(x)||_x = 0.5\nquery P(A)", 7, 50_000_000);
    let doubt = estimate.beliefs[0].clone().unwrap_err();
    assert!(doubt.to_string().contains("`||P(x)||_x = 0.5`"), "{doubt}");
}

/// Each patient who becomes a drug adds entropy, but the statistic can hold only of twenty or more.
#[test]
fn worlds_are_found_and_kept_where_entropy_leads_away_from_them() {
    let text = "forall x (Patient(x) <-> not Drug(x))
                forall p, d (Takes(p, d) -> Patient(p) and Drug(d))
                forall d, e (Interacts(d, e) -> Drug(d) and Drug(e))
                0.04 <= ||Adverse(p) | Patient(p)||_p <= 0.05
                Patient(Mona)
                query Adverse(Mona)";
    let belief = sample(text, 40, 3_000_000_000).beliefs[0].clone().unwrap();
    assert!(belief.lower <= 0.05 && 0.05 <= belief.upper && belief.width() < 0.05, "{belief}");
}

/// These worlds are too large to temper, so they are swept with thinning and excursions are capped.
#[test]
fn large_worlds_agree_with_lifted_counts() {
    let shapes = [
        "30 1/100\n||R(x, y)||_{x,y} ~= «0.04; 0.93»\nquery R(A, B)\nquery exists y R(A, y)",
        "40 1/50\nforall x, y (R(x, y) -> R(y, x))\n||R(x, y)||_{x,y} ~= «0.05; 0.2»
         query R(A, A)\nquery exists>=3 y R(A, y)",
    ];
    let case = |(shape, seed)| Case::of_shape(("large", shape), seed).unwrap();
    check(shapes.into_iter().flat_map(|it| [(it, 0), (it, 1)]).map(case), 500_000_000);
}

/// No condition reads `R` here, so it is swept by its change statistics. The small worlds are tempered.
#[test]
fn weighted_relations_agree_with_exact_counts() {
    let small = "4 0 «1/2; 3/2» «1/5; 1; 3»
        forall x, y, z (T(x, y, z) <-> R(x, y) and «R(y, z); not R(z, y)» and «R(x, z); x != z; P(z)»)
        «true; forall x, y (R(x, y) -> R(y, x)); forall x, y (R(x, y) -> R(y, x) and x != y)»
        «true; R(A, B); R(A, B) and not R(B, C)»
        query R(B, A)\nquery R(A, A)\nquery ||T(x, y, z)||_{x,y,z} > 0.05";
    let large = "«40; 70» 0 «1/3; 2» «1/30; 1/2; 9»
        forall x, y (T(x, y) <-> R(x, y) and «R(y, x); not R(y, x); R(x, x)»)
        «true; forall x not R(x, x); R(A, B)»
        query R(B, A)\nquery R(A, A)\nquery exists>=3 y R(C, y)";
    let cases =
        |shape, count| seeds(count).filter_map(move |it| Case::of_shape(("weighted", shape), it));
    check_to_width(cases(small, 8).chain(cases(large, 5)), 240_000_000, 0.01);
}

#[test]
fn names_with_rules_of_their_own_can_coincide() {
    let text = "forall x R(A, x)\nforall x R(x, B)\nquery A = B";
    let belief = sample(text, 30, 600_000_000).beliefs[0].clone().unwrap();
    assert!((belief.lower..belief.upper).contains(&(1.0 / 30.0)), "{belief}");
}

/// `P` holds of all but B, or with a weight of 1/N of just one element that has two names.
#[test]
fn a_phase_that_the_facts_make_hard_to_enter_is_not_missed() {
    let text = "forall x, y (R(x, y) and P(x) -> P(y))\nP(A) and P(D) and not P(B)\nquery P(C)";
    let belief = sample(text, 30, 600_000_000).beliefs.remove(0);
    assert!(
        belief.clone().ok().is_none_or(|it| it.lower < 0.9356 && 0.9355 < it.upper),
        "{belief:?}"
    );
}

#[test]
fn phases_that_no_chain_can_cross_give_no_number() {
    let text = "||R(x, y)||_{x,y} <= 0.2 or ||R(x, y)||_{x,y} >= 0.8\nquery R(A, B)";
    let estimate = sample(text, 50, 700_000_000);
    assert!(matches!(estimate.beliefs[0], Err(Doubt::Disagreement)), "{estimate:?}");
}

/// No chain finds these phases by chance. Those of the soft rules have nearly all the weight.
#[test]
fn a_hidden_phase_gives_no_wrong_interval() {
    let rules = [
        (700, r"\forall X: (\forall Y: (R(X,Y)))", 30),
        (700, r"\forall X: (\exists_{=1} Y: (R(X,Y)))", 30),
        (400, r"\forall X: (\exists_{=2} Y: (~R(X,Y)))", 20),
    ];
    let weighted = rules.map(|(weight, rule, n)| {
        let text = format!("{weight} {rule}\nthing = {n}\n? {rule}");
        Case::of_shape(("hidden.mln", &text), 0).unwrap()
    });
    let text = "26 0
        (forall x, y not R(x, y)) or ||R(x, y)||_{x,y} >= 0.9985 or (forall x, y (R(x, y) <-> P(x)))
        query R(A, B)\nquery R(A, B) <-> R(A, C)";
    let split = Case::of_shape(("hidden", text), 0).unwrap();
    for (case, seed) in weighted.into_iter().chain([split]).zip(0..) {
        let estimate = case.sample(Sampling { seed, ..Sampling::default() }, 400_000_000);
        for (belief, truth) in estimate.beliefs.iter().zip(&case.truth) {
            let is_right = match belief {
                Ok(it) => it.lower - 1e-9 <= *truth && *truth <= it.upper + 1e-9,
                Err(doubt) => matches!(doubt, Doubt::Disagreement),
            };
            assert!(is_right, "{}\n{belief:?} misses {truth}", case.text);
        }
    }
}

/// Nearly all the weight is where `P` and `S` are full and `Q` is empty. The second rule bars the way.
#[test]
fn a_phase_that_one_soft_rule_holds_together_is_not_missed() {
    let both = "P(x) ^ !Q(x) ^ S(x) ^ P(y) ^ !Q(y) ^ S(y)";
    let rules = [format!("0.4 {both}"), format!("-0.45 !({both} ^ x != y)")];
    for (rule, seed) in rules.iter().flat_map(|rule| [(rule, 0), (rule, 1)]) {
        let text = format!(
            "t = 30 {{A}}\nP(t)\nQ(t)\nS(t)\nR(t, t)
             {rule}\n-9 P(x) ^ !Q(x) ^ S(x)\n0.01 R(x, y) ^ P(x)\n? P(A)"
        );
        let case = Case::of_shape(("barred.mln", &text), 0).unwrap();
        let belief = case.sample(Sampling { seed, width: 0.03 }, 300_000_000).beliefs.remove(0);
        assert!(case.truth[0] > 0.9999);
        let is_right = matches!(belief, Err(Doubt::Disagreement))
            || belief.as_ref().is_ok_and(|it| it.upper >= case.truth[0]);
        assert!(is_right, "{text}\n{belief:?}");
    }
}

/// `E` mentions no name, but reads a table that a statement keeps, and that changes when `A` moves.
#[test]
fn every_part_of_a_query_follows_the_names() {
    let text = "D <-> exists y R(A, y)\nE <-> exists x (S(x) and D)\nD or P(B)
                query E and not exists y R(A, y)";
    assert_eq!(sample(text, 2, 100_000_000).beliefs[0].clone().unwrap().probability, 0.0);
}

/// A run that starts in a case must be able to leave it, and to agree with the others.
#[test]
fn a_rare_case_that_is_no_phase_does_not_cost_the_answer() {
    let text = "30 0\n(forall x, y R(x, y)) or P(A)\nquery R(A, B)";
    check(Case::of_shape(("rare", text), 0).into_iter(), 600_000_000);
}

/// A move that is not reversible shows most where a few worlds are all that there is.
#[test]
fn a_name_of_a_listed_sort_moves_without_bias() {
    for (text, truth) in [
        (
            "Beats(Mine, Red)\nBeats(Red, Red)\nnot Beats(Blue, Blue)
             Beats(Red, Blue) <-> not Beats(Blue, Red)",
            2.0 / 3.0,
        ),
        (
            "Beats(Mine, Red)\nBeats(Red, Red)\nnot Beats(Blue, Blue)
             Beats(Red, Blue) <-> Mine = Red\nBeats(Blue, Red) <-> Mine = Blue",
            0.5,
        ),
    ] {
        let text = format!(
            "sort Colour = {{Red, Blue}}\ndeclare Mine: Colour, Beats(Colour, Colour)
             {text}\nquery Mine = Red"
        );
        let belief = sample(&text, 1, 400_000_000).beliefs[0].clone().unwrap();
        assert!((belief.lower..=belief.upper).contains(&truth), "{text}: {belief:?}");
    }
}

/// Almost all orders have three layers, of N/4, N/2 and N/4 elements. Half the pairs in neighbouring layers
/// are related, and so is every pair from the outer two, which makes 3/16 of all the pairs.
#[test]
fn large_orders_have_three_layers() {
    let text =
        "forall x, y, z (R(x, y) and R(y, z) -> R(x, z))\nforall x not R(x, x)\nquery R(A, B)";
    let belief = sample(text, 50, 1_500_000_000).beliefs[0].clone().unwrap();
    assert!((belief.probability - 3.0 / 16.0).abs() < 0.01 && belief.width() < 0.03, "{belief}");
}

/// Two elements share a class in B(39) of the B(40) partitions, where B gives the Bell numbers. Some
/// runs start from a single class, which no twin of its members leaves.
#[test]
fn large_partitions_match_the_bell_numbers() {
    let text = "forall x R(x, x)\nforall x, y (R(x, y) -> R(y, x))\n\
        forall x, y, z (R(x, y) and R(y, z) -> R(x, z))\nA != B\nquery R(A, B)";
    let belief = sample(text, 40, 800_000_000).beliefs[0].clone().unwrap();
    assert!((belief.lower..=belief.upper).contains(&0.068204) && belief.width() < 0.02, "{belief}");
}

/// The only worlds are those in which the last twenty names all smoke.
#[test]
fn a_world_is_found_where_a_class_is_passed_along_a_long_chain_of_facts() {
    let names = (0..30).map(|index| format!("P{index}")).collect::<Vec<_>>();
    let links = names.windows(2).map(|pair| format!("Friend({})\n", pair.join(", ")));
    let text = format!(
        "100 0.1\n||Smokes(x)||_x ~= 0.4\nforall x, y (Smokes(x) and Friend(x, y) -> Smokes(y))
         distinct {}\n{}Smokes(P10)\nquery Smokes(P9)",
        names.join(", "),
        links.collect::<String>()
    );
    let case = Case::of_shape(("chain", &text), 0).unwrap();
    assert!(case.sample(Sampling::default(), 2_000_000_000).obstacle.is_none());
}
