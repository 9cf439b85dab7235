//! A doubt as exports hold it, so that a verdict is the same after a merge of shards.

use serde::{Deserialize, Serialize};

/// Starts a comment with a doubt's JSON, in LCOV and in Cobertura.
const DOUBT_MARK: &str = "covsite:doubt=";
/// Plain LCOV has no comments, so there a doubt is an empty test, named with this prefix and the doubt's code.
const DOUBT_TEST: &str = "covsite_doubt_";

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredDoubt {
    pub code: String,
    /// The source file that the doubt is about, spelled as in the export.
    pub path: Option<String>,
    pub message: String,
}

impl StoredDoubt {
    /// The text of a comment. XML allows no `--` in one, and JSON can spell a dash in another way.
    pub fn to_comment(&self) -> String {
        DOUBT_MARK.to_owned() + &serde_json::to_string(self).unwrap_or_default().replace("--", "-\\u002d")
    }

    /// `None` if the comment is about something else. A damaged one is still a doubt.
    pub fn from_comment(comment: &str) -> Option<Self> {
        let json = comment.trim().strip_prefix(DOUBT_MARK)?;
        Some(serde_json::from_str(json).unwrap_or_else(|_| Self::without_details("damaged-report")))
    }

    pub fn to_test_name(&self) -> String {
        DOUBT_TEST.to_owned() + &self.code.replace('-', "_")
    }

    pub fn from_test_name(name: &str) -> Option<Self> {
        Some(Self::without_details(&name.strip_prefix(DOUBT_TEST)?.replace('_', "-")))
    }

    fn without_details(code: &str) -> Self {
        let message =
            "an input is an export of data that was in doubt; mend what that export warned of, and make it again";
        Self { code: code.into(), path: None, message: message.into() }
    }
}
