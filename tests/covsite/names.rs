//! From a raw name to its scope, name and signature.

use crate::support::*;

/// Checks `scope::name(signature)` for each symbol.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let records: String = cases
        .iter()
        .zip(1..)
        .map(|((symbol, _), line)| format!("SF:{line:03}.cpp\nFN:1,{symbol}\nend_of_record\n"))
        .collect();
    let export = Scratch::new().put("a.info", records).export(&["a.info"]);
    let files = list(&export["files"]);
    assert_eq!(files.len(), cases.len());
    for ((symbol, expected), file) in cases.iter().zip(files) {
        let function = &file["functions"][0];
        assert_eq!(qualified(function) + text(&function["signature"]), *expected, "{symbol}");
    }
}

#[test]
fn itanium() {
    check(&[
        ("_ZN12_GLOBAL__N_14Pass3runEv", "(anonymous namespace)::Pass::run()"),
        ("_ZNSt6vectorIiSaIiEED2Ev", "std::vector::~vector()"),
        ("_ZNK1n3BoxIiEltERKS1_", "n::Box::operator<(Box<int> const&) const"),
        ("_ZN1nlsIiEEvRSoT_", "n::operator<<<int>(std::ostream&, int)"),
        ("_ZNK1n1BcvbEv", "n::B::operator bool() const"),
        ("_ZN1n1BdlEPv", "n::B::operator delete(void*)"),
        ("_ZNK1n1B4nameB5cxx11Ev", "n::B::name() const"),
        ("_ZThn16_N1n1D1fEv", "n::D::f()"),
        ("_ZN1n1fEi.constprop.0.isra.0", "n::f(int)"),
        ("_ZZN1n1fEvEN1L1qEv", "n::f::L::q()"),
        ("_ZN1n1MUt_1uEv", "n::M::{unnamed type#1}::u()"),
        ("a.cpp:_ZL6helperv", "helper()"),
        ("dir/a.c;helper", "helper"),
        ("__ZN1n1fEv", "n::f()"),
        ("f", "f"),
        ("_ZN1q7größeEi", "q::größe(int)"),
        ("_ZNSirsERb", "std::basic_istream::operator>>(bool&)"),
        ("_Znot-mangled", "_Znot-mangled"),
    ]);
}

#[test]
fn lambdas_belong_to_their_function() {
    check(&[
        ("_ZZ4mainENKUliE0_clEi", "main::{lambda#2}(int)"),
        ("_ZZ4mainENK3$_0clEv", "main::{lambda#1}()"),
        ("_ZZZN1n1fEvENKUlvE_clEvENKUlvE_clEv", "n::f::{lambda#1}::{lambda#1}()"),
        ("_ZZN1n1M1mEiEd_NKUlvE_clEv", "n::M::m::{lambda#1}()"),
        ("_ZZL5tablevENUlN1n3RefEE9_4_FUNES0_", "table::{lambda#11}(n::Ref)"),
        ("n::f(int)::'lambda0'(char)::operator()(char) const", "n::f::{lambda#2}(char)"),
    ]);
}

#[test]
fn what_the_demangler_prints_wrongly_is_mended_or_left_out() {
    check(&[
        ("_ZN1n4takeEPNS_3BoxEPNS0_3LidE", "n::take(Box*, Box::Lid*)"),
        ("_ZZN1n1fENS_3RefEENKUlS0_E_clES0_", "n::f::{lambda#1}(Ref)"),
        ("_ZN1n1fENS_1AILj4EJEEE", "n::f(A<4u>)"),
        ("_ZN1n1fIiEEvT_DTntfp_E", "n::f<int>(int, …)"),
        ("_ZN1n1BC1IdEET_cl", "n::B::B<double>(double, char, long)"),
        ("_ZN1n1DCI2NS_1BEEi", "n::D::D(int)"),
        ("_ZN1nli3_kmEe", "n::operator\"\" _km(long double)"),
        ("_ZN1n2pkIJicEEEvDpRKT_", "n::pk<int, char>(int const&, char const&)"),
        ("_ZN3app5twiceITkNS_3NumEdEET_S1_", "app::twice<double>(double)"),
        ("_ZNK1n3BoxIiE3getEvQrqXfp_E", "n::Box::get() const"),
        ("_ZNK1n3BoxIiE3getEvQrqXfp_EE", "n::Box::get(…) const"),
        ("_ZZN1n1fITkNS_3NumEiEEvT_ENKUlvE_clEv", "n::f::{lambda#1}()"),
        ("_ZN1n1NIXadsoiL_Z3arrE4EEE1fEv", "n::N::f()"),
        ("_Z2fiIJiiEEDTsyfp_Li0EEDpT_", "fi<int, int>(int, int)"),
        ("_ZZ1fvENKUlTk1CQ1CIPTL0__ET_E_clIiEEDaS1_", "f::{lambda#1}(…)"),
        ("_ZN1nW3mod1fEv", "n::f(…)"),
    ]);
}

