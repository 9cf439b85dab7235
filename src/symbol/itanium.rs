//! The Itanium mangling of GCC and clang, through cpp_demangle, with repairs where that prints wrongly.

use super::cxx::Declaration;
use super::name::{ELIDED, Evidence, Name, Role};
use super::printer::{Printed, print};
use super::{expand, hazards, simplify};

const MANGLED_BYTES: usize = 16 * 1024;

pub fn parse(mangled: &str) -> Option<Name> {
    let is_short = mangled.len() <= MANGLED_BYTES;
    let whole = is_short.then(|| as_written(mangled).or_else(|| expanded(mangled))).flatten();
    let mut name = whole.or_else(|| outlined(mangled))?;
    add_mangled_facts(mangled, &mut name);
    Some(name)
}

/// The quick way, which is right for most symbols.
fn as_written(mangled: &str) -> Option<Name> {
    if hazards::is_misread(mangled) {
        return None;
    }
    into_name(mangled, print(mangled).filter(|printed| !printed.is_suspect)?)
}

fn expanded(mangled: &str) -> Option<Name> {
    let mut name = into_name(mangled, print(&expand::expand(mangled)?)?)?;
    // Instantiations that differ only in what is elided must not count as one.
    if name.arguments.iter().any(|list| name.full[list.clone()].contains(ELIDED)) {
        name.instance = 0..0;
    }
    Some(name)
}

/// Only the scope and name.
fn outlined(mangled: &str) -> Option<Name> {
    let outline = simplify::outline(mangled).filter(|outline| outline.len() <= MANGLED_BYTES)?;
    let text = print(&outline)?.text.replace(&format!("{ELIDED}, {ELIDED}"), ELIDED);
    Some(Name { instance: 0..0, ..into_name(mangled, Printed { text, ..Printed::default() })? })
}

fn into_name(mangled: &str, Printed { text, lists, .. }: Printed) -> Option<Name> {
    let mut declaration = Declaration::new(text, &lists)?;
    // A literal operator prints as `operator_km::operator ""`.
    if let [.., suffix, last] = &declaration.segments[..]
        && declaration.name_of(last) == "operator \"\""
        && let Some(suffix) = declaration.name_of(suffix).strip_prefix("operator")
    {
        let garbled = format!("operator{suffix}::operator \"\"");
        let text = declaration.full.replacen(&garbled, &format!("operator\"\" {suffix}"), 1);
        return Declaration::new(text, &[])?.into_name();
    }
    if let [.., owner, last] = &declaration.segments[..]
        && declaration.name_of(owner) == declaration.name_of(last)
    {
        declaration.may_be_constructor = simplify::is_constructor(mangled);
    }
    declaration.into_name()
}

/// What the mangled name shows and the printed one does not.
fn add_mangled_facts(mangled: &str, name: &mut Name) {
    if name.name.starts_with('~') && name.role == Role::Body && simplify::is_deleting_destructor(mangled) {
        name.role = Role::DeletingDestructor;
    }
    let is_local = mangled.starts_with("_ZZ");
    if let Some(outermost) = name.scope.first_mut().filter(|_| is_local && name.context == (0..0)) {
        // An `extern "C"` function has no parameters to show that it is one.
        outermost.evidence = Evidence::Function;
    }
    let Some(owner) = name.scope.last_mut() else { return };
    if name.name.starts_with('{') && simplify::has_initializer_lambda(mangled) {
        owner.evidence = Evidence::Function;
    } else if owner.evidence == Evidence::None && simplify::has_internal_linkage(mangled, &owner.name, &name.name) {
        owner.evidence = Evidence::Namespace;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Spacing aside.
    #[track_caller]
    fn check(cases: &[(&str, &str)]) {
        for (mangled, expected) in cases {
            assert_eq!(parse(mangled).unwrap().full.replace(' ', ""), expected.replace(' ', ""), "{mangled}");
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
            ("_Z1fIJEEv1AIJDpT_EE", "f<>(A<>)"),
        ]);
    }

    #[test]
    fn values_and_abbreviations_are_spelled_alike() {
        check(&[
            ("_Z1f1AILj16ELln2ELb1EJEE", "f(A<16u, -2l, true>)"),
            ("_Z1fRSiRSoRSd", "f(std::istream&, std::ostream&, std::iostream&)"),
            ("_Z1fIXadL_ZN1n1gEiEEEvv", "f<&n::g(int)>()"),
            ("_Z1fIiLm3EEvRAT0__T_", "f<int, 3ul>(int (&) [3ul])"),
        ]);
    }

    #[test]
    fn special_members_and_constraints() {
        check(&[
            ("_ZN1n1BC1IdEET_cl", "n::B::B<double>(double, char, long)"),
            ("_ZN1n1DCI2NS_1BEEi", "n::D::D(int)"),
            ("_ZNK1AcvPT_IiEEv", "A::operator int*<int>() const"),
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
        let name = parse("_Z1fILd3ff8000000000000EEvv").unwrap();
        assert_eq!((&*name.full, name.instance), ("f<…>()", 0..0));
    }
}
