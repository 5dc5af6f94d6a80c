//! Propositional formulas, conditionals and the worlds that verify or falsify them.

/// A propositional formula. An atom is an index into [`Base::atoms`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `Top` or `Bottom`.
    Constant(bool),
    /// An atom.
    Atom(usize),
    /// `!`.
    Not(Box<Formula>),
    /// `,`.
    And(Vec<Formula>),
    /// `;`.
    Or(Vec<Formula>),
}

impl Formula {
    /// Its value when each atom has the value at its index.
    pub fn holds(&self, atoms: &[bool]) -> bool {
        match self {
            Formula::Constant(value) => *value,
            Formula::Atom(atom) => atoms[*atom],
            Formula::Not(inner) => !inner.holds(atoms),
            Formula::And(parts) => parts.iter().all(|part| part.holds(atoms)),
            Formula::Or(parts) => parts.iter().any(|part| part.holds(atoms)),
        }
    }
}

/// `(consequent|antecedent)`: if the antecedent holds, then normally the consequent does.
#[derive(Clone, Debug)]
pub struct Conditional {
    /// What normally holds.
    pub consequent: Formula,
    /// When it does.
    pub antecedent: Formula,
    /// As written, without spaces or comments.
    pub text: String,
}

impl Conditional {
    /// Whether the antecedent and the consequent hold.
    pub fn is_verified(&self, atoms: &[bool]) -> bool {
        self.antecedent.holds(atoms) && self.consequent.holds(atoms)
    }

    /// Whether the antecedent holds and the consequent does not.
    pub fn is_falsified(&self, atoms: &[bool]) -> bool {
        self.antecedent.holds(atoms) && !self.consequent.holds(atoms)
    }
}

/// A conditional belief base.
#[derive(Clone, Debug, Default)]
pub struct Base {
    /// The signature, then the atoms that the base or its queries use without declaring them.
    pub atoms: Vec<String>,
    /// In the order of the file. Everything else names a conditional by its index here.
    pub conditionals: Vec<Conditional>,
}

/// A truth assignment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    /// The value of each atom.
    pub atoms: Vec<bool>,
    /// The conditionals of the base that it falsifies, in ascending order.
    pub falsified: Vec<usize>,
}

impl World {
    /// Whether it falsifies this conditional of the base.
    pub fn falsifies(&self, conditional: usize) -> bool {
        self.falsified.binary_search(&conditional).is_ok()
    }
}
