//! Every figure in `docs/performance.md`. Name the parts to run: `cargo bench -- threads probe`.
//!
//! Each ratio compares things measured side by side in one run.

mod bandwidth;
mod baselines;
mod generating;
mod reading;
mod runs;

fn main() {
    let parts: [(&str, fn()); 17] = [
        ("rival", generating::rival),
        ("baseline", generating::baseline),
        ("threads", generating::threads),
        ("kernels", generating::kernels),
        ("long", generating::long_boxes),
        ("sizes", generating::sizes),
        ("waves", generating::waves),
        ("resume", generating::resume),
        ("plan", generating::plan),
        ("solids", generating::solids),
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
        eprintln!("There is no part {unknown}. The parts are: {}", parts.map(|(name, _)| name).join(" "));
        std::process::exit(2);
    }
    for (name, run) in parts.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("== {name}");
        run();
    }
}
