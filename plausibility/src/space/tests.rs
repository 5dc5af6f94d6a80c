//! Reading spaces from files, and taking them from random worlds.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::number::parse_rational;
use worlds_language::{Theory, Tolerances, enumerate};

use super::*;
use crate::check::{Check, Property};
use crate::measure::Comparison;

fn parse(text: &str) -> Result<Space, Error> {
    Space::parse(&Source::new("space.toml", text), &Budget::unlimited())
}

const COIN: &str = "measure = 'probability'\nworlds = ['a', 'b']\n[values]\na = 1\nb = 3\n";

#[test]
fn events_read_the_same_in_every_spelling() {
    for event in
        ["b", "not a", "¬a ∩ ⊤", "{b}", "a and b or b", "!(a or ∅) & {a, b}", "not not\u{a0}b"]
    {
        let space = parse(&format!("{COIN}[ask]\nvalue = '{event}'")).unwrap();
        let reply = space.questions[0].2.reply(space.measure.as_deref().unwrap(), &space.names);
        assert_eq!(reply.to_string(), "0.75", "{event}");
    }
}

#[test]
fn mistakes_are_named_with_their_place() {
    let related = |kind, relations| {
        format!("measure = '{kind}'\nworlds = ['a', 'b', 'c']\nrelations = {relations}")
    };
    for (text, cause) in [
        (COIN.replace("probability", "probabilty"), "did you mean `probability`"),
        (COIN.replace("b = 3", "b = 0.5"), "sum to 1.5"),
        (COIN.replace("b = 3", "b = '0,5'"), "comma"),
        (COIN.replace("b = 3", "b = 0,5"), "not a comma"),
        (COIN.replace("b = 3", ""), "`b` has no value"),
        (COIN.replace("b = 3", "b = -1"), "negative"),
        (COIN.replace("'b'", "'a'"), "defined twice"),
        (COIN.replace("'b'", "'b\"'"), "cannot be a name"),
        (COIN.replace("probability", "ranking"), "rank 0"),
        (COIN.replace("probability", "possibility"), "between 0 and 1"),
        (format!("conditioning = 'min'\n{COIN}"), "unknown conditioning"),
        (format!("{COIN}[ask]\nvalue = 'aa'"), "did you mean `a`"),
        (format!("{COIN}[ask]\ndefault = 'a | b -> a'"), "a union is written `or`"),
        (format!("{COIN}[ask]\nvalue = '{}'", "(".repeat(5000)), "limit of 200"),
        (related("preference", "['a > b > c > a']"), "circle"),
        (related("order", "['a < b', 'a or c >= b or c', 'b <= a']"), "cannot be strict"),
        (related("order", "['all <= none']"), "as implausible as none"),
        (related("extension", "['a = b = none']"), "no decomposable measure"),
        (related("extension", "['a or b < c']"), "single worlds"),
    ] {
        let shown = parse(&text).err().unwrap().to_string();
        assert!(shown.contains(cause) && shown.contains("space.toml:"), "{shown}");
    }
}

/// Overwrites a few characters of `text` with others of its own.
pub fn mutated(text: &str, rng: &mut ChaCha8Rng) -> String {
    let mut chars = text.chars().collect_vec();
    for _ in 0..rng.random_range(1..4) {
        let [from, to] = [(); 2].map(|()| rng.random_range(0..chars.len()));
        match rng.random_range(0..3) {
            0 => drop(chars.remove(to)),
            1 => chars.insert(to, chars[from]),
            _ => chars[to] = chars[from],
        }
    }
    chars.into_iter().collect()
}

#[test]
fn damaged_files_are_read_or_refused() {
    let asks = "[events]\n'é' = ['a', '¬b']\n[ask]\nindependent = ['[a] from [é, b] | []', 'a from b | é']\n\
                compare = 'a | é vs {a, b}'\nirrelevant = 'a to é -> b'\nweakly-independent = 'a from b'";
    let order = "measure = 'extension'\nworlds = ['a', 'b', 'c']\nrelations = ['none < a <= b']\n";
    let (rng, mut read) = (&mut ChaCha8Rng::seed_from_u64(0), 0);
    for head in [COIN, order].repeat(2000) {
        match parse(&mutated(&format!("{head}{asks}"), rng)) {
            Ok(Space { measure, questions, names, .. }) => {
                let measure = measure.unwrap();
                let replies = questions.iter().map(|asked| asked.2.reply(&*measure, &names));
                read += replies.filter(|reply| matches!(reply, Reply::Truth(_))).count();
            }
            Err(error) => assert!(error.to_string().contains("space.toml")),
        }
    }
    assert!(read > 0);
}

#[test]
fn a_counted_space_agrees_with_enumeration() {
    let known = "||Q(x) | P(x)||_x ~= 0.7\nP(A)\nquery Q(A)\nquery exists x R(x, B)\n";
    let (budget, theory) = (Budget::unlimited(), Theory::from_text(known).unwrap());
    let tau = Tolerances::uniform(&theory, &parse_rational("1/10").unwrap());
    let measure = random_worlds::at_size(&theory, 3, &tau, &budget).unwrap();
    let counts = enumerate(&theory, 3, &[tau], &budget).unwrap().remove(0);
    for (i, count) in counts.queries.iter().enumerate() {
        assert_eq!(measure.of(random_worlds::sentence_event(i, 2)), count / &counts.kb);
    }
}

#[test]
fn a_knowledge_base_without_an_open_sort_is_counted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "sort Film = 2\nexists f in Film: Horror(f)").unwrap();
    let text = format!(
        "measure = 'random-worlds'\nfile = '{}'\nsentences.q = 'forall f Horror(f)'\nask.value = 'q'",
        file.path().display()
    );
    let survey = parse(&text).unwrap().survey(&Budget::unlimited()).unwrap();
    assert_eq!(survey.answers[0].answer, Some(Reply::Value("1/3".to_owned())));
}

fn in_the_limit(text: &str) -> Result<random_worlds::LimitOrder, Undecided> {
    random_worlds::in_the_limit(
        &Theory::from_text(text).unwrap(),
        &Default::default(),
        &Budget::unlimited(),
    )
    .unwrap()
}

#[test]
fn a_limit_order_is_qualitative_and_follows_the_tolerances() {
    let [pacifist, both] =
        [random_worlds::sentence_event(0, 2), random_worlds::sentence_event(1, 2)];
    for (priority, expected) in
        [("", Comparison::Incomparable), ("tolerance q << r", Comparison::Greater)]
    {
        let order = in_the_limit(&format!(
            "Quaker(x) ~>_q Pacifist(x)\nRepublican(x) ~>_r not Pacifist(x)\n{priority}\n\
             exists! x (Quaker(x) and Republican(x))\nquery Pacifist(N)\nquery Quaker(N) and Republican(N)"
        ));
        let order = order.unwrap();
        assert_eq!(order.compare(both & pacifist, both - pacifist), expected, "{priority}");
        let checks =
            survey::check_all(&order, &[Property::A1, Property::Qualitative], &Budget::unlimited());
        assert_eq!(checks.unwrap(), [Check::Holds, Check::Holds]);
    }
}

#[test]
fn an_undecided_limit_is_not_guessed() {
    let theory = Theory::from_text("P(x) ~> Q(x)\nquery P(A)").unwrap();
    let no_effort =
        worlds_limit::Options { effort: std::time::Duration::ZERO, ..Default::default() };
    assert!(
        random_worlds::in_the_limit(&theory, &no_effort, &Budget::unlimited()).unwrap().is_err()
    );
}
