//! Builds a Meson project for coverage.

use std::process::Command;

use serde_json::Value;

use super::{FLAGS, Flags, Project};
use crate::run::options::RunOptions;
use crate::support::error::Result;

/// Meson chooses the compilers, so the flags are added in a second step. `b_coverage` would give clang gcc's flags.
pub fn configure(project: &Project<'_>) -> Result<()> {
    let Project { options, source, build, tools } = project;
    let mut setup = Command::new("meson");
    setup.arg("setup").args(&options.arguments).arg(build).arg(source);
    tools.run("configure", setup)?;

    let info = |name: &str| -> Value {
        serde_json::from_slice(&std::fs::read(build.join("meson-info").join(name)).unwrap_or_default())
            .unwrap_or_default()
    };
    let (compilers, settings) = (info("intro-compilers.json"), info("intro-buildoptions.json"));
    let mut command = Command::new("meson");
    command.arg("configure").arg(build);
    for (language, compiler) in ["c", "cpp"].map(|language| (language, &compilers["host"][language])) {
        let name = match compiler["id"].as_str() {
            Some("gcc") => "GNU",
            Some("clang") if compiler["full_version"].as_str().is_some_and(|text| text.starts_with("Apple")) => {
                "AppleClang"
            }
            Some("clang") => "Clang",
            _ => continue,
        };
        let version = compiler["version"].as_str().and_then(|version| version.split('.').next()?.parse().ok());
        let flags = FLAGS.iter().filter(|flags| flags.compiler == name && flags.since <= version.unwrap_or(0));
        let kinds: [(_, fn(&Flags) -> &str); 2] = [("args", |flags| flags.compile), ("link_args", |flags| flags.link)];
        for (kind, words) in kinds {
            let option = format!("{language}_{kind}");
            let setting = settings.as_array().into_iter().flatten().find(|setting| setting["name"] == option);
            let own = setting.and_then(|setting| setting["value"].as_array()).cloned().unwrap_or_default();
            let added = flags.clone().flat_map(|flags| words(flags).split_whitespace()).map(Value::from);
            command.arg(format!("-D{option}={}", own.into_iter().chain(added).collect::<Value>()));
        }
    }
    tools.run("configure", command)
}

pub fn build(project: &Project<'_>) -> Result<RunOptions> {
    let Project { options, build, tools, .. } = project;
    for targets in [&[][..]].into_iter().chain((!options.targets.is_empty()).then_some(&options.targets[..])) {
        let mut command = Command::new("meson");
        command
            .args(["compile", "-C"])
            .arg(build)
            .args(options.threads.map(|jobs| format!("--jobs={jobs}")))
            .args(targets);
        tools.run("build", command)?;
    }
    Ok(RunOptions::meson(build))
}
