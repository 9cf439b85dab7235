/// x
pub struct BuiltSite {
    /// x
    pub index: std::path::PathBuf,
    /// x
    pub notes: Vec<String>,
    /// x
    pub warnings: Vec<crate::Diagnostic>,
}
pub fn build(_: &crate::analysis::Analysis, _: &std::path::Path) -> crate::error::Result<BuiltSite> {
    Err(crate::Error::new("x"))
}
