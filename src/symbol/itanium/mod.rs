//! The Itanium mangling of GCC and clang.
//!
//! cpp_demangle hides its syntax tree, rejects C++20 constraints, and often prints wrongly where one part of a name
//! refers to another. So the parser here finds a symbol's components, and spells out each type in them as a mangled
//! type that refers to nothing. cpp_demangle prints those, and `writer` joins them into a declaration.

mod encodings;
mod expressions;
mod names;
mod parser;
mod printer;
mod substitutions;
mod types;
mod writer;

use bumpalo::Bump;

use super::name::{Evidence, NameView};
use parser::{Detail, Parser};

/// Longer symbols get only their scope and name, since their types would be too long to read.
const MAX_MANGLED_BYTES: usize = 16 * 1024;

struct Symbol<'a> {
    /// Words such as `virtual thunk to `.
    prefix: &'static str,
    components: Vec<Component<'a>>,
    /// Such as `.isra.0`.
    clone_suffix: &'a str,
}

/// What stands between two `::`. Its types, tags and qualifiers are still mangled.
#[derive(Clone, Copy, Default)]
struct Component<'a> {
    kind: Kind<'a>,
    abi_tags: &'a [&'a str],
    arguments: Option<&'a [&'a str]>,
    parameters: Option<&'a [&'a str]>,
    qualifiers: &'a str,
    has_internal_linkage: bool,
    /// A constrained friend function is mangled as a member of its class.
    is_friend: bool,
    /// What the mangling proves about this scope, beyond what its text shows.
    evidence: Evidence,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind<'a> {
    Identifier(&'a str),
    #[default]
    Constructor,
    Destructor {
        is_deleting: bool,
    },
    LiteralOperator(&'a str),
    /// Any other operator, a closure type or an unnamed type, as a mangled name for cpp_demangle to print.
    Other(&'a str),
}

/// The name goes into `arena`, and what is needed only while parsing into `scratch`.
pub fn parse<'a>(mangled: &str, arena: &'a Bump, scratch: &Bump) -> Option<NameView<'a>> {
    let read = |detail| writer::write(&Parser::new(mangled, detail, scratch).symbol()?, arena);
    let whole = (mangled.len() <= MAX_MANGLED_BYTES).then(|| read(Detail::Full)).flatten();
    whole.or_else(|| Some(NameView { instance: None, ..read(Detail::NamesOnly)? }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbol::Role;

    fn with_name<T>(mangled: &str, read: impl FnOnce(NameView<'_>) -> T) -> Option<T> {
        parse(mangled, &Bump::new(), &Bump::new()).map(read)
    }

    #[track_caller]
    fn check(cases: &[(&str, &str)]) {
        for (mangled, expected) in cases {
            assert_eq!(with_name(mangled, |name| name.full.to_owned()).as_deref(), Some(*expected), "{mangled}");
        }
    }

    // Where a text has no lambda and no `…`, it is what LLVM 19 prints, less the return type.

    #[test]
    fn a_type_as_a_scope_takes_no_modifier() {
        check(&[
            ("_ZN1n4takeEPNS_3BoxEPNS0_3LidE", "n::take(n::Box*, n::Box::Lid*)"),
            ("_ZN1n1fENS_1AERKNS0_1BEPKPNS1_1CE", "n::f(n::A, n::A::B const&, n::A::B::C* const*)"),
            ("_ZN1n1fINS_1AEEEvRKNT_4typeE", "n::f<n::A>(n::A::type const&)"),
            ("_ZN1n1fENS_1AEPFNS0_1BES0_E", "n::f(n::A, n::A::B (*)(n::A))"),
            ("_ZN1n1fENS_1AERA2_KNS0_1BE", "n::f(n::A, n::A::B const (&) [2])"),
        ]);
    }

    #[test]
    fn members_and_function_types_keep_their_qualifiers() {
        check(&[
            ("_Z1fPMN1n1AEi", "f(int n::A::**)"),
            ("_Z1fRKMN1n1AEKFbS0_E", "f(bool (n::A::* const&)(n::A) const)"),
            ("_Z1f1AIKFvN1n1BEEE", "f(A<void (n::B) const>)"),
            ("_Z1fPDoFvN1n1BEE", "f(void (*)(n::B) noexcept)"),
        ]);
    }

    #[test]
    fn packs_are_expanded() {
        check(&[
            ("_Z1fIJicEEvDpRKT_", "f<int, char>(int const&, char const&)"),
            ("_Z1fIJRiN1n1AEEEvDpOT_", "f<int&, n::A>(int&, n::A&&)"),
            ("_Z1fIJEEviDpOT_", "f<>(int)"),
            ("_Z1fIJicEEvDp1AIT_E1BIJDpPS1_EE", "f<int, char>(A<int>, A<char>, B<int*, char*>)"),
            ("_Z1fIJLm0ELm1EEEv1AIJXspT_EEE", "f<0ul, 1ul>(A<0ul, 1ul>)"),
            ("_Z1f1AIJEiJEcJEE", "f(A<int, char>)"),
            ("_Z1f1AI1BIiEJEE", "f(A<B<int> >)"),
            ("_Z1fIJEEv1AIJDpT_EE", "f<>(A<>)"),
        ]);
    }

    #[test]
    fn values_and_abbreviations_are_spelled_alike() {
        check(&[
            ("_Z1f1AILj16ELln2ELb1EJEE", "f(A<16u, -2l, true>)"),
            ("_Z1fRSiRSoRSd", "f(std::istream&, std::ostream&, std::iostream&)"),
            ("_Z1fIXadL_ZN1n1gEiEEEvv", "f<&n::g(int)>()"),
            ("_Z1f1AILj1ELm2ELln3ELx4ELy5ELi6ELs7EE", "f(A<1u, 2ul, -3l, 4ll, 5ull, 6, (short)7>)"),
            ("_Z1f1AIFN1n1BEvEE", "f(A<n::B ()>)"),
            ("_Z1fIiLm3EEvRAT0__T_", "f<int, 3ul>(int (&) [3ul])"),
        ]);
    }

    #[test]
    fn special_members_and_constraints() {
        check(&[
            ("_ZN1n1BC1IdEET_cl", "n::B::B<double>(double, char, long)"),
            ("_ZN1n1DCI2NS_1BEEi", "n::D::D(int)"),
            ("_ZNK1AcvPT_IiEEv", "A::operator int*<int>() const"),
            ("_ZN1AcvSt6vectorIT_PS1_EIcEEv", "A::operator std::vector<char, char*><char>()"),
            ("_Z1gIZrsRSiE1LEvv", "g<operator>>(std::istream&)::L>()"),
            ("_ZThn8_N1A1fIJicEEEvDpT_", "non-virtual thunk to A::f<int, char>(int, char)"),
            ("_ZN3app5twiceITkNS_3NumEdEET_S1_", "app::twice<double>(double)"),
            ("_ZN1AC2IRiTnNSt9enable_ifIXsr2isIT_EE5valueEbE4typeELb1EEEOS3_", "A::A<int&, true>(int&)"),
        ]);
    }

    #[test]
    fn nothing_lands_among_a_lambdas_parameters() {
        check(&[
            ("_Z1fOZ1gvEUlRiE_", "f(g()::{lambda(int&)#1}&&)"),
            ("_ZZ1fvENKUlN1n1AEE_clES0_", "f()::{lambda(n::A)#1}::operator()(n::A) const"),
            ("_ZZ1fvENKUlTyT_E_clIiEEDaS_", "f()::{lambda(…)#1}::operator()<int>(…) const"),
        ]);
    }

    #[test]
    fn only_the_doubtful_part_is_elided() {
        check(&[
            ("_Z1gIZ1fIiEvT_E1LEvPS1_c", "g<f<int>(int)::L>(…*, char)"),
            ("_Z1fILi1EEv1AIXplT_Li1EEEc", "f<1>(A<…>, char)"),
            ("_Z1fIiEvT_DTntfp_E", "f<int>(int, …)"),
            ("_Z1fM1AFvvREc", "f(… A::*, char)"),
            ("_Z1fIFviEEvRKT_", "f<void (int)>(…&)"),
        ]);
    }

    #[test]
    fn an_elided_argument_is_no_identity() {
        check(&[("_Z1fILd3ff8000000000000EEvv", "f<…>()")]);
        assert_eq!(with_name("_Z1fILd3ff8000000000000EEvv", |name| name.instance.is_none()), Some(true));
    }

    #[test]
    fn what_is_dropped_still_counts_for_substitutions() {
        check(&[
            ("_Z1fIiEN2ifIXntsr2isIT_EE5valueE1AE4typeES1_S2_", "f<int>(int, A)"),
            ("_Z1fIiQrqXplfp_fp_RSt4sameIPT_EEEvS2_", "f<int>(int*)"),
            ("_ZN1n1cITk1CiTnDk1CLi1EQ1CIPT_EEEvS1_QgtT0_Li0E", "n::c<int, 1>(…)"),
        ]);
    }

    #[test]
    fn a_dependent_name_is_read_as_clang_and_as_gcc_write_it() {
        check(&[
            ("_Z1fIiEv1AIXsr2isIT_EE5valueEES1_", "f<int>(A<is<int>::value>, int)"),
            ("_Z1fIiEv1AIXsr2isIT_E5valueEES2_", "f<int>(A<is<int>::value>, int)"),
            ("_Z1fI1BEv1AIXsrNT_1CE1dEES0_S3_", "f<B>(A<B::C::d>, B, …)"),
        ]);
    }

    #[test]
    fn a_partly_unreadable_symbol_keeps_its_names() {
        check(&[
            ("_ZNK1n3BoxISt4pairIiLi3EEE3getEP.cold", "n::Box<…>::get(…) const [clone .cold]"),
            ("_ZZN1nW3mod1fEvENKUliE_clEi", "n::f(…)::{lambda(…)#1}::operator()(…) const"),
            ("_Z1fS_", "f(…)"),
            ("_Z1fSZZZZZZZZZZZZZZZZ_", "f(…)"),
        ]);
        for mangled in ["", "_Z", "_Z9f", "_Z1é", "_Z1fIi", "_ZN1n1f"] {
            assert_eq!(with_name(mangled, |_| ()), None, "{mangled}");
        }
    }

    #[test]
    fn depth_growth_and_backtracking_are_bounded() {
        let doubling: String = ('0'..='9').chain('A'..='Z').map(|id| format!("S_IS{id}_S{id}_E")).collect();
        check(&[(&format!("_Z1f1AIiE{doubling}"), "f(…)"), (&format!("_Z1f{}i", "P".repeat(10_000)), "f(…)")]);
        assert_eq!(with_name(&format!("_Z1fIX{}", "sr1aIX".repeat(40)), |_| ()), None);
        assert_eq!(with_name(&format!("_ZN1A{}", "CI1N1A".repeat(10_000)), |_| ()), None);
    }

    #[test]
    fn codes_and_not_letters_in_names_give_the_facts() {
        let owner = |mangled| with_name(mangled, |name| name.scope[0].evidence).unwrap();
        assert_eq!(["_ZN1AC2Ev", "_ZN2C22C2Ev"].map(owner), [Evidence::Class, Evidence::None]);
        assert_eq!(["_ZN2nsL1gEv", "_ZN3URL1gEv"].map(owner), [Evidence::Namespace, Evidence::None]);
        assert_eq!(["_ZNK1xMUlvE_clEv", "_ZZZ1cENKUlvE_clEvENKUlvE_clEv"].map(owner), [Evidence::Function; 2]);
        let role = |mangled| with_name(mangled, |name| name.role).unwrap();
        assert_eq!(["_ZN1AD0Ev", "_ZN3D0ED2Ev"].map(role), [Role::DeletingDestructor, Role::Body]);
    }
}
