//! The properties that a measure may have.

/// Declares [`Property`] from a table of variant, name and statement.
macro_rules! properties {
    ($($variant:ident $name:literal $statement:literal)*) => {
        /// A property of a measure. Between events, ≤ and its kin compare plausibilities.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Property {
            $(#[doc = $statement] $variant,)*
        }

        impl Property {
            /// Every property, in the order of a report.
            pub const ALL: &[Property] = &[$(Property::$variant),*];

            /// Its name in the paper, where it has one.
            pub fn name(self) -> &'static str {
                match self { $(Property::$variant => $name,)* }
            }

            /// What it says, in the letters of its counterexamples.
            pub fn statement(self) -> &'static str {
                match self { $(Property::$variant => $statement,)* }
            }
        }
    };
}

properties! {
    A1 "A1" "if A ⊆ B then A ≤ B"
    Total "total" "A ≤ B or B ≤ A"
    SelfDual "self-dual" "A ≤ B iff ¬B ≤ ¬A"
    Decomp "DECOMP" "for disjoint A, B and disjoint A', B': A ≤ A' and B ≤ B' give A∪B ≤ A'∪B'"
    DecompEq "DECOMP=" "for disjoint A, B and disjoint A', B': A = A' and B = B' give A∪B = A'∪B'"
    AssociativeSum "associative ⊕" "for disjoint A, B and disjoint A', B' with B = A': (A⊕B)⊕B' = A⊕(A'⊕B') where defined"
    QualitativeProbability "qualitative probability" "A ≤ B or B ≤ A, and for C disjoint from both, A ≤ B iff A∪C ≤ B∪C"
    A2 "A2" "for disjoint A, B, C: A∪B > C and A∪C > B give A > B∪C"
    A3 "A3" "if A and B are null, so is A∪B"
    Qualitative "qualitative" "A2 and A3"
    Reflexivity "reflexivity" "A→A"
    RightWeakening "right weakening" "A→B gives A→B∪C"
    And "and" "A→B and A→C give A→B∩C"
    Or "or" "A→C and B→C give A∪B→C"
    CautiousMonotony "cautious monotony" "A→B and A→C give A∩B→C"
    RationalMonotony "rational monotony" "A→B without A→¬C gives A∩C→B"
    C1 "C1" "Pl(B|A,E) ≤ Pl(C|A,E) iff Pl(A∩B|E) ≤ Pl(A∩C|E)"
    C2 "C2" "Pl(A|B,C) ≤ Pl(A'|B',C') and Pl(B|C) ≤ Pl(B'|C') give Pl(A∩B|C) ≤ Pl(A'∩B'|C')"
    C2Eq "C2=" "Pl(A|B,C) = Pl(A'|B',C') and Pl(B|C) = Pl(B'|C') give Pl(A∩B|C) = Pl(A'∩B'|C')"
    C3 "C3" "Pl(A∩B|C) ≤ Pl(A'∩B'|C') and Pl(B|C) ≥ Pl(B'|C') > ⊥ give Pl(A|B,C) ≤ Pl(A'|B',C')"
    C3Eq "C3=" "Pl(A∩B|C) = Pl(A'∩B'|C') and Pl(B|C) = Pl(B'|C') > ⊥ give Pl(A|B,C) = Pl(A'|B',C')"
    C4Eq "C4=" "Pl(A∩B|C) = Pl(A'∩B'|C') and Pl(B|C) = Pl(A'|B',C') > ⊥ give Pl(A|B,C) = Pl(B'|C')"
    AssociativeProduct "associative ⊗" "for x = Pl(A|B,C), y = Pl(B|C) = Pl(A'|B',C'), z = Pl(B'|C'): (x⊗y)⊗z = x⊗(y⊗z) where defined"
    LocalDecomp "locally decomposable" "DECOMPc where C = C'"
    DecompC "DECOMPc" "for disjoint A, B and disjoint A', B': Pl(A|C) ≤ Pl(A'|C') and Pl(B|C) ≤ Pl(B'|C') give Pl(A∪B|C) ≤ Pl(A'∪B'|C')"
    DecompCEq "DECOMPc=" "for disjoint A, B and disjoint A', B': Pl(A|C) = Pl(A'|C') and Pl(B|C) = Pl(B'|C') give Pl(A∪B|C) = Pl(A'∪B'|C')"
    SymmetricIndependence "symmetric independence" "Ind_s(A,B|C) gives Ind_s(B,A|C)"
    G1 "G1" "I(A,B|C) gives I(B,A|C)"
    G2 "G2" "I(A,B∪D|C) gives I(A,B|C)"
    G3 "G3" "I(A,B∪D|C) gives I(A,B|C∪D)"
    G4 "G4" "I(A,B|C) and I(A,D|C∪B) give I(A,B∪D|C)"
}
