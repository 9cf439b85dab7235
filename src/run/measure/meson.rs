//! Builds a Meson project for coverage.

use std::process::Command;

use serde_json::Value;

use super::{FLAGS, Project};
use crate::run::options::RunOptions;
use crate::support::error::Result;

/// Meson chooses the compilers, so the flags are added in a second step. `b_coverage` would give clang gcc's flags.
pub fn configure(project: &Project<'_>) -> Result<()> {
    let Project { configuration, source, build, tools, .. } = project;
    let mut setup = Command::new("meson");
    setup.arg("setup").args(&configuration.arguments).arg(build).arg(source).envs(&configuration.compilers);
    tools.run("configure", setup)?;

    let info = |name: &str| -> Value {
        serde_json::from_slice(&std::fs::read(build.join("meson-info").join(name)).unwrap_or_default())
            .unwrap_or_default()
    };
    let (targets, settings) = (info("intro-targets.json"), info("intro-buildoptions.json"));
    let mut command = Command::new("meson");
    command.arg("configure").arg(build);
    for (language, dialect) in [("c", "c"), ("cpp", "c++")] {
        let mut sources = items(&targets).flat_map(|target| items(&target["target_sources"]));
        let compiler = sources.find(|sources| sources["language"] == language).map(|sources| &sources["compiler"]);
        let Some((name, version)) = compiler.and_then(|words| identify(words, dialect)) else { continue };
        let flags = FLAGS.iter().filter(|flags| flags.compiler == name && flags.since <= version);
        let (compile, link): (Vec<_>, Vec<_>) = flags.map(|flags| (flags.compile, flags.link)).unzip();
        for (kind, added) in [("args", compile), ("link_args", link)] {
            let option = format!("{language}_{kind}");
            let own = items(&settings).filter(|setting| setting["name"] == option);
            let own = own.flat_map(|setting| items(&setting["value"])).cloned();
            let added = added.into_iter().flat_map(str::split_whitespace).map(Value::from);
            command.arg(format!("-D{option}={}", own.chain(added).collect::<Value>()));
        }
    }
    tools.run("configure", command)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The compiler's CMake name and major version, taken from its macros since not every Meson records them.
fn identify(words: &Value, dialect: &str) -> Option<(&'static str, u32)> {
    let mut words = items(words).filter_map(Value::as_str);
    let said = Command::new(words.next()?).args(words).args(["-dM", "-E", "-x", dialect, "-"]).output().ok()?;
    let macros = String::from_utf8_lossy(&said.stdout);
    let number = |name: &str| macros.split_once(&format!("#define {name} "))?.1.lines().next()?.parse().ok();
    match (number("__clang_major__"), number("__apple_build_version__")) {
        (Some(version), Some(_)) => Some(("AppleClang", version)),
        (Some(version), None) => Some(("Clang", version)),
        (None, _) => Some(("GNU", number("__GNUC__")?)),
    }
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
