//! The benchmarks, which give every figure in `docs/performance.md`. Name the parts to run: `cargo bench -- threads probe`.
//!
//! Each ratio compares things measured side by side in one run. They need Linux.

mod bandwidth;
mod baselines;
#[cfg(target_os = "linux")]
mod cores;
mod costs;
#[cfg(target_os = "linux")]
mod estimator;
mod generating;
#[cfg(target_os = "linux")]
mod large;
mod long;
mod ranks;
mod reading;
mod released;
mod runs;

fn main() {
    #[cfg(target_os = "linux")]
    if cores::run_known_program() {
        return;
    }
    let parts: &[(&str, fn())] = &[
        ("rival", generating::rival),
        ("baseline", generating::baseline),
        ("threads", generating::threads),
        #[cfg(target_os = "linux")]
        ("cores", cores::run),
        ("kernels", generating::kernels),
        ("row-rival", long::rival),
        ("methods", long::methods),
        ("storage", long::storage),
        ("growth", long::growth),
        ("stopped", long::stopped),
        ("values", generating::values),
        ("earlier", released::generating),
        ("earlier-reading", released::reading),
        ("earlier-slow", released::generating_slowly),
        #[cfg(target_os = "linux")]
        ("square", large::square),
        #[cfg(target_os = "linux")]
        ("look-ups", large::look_ups),
        #[cfg(target_os = "linux")]
        ("bytes-read", large::bytes_read),
        ("sizes", generating::sizes),
        ("waves", generating::waves),
        ("resume", generating::resume),
        ("plan", generating::plan),
        ("costs", costs::run),
        ("solve", costs::solve),
        ("solids", generating::solids),
        ("lists", long::lists),
        ("thin-values", generating::thin_values),
        ("ranks", ranks::on_one_host),
        ("hosts", ranks::between_hosts),
        ("cluster", generating::cluster),
        ("bandwidth", bandwidth::run),
        ("probe", reading::probe),
        ("census", reading::census),
        ("export", reading::export),
        ("verify", reading::verify),
        ("serve", reading::serve),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|word| parts.iter().all(|(name, _)| name != word)) {
        let names = Vec::from_iter(parts.iter().map(|&(name, _)| name));
        eprintln!("There is no part {unknown}. The parts are: {}", names.join(" "));
        std::process::exit(2);
    }
    for (name, run) in parts.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        println!("== {name}");
        run();
    }
}
