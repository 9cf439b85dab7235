//! What a source file is there for.

/// The variants are in the order that lists show them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodeCategory {
    #[default]
    Product,
    Test,
    Example,
    ThirdParty,
    Generated,
}

impl CodeCategory {
    pub fn key(self) -> &'static str {
        match self {
            Self::Product => "product",
            Self::Test => "test",
            Self::Example => "example",
            Self::ThirdParty => "third-party",
            Self::Generated => "generated",
        }
    }
}
