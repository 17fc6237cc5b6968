//! Holds the source to the order that `CONTRIBUTING.md` states.

use crate::support::project_file;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each file of a module, less its comments and tests.
fn code_of(module: &Path) -> Vec<String> {
    if module.is_dir() {
        return fs::read_dir(module).unwrap().flat_map(|entry| code_of(&entry.unwrap().path())).collect();
    }
    let is_code = module.extension().is_some_and(|extension| extension == "rs");
    if !is_code || module.ends_with("tests.rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(module).unwrap();
    let lines = text.lines().take_while(|line| *line != "#[test]" && *line != "mod tests {");
    vec![Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//"))).join("\n")]
}

/// The first name of each path that follows `prefix`, within braces too.
fn names_after(code: &str, prefix: &str) -> BTreeSet<String> {
    let name = |path: &str| String::from_iter(path.trim().chars().take_while(|&c| c.is_alphanumeric() || c == '_'));
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(name).collect()
}

/// The modules in a folder, each with the others there that it names.
fn uses_within(folder: &str) -> BTreeMap<String, BTreeSet<String>> {
    let entries = fs::read_dir(project_file(&format!("src/{folder}"))).unwrap().map(|entry| entry.unwrap().path());
    let modules = BTreeMap::from_iter(entries.map(|path| (path.file_stem().unwrap().display().to_string(), path)));
    let whole_path =
        if folder.is_empty() { "crate::".into() } else { format!("crate::{}::", folder.replace('/', "::")) };
    // A folder may hand on a file's items under its own name.
    let facade = fs::read_to_string(project_file(&format!("src/{folder}/mod.rs"))).unwrap_or_default();
    let home_of = |item: String| {
        let hands_on = |module: &&String| names_after(&facade, &format!("pub use {module}::")).contains(&item);
        modules.keys().find(hands_on).cloned().unwrap_or(item)
    };
    let used_by = |name: &String, path: &Path| {
        let prefixes = [whole_path.as_str()].into_iter().chain(path.is_file().then_some(" super::"));
        let code = code_of(path).join("\n");
        prefixes
            .flat_map(|prefix| names_after(&code, prefix))
            .map(home_of)
            .filter(|used| used != name && modules.contains_key(used))
            .collect()
    };
    let inner = modules.iter().filter(|(name, _)| !["mod", "lib", "main"].contains(&name.as_str()));
    inner.map(|(name, path)| (name.clone(), used_by(name, path))).collect()
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let design = fs::read_to_string(project_file("CONTRIBUTING.md")).unwrap();
    let rows = design.split("| `src/` | Job |").nth(1).unwrap().lines().skip(2).take_while(|row| !row.is_empty());
    let order = Vec::from_iter(rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)));
    let place = |name: &str| order.iter().position(|listed| listed.trim_end_matches('/') == name).expect(name);
    let uses = uses_within("");
    assert!(uses["search"].contains("run") && uses.len() == order.len());
    for (module, used) in &uses {
        used.iter().for_each(|used| assert!(place(used) < place(module), "{module} uses {used}"));
    }
}

#[test]
fn no_files_of_a_folder_use_each_other_in_a_circle() {
    for folder in [
        "method",
        "run",
        "generate",
        "atlas",
        "search",
        "research",
        "method/blocks",
        "method/rows",
        "method/solids/split",
    ] {
        let mut left = uses_within(folder);
        while let Some(free) = left.keys().find(|name| left[*name].iter().all(|used| !left.contains_key(used))).cloned()
        {
            left.remove(&free);
        }
        assert!(left.is_empty(), "{folder}: {left:?}");
    }
    assert!(uses_within("game").values().all(|used| !used.contains("notation")));
}

#[test]
fn the_library_gives_no_advice_about_commands() {
    for module in uses_within("").keys().filter(|module| !["app", "python"].contains(&module.as_str())) {
        let path = project_file("src").join(module);
        let code = [code_of(&path), code_of(&path.with_extension("rs").canonicalize().unwrap_or(path.clone()))]
            .concat()
            .concat();
        assert!(
            ["same command", "TMPDIR", "--table", "--out", "--memory"].iter().all(|advice| !code.contains(advice)),
            "{module}"
        );
    }
}
