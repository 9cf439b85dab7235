//! Builds a CMake project for coverage.

use std::fmt::Write;
use std::process::Command;

use super::{FLAGS, Flags, Project};
use crate::run::build::cmake_setting;
use crate::run::options::RunOptions;
use crate::run::runner::cores;
use crate::source::slashed;
use crate::support::error::{Error, Result};

const FLAGS_FILE: &str = "covsite-flags.cmake";
const NEEDS_OPTIMISATION: &str =
    "covsite compiles with -O0; if a target only links with its own -O2, add `-- -DCOVSITE_KEEP_OPTIMISATION=ON`";

/// Puts `-O0` in the compile rule itself, since a target's `-O2` would override any option and credit lines that never
/// ran. Also unsets `_FORTIFY_SOURCE`, which the C library warns about without optimisation.
const UNOPTIMISED: &str = r#"foreach(covsite_language C CXX)
  if(CMAKE_${covsite_language}_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC AND NOT COVSITE_KEEP_OPTIMISATION
     AND NOT CMAKE_${covsite_language}_COMPILE_OBJECT MATCHES "-O0")
    string(REPLACE "<FLAGS>" "<FLAGS> -O0 -U_FORTIFY_SOURCE" CMAKE_${covsite_language}_COMPILE_OBJECT "${CMAKE_${covsite_language}_COMPILE_OBJECT}")
  endif()
endforeach()
"#;

/// CMake includes this after `project()`. Only CMake knows the compiler that a preset or a toolchain file chose, and
/// these options come after the project's own `CMAKE_CXX_FLAGS`, whatever it sets those to.
fn flags_script() -> String {
    let mut script =
        String::from("# Written by `covsite measure`.\nif(NOT COVSITE_HAS_FLAGS)\n  set(COVSITE_HAS_FLAGS ON)\n");
    for language in ["C", "CXX"] {
        for Flags { compiler, since, compile, link } in &FLAGS {
            let is_it = format!(
                "$<{language}_COMPILER_ID:{compiler}>,$<VERSION_GREATER_EQUAL:$<{language}_COMPILER_VERSION>,{since}>"
            );
            let _ = writeln!(
                script,
                "  add_compile_options(\"$<$<AND:$<COMPILE_LANGUAGE:{language}>,{is_it}>:SHELL:{compile}>\")"
            );
            if !link.is_empty() {
                let _ = writeln!(script, "  add_link_options(\"$<$<AND:{is_it}>:{link}>\")");
            }
        }
    }
    script + "endif()\n" + UNOPTIMISED
}

pub fn configure(project: &Project<'_>) -> Result<()> {
    let Project { configuration, source, build, tools, .. } = project;
    project.write(FLAGS_FILE, &flags_script())?;
    let mut command = Command::new("cmake");
    command.arg("-S").arg(source).arg("-B").arg(build);
    command.arg(format!("-DCMAKE_PROJECT_INCLUDE={}", slashed(&build.join(FLAGS_FILE))));
    let has = |start: &str| configuration.arguments.iter().any(|word| word.to_string_lossy().starts_with(start));
    if let Some(preset) = &configuration.preset {
        command.args(["--preset", preset]);
    } else if !has("--preset") {
        let has_ninja = || Command::new("ninja").arg("--version").output().is_ok();
        if !has("-G") && std::env::var_os("CMAKE_GENERATOR").is_none() && has_ninja() {
            command.args(["-G", "Ninja"]);
        }
        command.arg("-DCMAKE_BUILD_TYPE=Debug");
    }
    command.args(&configuration.arguments).envs(&configuration.compilers);
    tools.run("configure", command)
}

pub fn build(project: &Project<'_>) -> Result<RunOptions> {
    let Project { options, build, tools, .. } = project;
    let mut run = RunOptions::ctest(build);
    // A generator with several configurations builds one of them.
    let configuration = cmake_setting(build, "CMAKE_CONFIGURATION_TYPES").and_then(|names| {
        let wanted = cmake_setting(build, "CMAKE_BUILD_TYPE").unwrap_or_else(|| "Debug".into());
        names.split(';').find(|name| *name == wanted).or(names.split(';').next()).map(str::to_owned)
    });
    run.arguments.extend(configuration.iter().flat_map(|name| ["-C".into(), name.into()]));
    for targets in [&[][..]].into_iter().chain((!options.targets.is_empty()).then_some(&options.targets[..])) {
        let mut command = Command::new("cmake");
        command.arg("--build").arg(build).args(configuration.iter().flat_map(|name| ["--config", name]));
        if options.threads.is_some() || std::env::var_os("CMAKE_BUILD_PARALLEL_LEVEL").is_none() {
            command.args(["--parallel", &options.threads.filter(|&jobs| jobs > 0).unwrap_or_else(cores).to_string()]);
        }
        command.args(targets.iter().flat_map(|target| ["--target", target]));
        tools.run("build", command).map_err(|error| match error.to_string() {
            said if said.to_lowercase().contains("undefined") => Error::tool(format!("{said}\n{NEEDS_OPTIMISATION}")),
            _ => error,
        })?;
    }
    Ok(run)
}