#[test]
fn signatures_are_readable() {
    check(&[
        ("_Z1fRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", "f(std::string const&)"),
        ("_Z1fNSt3__16vectorIiNS_9allocatorIiEEEE", "f(std::vector<int>)"),
        ("_Z1fSt10unique_ptrI1ASt14default_deleteIS0_EE", "f(std::unique_ptr<A>)"),
        ("f(A<B<C<D<int> > > >)", "f(A<B<C<…>>>)"),
        (
            "f(std::map<int, char, std::greater<int>, std::allocator<std::pair<int const, char> > >)",
            "f(std::map<int, char, std::greater<int>>)",
        ),
    ]);
}

#[test]
fn demangled_text_and_other_languages() {
    check(&[
        ("std::pair<int, int> const& n::A<x::Y>::get<2>(long) const", "n::A::get<2>(long) const"),
        ("int (*n::table<int>(int))(char)", "n::table<int>(int)"),
        ("decltype (a<b) (anonymous namespace)::f<int>(int)", "(anonymous namespace)::f<int>(int)"),
        ("n::A::name[abi:cxx11]() const [clone .cold]", "n::A::name() const"),
        ("bool n::operator< <int>(int, int)", "n::operator<<int>(int, int)"),
        ("a.cpp:n::st(int)", "n::st(int)"),
        (
            "A::operator std::__cxx11::basic_string<char, std::char_traits<char> >() const",
            "A::operator std::string() const",
        ),
        ("??R<lambda_1>@?0??lam@ns@@YAHXZ@QEBA?A?<auto>@@H@Z", "ns::lam::{lambda#1}(int)"),
        ("??$?0H@A@ns@@QEAA@HH@Z", "ns::A::A<int>(int, int)"),
        ("??__K_km@ns@@YAOO@Z", "ns::operator\"\" _km(long double)"),
        ("_ZN4core3ptr25drop_in_place$LT$a..B$GT$17h0553c93372417d7aE", "core::ptr::drop_in_place"),
        ("parse.part.0", "parse"),
        ("pkg.Agent.__init__", "pkg::Agent::__init__"),
        ("-[Shape draw:]", "Shape::draw:"),
        ("?area@Shape@geo@@QEBAHH@Z", "geo::Shape::area(int) const"),
        ("??1Shape@geo@@UEAA@XZ", "geo::Shape::~Shape()"),
        ("_RNvNtCs1234_5tally3cli5parse", "tally::cli::parse"),
        ("_RNCNvCs1234_5tally4main0B3_", "tally::main::{closure#0}"),
        ("_ZN5tally5Store4open17h0123456789abcdefE", "tally::Store::open"),
        ("<tally::Store<u8> as core::fmt::Debug>::fmt", "tally::Store::fmt as core::fmt::Debug"),
    ]);
}

#[test]
fn a_scope_is_a_class_only_on_evidence() {
    let symbols = [
        "_ZN2ns4CtorC2Ev",
        "_ZNK2ns5Const1fEv",
        "_ZN2ns4Ctor5Inner1fEv",
        "_ZN2ns4Used1fEv",
        "_ZN2nsL1gEPNS_4UsedE",
        "_ZN2ns5Maybe1fEv",
        "_ZN4same4sameEv",
    ];
    let records: String = symbols.iter().zip(1..).map(|(symbol, line)| format!("FN:{line},{symbol}|")).collect();
    let export = Scratch::tracing(&format!("SF:a.cpp|{records}end_of_record")).export(&["a.info"]);
    let kinds = ["ns", "ns::Ctor", "ns::Const", "ns::Ctor::Inner", "ns::Used", "ns::Maybe", "same"]
        .map(|name| text(&scope(&export, name)["kind"]));
    assert_eq!(kinds, ["namespace", "class", "class", "class", "class", "unknown", "unknown"]);
}
