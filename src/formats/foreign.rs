//! Coverage formats that covsite knows of, but does not read.

const BULLSEYE: &str = "this is from BullseyeCoverage, which covsite does not read; convert it to Cobertura or LCOV";
const CTC: &str = "this is from Testwell CTC++, which covsite does not read; convert it to Cobertura or LCOV";

/// Advice on the report that `head` starts, and whether its tool usually writes a tracefile beside it.
/// `root` is the first element of XML.
pub fn recognise(head: &str, root: Option<&str>) -> Option<(&'static str, bool)> {
    let is_json = head.starts_with('{');
    Some(match root {
        Some("report") if head.contains("JACOCO") || head.contains("<sessioninfo") => {
            ("this is JaCoCo's XML, which covsite does not read; convert it to Cobertura or LCOV", false)
        }
        Some("coverage") if head.contains("<project") => {
            ("this is Clover's XML, which covsite does not read; have the tool write LCOV or Cobertura", true)
        }
        Some("coverage") if head.contains("<lineToCover") => {
            ("this is SonarQube's XML, which covsite does not read; have the tool write LCOV or Cobertura", true)
        }
        Some("CoverageSession") => {
            ("this is OpenCover's XML, which covsite does not read; have the tool write LCOV or Cobertura", true)
        }
        Some("BullseyeCoverage") => (BULLSEYE, false),
        _ if head.starts_with("BullseyeCoverage") => (BULLSEYE, false),
        Some(root) if root.to_lowercase().starts_with("ctc") => (CTC, false),
        _ if head.starts_with("***") && head.lines().take(5).any(|line| line.contains("CTC++")) => (CTC, false),
        _ if matches!(head.lines().next(), Some("mode: set" | "mode: count" | "mode: atomic")) => {
            ("this is a Go cover profile, which covsite does not read; convert it to LCOV or Cobertura", false)
        }
        _ if is_json && head.contains("\"statementMap\"") => {
            ("this is Istanbul's JSON, which covsite does not read; use its lcov reporter", true)
        }
        _ if is_json && head.contains("\"executed_lines\"") && head.contains("\"meta\"") => {
            ("this is coverage.py's JSON, which covsite does not read; run `coverage lcov`", true)
        }
        _ => return None,
    })
}
