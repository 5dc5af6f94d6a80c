//! Moves against the exact weights of all the states of tiny worlds.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Budget;
use worlds_language::{Theory, Tolerances};

use super::*;
use crate::network::table::population;
use crate::penalties::Penalties;
use crate::random::Random;
use crate::start::Start;
use crate::state::State;

fn network(text: &str, n: usize) -> CountNetwork {
    let theory = Theory::from_text(text).unwrap();
    CountNetwork::new(&theory, None, n, &Tolerances::default(), &Budget::unlimited()).unwrap()
}

/// Calls `visit` with every state.
fn enumerate(state: &mut State, mut visit: impl FnMut(&State)) {
    let (network, mut random) = (state.network, Random::new(0));
    let mut places = Vec::new();
    for (index, table) in network.tables.iter().enumerate().filter(|it| it.1.is_base()) {
        let atoms = table.atoms().filter(|it| network.is_site(index, it));
        let atoms = atoms.map(|it| (index, it, true)).collect_vec();
        if table.kind == Kind::Function {
            places.extend(atoms.chunks(table.sizes[1]).map(<[_]>::to_vec));
        } else {
            places.extend(atoms.into_iter().map(|it| vec![(index, it.1.clone(), false), it]));
        }
    }
    for choices in places.iter().multi_cartesian_product() {
        let mut walker = Walker { state, random: &mut random };
        for (index, tuple, value) in choices {
            match network.tables[*index].kind {
                Kind::Function => walker.point(*index, tuple),
                _ => walker.set(*index, tuple, *value),
            };
        }
        state.settle();
        state.anchor();
        visit(state);
    }
}

/// The total variation distance between the exact distribution and that of a chain of the chosen moves.
/// States are told apart by their distances from the worlds, and by how many columns each table uses.
fn bias(text: &str, n: usize, is_chosen: fn(&Move) -> bool) -> f64 {
    const STEPS: usize = 100_000;
    let (network, mut random) = (network(text, n), Random::new(1));
    let mut state = Start::Uniform.state(&network, &mut random, &Budget::unlimited()).unwrap();
    let penalties = Penalties::new(&network, 0.3 * n as f64);
    let kind = |state: &State| {
        let used = network.tables.iter().filter(|it| it.is_base()).map(|table| {
            let row = |column| table.row(&state.bits, &[0, column], 0);
            match table.sizes.len() {
                1 => population(row(0)),
                _ => (0..table.sizes[1]).filter(|&it| population(row(it)) > 0).count(),
            }
        });
        (used.collect_vec(), state.violations().iter().sum::<i64>())
    };
    let mut shares = FxHashMap::<_, f64>::default();
    enumerate(&mut state, |it| {
        *shares.entry(kind(it)).or_default() += (-penalties.energy(it)).exp()
    });
    let total: f64 = shares.values().sum();
    shares.values_mut().for_each(|share| *share /= total);

    let moves = repertoire(&network).into_iter().map(|it| it.0).filter(is_chosen).collect_vec();
    for (step, proposal) in moves.iter().cycle().take(STEPS).enumerate() {
        let mut walker = Walker { state: &mut state, random: &mut random };
        // The chosen moves need not join all the states by themselves.
        let proposal = if step < 100 || step % 20 == 0 { &Move::Toggle(0) } else { proposal };
        walker.step(proposal, Landscape::new(&penalties.prices));
        state.anchor();
        *shares.get_mut(&kind(&state)).expect("its counts are right") -= 1.0 / STEPS as f64;
    }
    shares.values().map(|it| it.abs()).sum::<f64>() / 2.0
}

#[test]
fn twins_keep_the_weights_of_states() {
    let transitive = "forall x, y, z (R(x, y) and R(y, z) -> R(x, z))";
    let symmetric = "forall x, y (R(x, y) -> R(y, x) and x != y)";
    for (text, n) in [
        (format!("{transitive}\nforall x not R(x, x)"), 4),
        (format!("{transitive}\nforall x, y (R(x, y) and P(x) -> P(y))"), 3),
        (format!("{symmetric}\nforall x, y, z not (R(x, y) and R(y, z) and R(x, z))"), 6),
    ] {
        let bias = bias(&text, n, |it| matches!(it, Move::Twin(_)));
        assert!(bias < 0.02, "{text}: {bias}");
    }
}

#[test]
fn shared_values_keep_the_weights_of_states() {
    let text = "forall x (P(f(x)) and g(f(x)) = g(x))";
    let bias = bias(text, 3, |it| matches!(it, Move::Share(..)));
    assert!(bias < 0.045, "{bias}");
}

#[test]
fn redirections_keep_the_weights_of_states() {
    let symmetric = "forall x, y (R(x, y) -> R(y, x))";
    for text in
        ["forall x, y (R(x, y) -> f(x) = y)", &format!("{symmetric}\nforall x R(x, f(f(x)))")]
    {
        let bias = bias(text, 3, |it| matches!(it, Move::Redirect(..) | Move::Assign(_)));
        assert!(bias < 0.03, "{text}: {bias}");
    }
}

/// The relation is one long path, so the only placement is the one that ends in the class.
#[test]
fn names_are_placed_along_a_path_of_facts() {
    let links = (0..20).map(|it| format!("R(A{it}, A{})\n", it + 1)).join("");
    let (network, mut random) = (network(&format!("{links}P(A20)"), 70), Random::new(0));
    let mut state = Start::Uniform.state(&network, &mut random, &Budget::unlimited()).unwrap();
    let mut walker = Walker { state: &mut state, random: &mut random };
    for [a, b] in (0..70).array_combinations().flat_map(|[a, b]| [[a, b], [b, a]]) {
        walker.set(0, &[a, b], b == a + 1);
        walker.set(0, &[a, a], false);
        walker.set(1, &[a], a == 66);
    }
    walker.state.anchor();
    walker.place_names(&Penalties::new(&network, 1.0).prices, u64::MAX / 2);
    assert_eq!(state.names(), (46..=66).collect_vec());
}
