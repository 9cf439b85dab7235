//! The macro that makes an option's flag, its key in `covsite.toml` and its field of `Options` from one declaration.

/// Defines `Options`, `Keys` and `Options::fill_from`. The doc comment of a field is also the help of its flag.
///
/// - A **switch** is a pair of flags and fields. Its key has the name of the first, and sets the second if it is false.
/// - A **value** is a flag, a field and a key.
/// - A **flag** has no key that fills it as it is, and a **key** has no field.
macro_rules! declare_options {
    (
        $(#[$about:meta])*
        switches { $($(#[$on_about:meta])* $on:ident, $(#[$off_about:meta])* $off:ident;)* }
        values { $($(#[$value_about:meta])* $value:ident: $value_type:ty,)* }
        flags { $($(#[$flag_about:meta])* $visibility:vis $flag:ident: $flag_type:ty,)* }
        keys { $($key:ident: $key_type:ty,)* }
    ) => {
        $(#[$about])*
        #[derive(Clone, Default, clap::Args)]
        #[command(about = None, long_about = None)]
        #[non_exhaustive]
        pub struct Options {
            $($(#[$flag_about])* $visibility $flag: $flag_type,)*
            $($(#[$value_about])* pub $value: $value_type,)*
            $(
                $(#[$on_about])* #[arg(long, overrides_with = stringify!($off))] pub $on: bool,
                $(#[$off_about])* #[arg(long)] pub $off: bool,
            )*
        }

        /// What `covsite.toml` may hold.
        #[derive(Default, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(super) struct Keys {
            $(pub $key: $key_type,)*
            $(pub $value: $value_type,)*
            $(pub $on: Option<bool>,)*
        }

        impl Options {
            /// Takes from `keys` what the caller left unset.
            pub(super) fn fill_from(&mut self, keys: &Keys) {
                $(fill(&mut self.$value, &keys.$value);)*
                $(if !self.$on && !self.$off {
                    (self.$on, self.$off) = (keys.$on == Some(true), keys.$on == Some(false));
                })*
            }
        }
    };
}
pub(super) use declare_options;

/// A value is unset while it has its default.
pub(super) fn fill<T: Clone + Default + PartialEq>(value: &mut T, fallback: &T) {
    if *value == T::default() {
        value.clone_from(fallback);
    }
}
