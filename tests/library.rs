//! The library as a host program uses it.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use std::{io, thread};

use random_worlds::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use worlds_testing::example;

const HEPATITIS: &str = "||Hep(x) | Jaun(x)||_x ~= 0.8\nJaun(Eric)\nquery Hep(Eric)";

/// The deepest of the texts `text(depth)` that the language accepts, up to twice its limit on nesting.
fn deepest(text: impl Fn(usize) -> String) -> KnowledgeBase {
    let depths: Vec<usize> = (1..400).collect();
    let depth = depths.partition_point(|&depth| KnowledgeBase::new(text(depth)).is_ok());
    assert!(depth >= 99, "{depth}: {}", text(1));
    KnowledgeBase::new(text(depth)).unwrap()
}

#[test]
fn the_deepest_formulas_work_from_a_small_stack() {
    let work = || {
        for (open, core, close) in [
            ("(P(A) or not ", "Q(A)", ")"),
            ("(P(A) and (Q(A) <-> ", "P(A)", "))"),
            ("not ", "P(A)", ""),
            ("Q(A) -> ", "P(A)", ""),
            ("exists x ", "P(x)", ""),
        ] {
            let nested = |depth| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
            let kb = deepest(|depth| format!("{0}\nquery {0}", nested(depth)));
            let request = Request::at(1);
            let (sized, count) = (kb.beliefs(&request).unwrap(), kb.count(&request).unwrap());
            assert_eq!(sized.points[0].queries[0].probability, Some(1.0));
            let limit = kb.beliefs(&Request { explain: true, ..Request::default() }).unwrap();
            assert_eq!(limit.limits.as_ref().unwrap()[0].estimate, Some(1.0), "{open}");
            let grounding = kb.ground(&request).unwrap();
            grounding.write(Syntax::Cnf, Encoding::Diagram, &mut io::sink()).unwrap();
            assert_eq!(grounding.formula.compile().unwrap().count().unwrap().count, count.count);
            assert_eq!(kb.sample(&request, 2, 0).unwrap().len(), 2);
            let printed = format!("{kb:?} {sized:?} {limit:?} {:?}", kb.check(&request).unwrap());
            assert!(printed.contains(core));
            // With no world, the advice is worked out from the formula.
            let none = kb.beliefs(&request.given("false")).unwrap();
            assert!(none.notes.is_some_and(|notes| !notes.is_empty()));
        }
    };
    thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_global_pool_is_left_to_the_host() {
    for file in ["hepatitis.kb", "entailment/library.cl", "plausibility/limit.toml"] {
        match load(format!("{}/examples/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            Input::KnowledgeBase(kb) => {
                let grounding = kb.ground(&Request::at(5)).unwrap();
                grounding.write(Syntax::Cnf, Encoding::Totalizer, &mut io::sink()).unwrap();
                assert!(grounding.formula.samples(0).unwrap().next().is_some());
                grounding.formula.compile().unwrap().write(Layout::C2d, &mut io::sink()).unwrap();
                kb.beliefs(&Request::default()).unwrap();
            }
            Input::Conditionals(base) => {
                base.entail(&[Source::new("query", "(lent|book)")], &System::ALL, true).unwrap();
            }
            Input::Space(space) => drop(space.survey().unwrap()),
            Input::Formula(_) => panic!("{file} is no formula"),
        }
    }
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok(), "it had been started");
}

#[test]
fn work_that_ignores_its_budget_is_abandoned_and_delays_no_later_call() {
    let session = Session::default().with_threads(1);
    let (release, held) = mpsc::channel::<()>();
    let stuck = session.clone().with_time(Duration::ZERO).run(move |_| Ok(held.recv()));
    assert!(matches!(stuck, Err(Error::Stopped(Stop::Time))));
    assert_eq!(session.run(|_| Ok(1)).unwrap(), 1);
    drop(release);
}

#[test]
fn another_thread_can_interrupt_a_call() {
    let budget = Budget::unlimited();
    let kb = KnowledgeBase::load(example("semigroups")).unwrap();
    let kb = kb.within(&Session::default().with_budget(budget.clone()));
    let call = thread::spawn(move || kb.count(&Request::at(10)));
    while budget.progress().is_empty() {
        thread::sleep(Duration::from_millis(1));
    }
    budget.interrupt();
    assert!(matches!(call.join().unwrap(), Err(Error::Stopped(Stop::Interrupted))));
}

#[test]
fn memory_that_the_host_holds_does_not_count() {
    let held = std::hint::black_box(vec![1u8; 300 << 20]);
    let session = Session::default().with_memory(200 << 20);
    assert!(session.run(|budget| Ok(budget.reserve(1 << 20)?)).is_ok());
    assert!(session.run(|budget| Ok(budget.reserve(1 << 30)?)).is_err());
    drop(held);
}

#[test]
fn results_read_back_from_their_json() {
    fn round_trip<T: Serialize + DeserializeOwned>(result: T) {
        let json = serde_json::to_value(result).unwrap();
        assert_eq!(serde_json::json!(serde_json::from_value::<T>(json.clone()).unwrap()), json);
    }
    let kb = KnowledgeBase::new(HEPATITIS).unwrap();
    let fixed = Request { explain: true, ..Request::default() }.tau("1/10".parse().unwrap());
    round_trip(kb.beliefs(&fixed).unwrap());
    round_trip(kb.beliefs(&Request::at(8)).unwrap());
    round_trip(kb.count(&Request::at(8)).unwrap());
    round_trip(kb.check(&Request::default().query("Hepp(Eric)")).unwrap());
    round_trip(Failure::from(&kb.belief("Hep(").unwrap_err()));
    let formula = Formula::new([[1, 2]], 2).unwrap();
    round_trip(formula.marginals().unwrap());
    round_trip(formula.summary());
    let base = Source::new("a.cl", "signature a,b conditionals small{ (b|a), (Bottom|!a) }");
    let base = Conditionals::read(base, &Session::default()).unwrap();
    for systems in [&System::ALL[..], &[System::Z]] {
        round_trip(base.entail(&[Source::new("query", "(b|Top)")], systems, true).unwrap());
    }
}

#[test]
fn errors_are_typed_and_name_no_flag() {
    let hepatitis = KnowledgeBase::new(HEPATITIS).unwrap();
    let posets = KnowledgeBase::load(example("posets")).unwrap();
    let formula = Formula::new([[1, 2]], 2).unwrap();
    let negative = formula.weighted([(1, -Rational::ONE)]).unwrap();
    let lifted = Request { engine: Engine::Lifted, ..Request::at(3) };
    let grid = Request::default().sizes("2,3".parse().unwrap());
    for (error, kind) in [
        (KnowledgeBase::new("P(").unwrap_err(), FailureKind::Input),
        (KnowledgeBase::load("missing.kb").unwrap_err(), FailureKind::Io),
        (hepatitis.count(&Request::default()).unwrap_err(), FailureKind::Input),
        (hepatitis.count(&grid).unwrap_err(), FailureKind::Input),
        (hepatitis.count(&Request::at(0)).unwrap_err(), FailureKind::Input),
        (hepatitis.ground(&Request::at(0)).unwrap_err(), FailureKind::Input),
        (hepatitis.sample(&Request::at(0), 1, 0).unwrap_err(), FailureKind::Input),
        (posets.count(&lifted).unwrap_err(), FailureKind::DoesNotApply),
        (posets.count(&Request::at(100_000)).unwrap_err(), FailureKind::TooLarge),
        (Formula::new([[1, 0]], 2).unwrap_err(), FailureKind::Input),
        (Formula::new([[i32::MIN]], 2).unwrap_err(), FailureKind::Input),
        (Formula::new([[1]], usize::MAX).unwrap_err(), FailureKind::TooLarge),
        (formula.assume(&[3]).unwrap_err(), FailureKind::Input),
        (negative.marginals().unwrap_err(), FailureKind::Input),
    ] {
        let Failure { kind: found, cause } = Failure::from(&error);
        assert_eq!(found, kind, "{error}");
        let text = format!("{} {}", cause.message, cause.help.join(" "));
        assert!(!text.contains("--") && !text.contains("`-"), "{error}");
    }
}

#[test]
fn a_listener_hears_of_a_misspelt_query() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&heard);
    let session =
        Session::default().on_warning(move |it| log.lock().unwrap().push(it.help.clone()));
    KnowledgeBase::new(HEPATITIS).unwrap().within(&session).belief("Hepp(Eric)").unwrap();
    assert_eq!(*heard.lock().unwrap(), [["did you mean `Hep`?"]]);
}

#[test]
fn a_formula_and_its_circuit_agree_under_every_assumption() {
    let formula = Formula::new([&[1, 2, -3][..], &[-1, 4], &[3, -4, 5]], 6).unwrap();
    let weighted =
        formula.weighted([(1, Rational::from(3)), (-4, "1/2".parse().unwrap())]).unwrap();
    for formula in [weighted.projected(&[1, 3, 4]).unwrap(), weighted, formula] {
        let circuit = formula.compile().unwrap();
        for assumed in [&[][..], &[1], &[-1, 3], &[1, -4], &[3, -3], &[4, 4]] {
            let [searched, evaluated] = [&formula, &*circuit].map(|it| it.assume(assumed).unwrap());
            let count = searched.count().unwrap();
            for other in
                [evaluated.count(), searched.marginals(), searched.compile().unwrap().count()]
            {
                let other = other.unwrap();
                assert_eq!((&other.count, other.satisfiable), (&count.count, count.satisfiable));
            }
        }
    }
}
