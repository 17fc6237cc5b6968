//! The speed and memory of `generate`, storage included.

use crate::baselines;
use crate::runs::{CHOMP, Run, Scratch, best_of_three, generate, measure, time};
use std::process::Command;

/// Against any other solver: `CHOMP_RIVAL` names a program that takes ROWS COLS SQUARES.
pub fn rival() {
    let Some(program) = std::env::var_os("CHOMP_RIVAL") else {
        return println!("skipped: CHOMP_RIVAL is not set");
    };
    for (bound, words) in [("--box 18x18", "18 18 324"), ("--box 19x19", "19 19 361"), ("--squares 100", "100 100 100")]
    {
        let theirs = || measure(Command::new(&program).args(words.split(' ')).env("OMP_NUM_THREADS", "2"));
        let [ours, theirs] = best_of_three([&|| generate(bound), &theirs]);
        println!(
            "{bound}: {ours}; rival {theirs}; time {:.2}, memory {:.2} of the rival's",
            ours.seconds / theirs.seconds,
            ours.mib / theirs.mib
        );
    }
}

pub fn baseline() {
    let (seconds, (positions, losing)) = time(|| baselines::plain_bits(14, 14));
    let (table, _) = Scratch::generated("--box 14x14");
    assert_eq!([table.figure("positions"), table.figure("losing")], [positions as f64, losing as f64]);
    let [ours] = best_of_three([&|| generate("--box 14x14")]);
    let search = || {
        let place = Scratch::new();
        measure(place.chomp("search --fresh --box 14x14 --threads 2").current_dir(place.0.path()))
    };
    let [searched] = best_of_three([&search]);
    println!("a search of 14x14: {searched}; {:.0} times the plain solver's rate", seconds / searched.seconds);
    println!(
        "14x14: {ours}; a plain solver on one thread {seconds:.2} s; {:.0} times its rate",
        seconds / ours.seconds
    );
}

pub fn threads() {
    for bound in ["--box 18x18", "--squares 100", "--box 10x42", "--box 8x60", "--box 6x120", "--box 4x1000"] {
        let [one, two, apart] =
            best_of_three([&|| generate(&format!("{bound} --threads 1")), &|| generate(bound), &|| {
                side_by_side(|| generate(&format!("{bound} --threads 1")))
            }]);
        let [gain, most] = [one.seconds / two.seconds, 2.0 * one.seconds / apart.seconds];
        println!("{bound}: one thread {one}; two {two}; {gain:.2} times as fast; two separate runs gain {most:.2}");
    }
}

/// Two one-thread runs at once, which shows what the machine's second core can give.
pub fn side_by_side(run: impl Fn() -> Run + Send + Copy) -> Run {
    std::thread::scope(|scope| {
        let other = scope.spawn(run);
        let own = run();
        let other = other.join().expect("it runs");
        if own.seconds > other.seconds { own } else { other }
    })
}

pub fn kernels() {
    let runs = |kernel: &&str| {
        Scratch::new()
            .chomp("generate --box 5x5 --dry-run")
            .env("CHOMP_KERNEL", kernel)
            .output()
            .is_ok_and(|output| output.status.success())
    };
    for kernel in ["portable", "avx2", "avx512"].into_iter().filter(runs) {
        for bound in ["18x18", "8x60", "13x13 --values"] {
            let words = format!("generate --box {bound} --threads 2");
            let with_kernel = || measure(Scratch::new().chomp(&words).env("CHOMP_KERNEL", kernel));
            println!("{bound}, {kernel}: {}", best_of_three([&with_kernel])[0]);
        }
    }
}

pub fn values() {
    let (seconds, (_, losing)) = time(|| baselines::plain_values(13, 13));
    assert_eq!(Scratch::generated("--box 13x13").0.figure("losing"), losing as f64);
    let [ours] = best_of_three([&|| generate("--box 13x13 --values")]);
    println!(
        "13x13: {ours}; a plain solver on one thread {seconds:.2} s; {:.1} times its rate",
        seconds / ours.seconds
    );
}

/// `CHOMP_VALUES_RIVAL`, if it is set, names a program that takes ROWS COLS.
pub fn thin_values() {
    for sides in ["3x800", "5x80", "8x30"] {
        let ours = || generate(&format!("--box {sides} --values"));
        let Some(program) = std::env::var_os("CHOMP_VALUES_RIVAL") else {
            println!("{sides}: {}", best_of_three([&ours])[0]);
            continue;
        };
        let [ours, theirs] = best_of_three([&ours, &|| measure(Command::new(&program).args(sides.split('x')))]);
        println!("{sides}: {ours}; rival {theirs}; time {:.2} of the rival's", ours.seconds / theirs.seconds);
    }
}

pub fn sizes() {
    for bound in ["16x16", "17x17", "18x18", "19x19", "20x20", "6x150", "4x500", "3x1000", "2x5000"] {
        let (table, run) = Scratch::generated(&format!("--box {bound}"));
        let [positions, losing, bytes] = ["positions", "losing", "bytes"].map(|name| table.figure(name));
        let nanoseconds = run.seconds * 1e9 / positions;
        let bits = bytes * 8.0 / positions;
        println!("{bound}: {run}; {nanoseconds:.3} ns and {bits:.4} bit a position; {losing} lose");
    }
}

pub fn waves() {
    let free = generate("--box 19x19 --method blocks");
    println!("19x19 with no limit: {free}");
    for memory in ["1GiB", "512MiB", "256MiB"] {
        let run = generate(&format!("--box 19x19 --method blocks --memory {memory}"));
        println!("in {memory}: {run}; {:.2} times as long", run.seconds / free.seconds);
    }
}

pub fn resume() {
    for bound in ["--box 19x19 --method blocks", "--squares 110", "--box 5x5x5"] {
        let (table, _) = Scratch::generated(bound);
        let info = table.info();
        let total = table.figure("positions");
        let shares = info["layers"].as_array().expect("there are layers").iter().scan(0.0, |done, layer| {
            *done += layer["positions"].as_f64().expect("it is a number") / total;
            Some(*done)
        });
        let nearest = (1..).zip(shares).min_by(|a, b| (a.1 - 0.9).abs().total_cmp(&(b.1 - 0.9).abs()));
        let (layer, done) = nearest.expect("there are layers");
        let finish = |table: &Scratch, flags: &str| {
            let rest = measure(&mut table.chomp(format!("generate {bound} --threads 2 {flags}").trim()));
            assert_eq!(table.info()["layers"], info["layers"]);
            rest
        };
        let resumed = || {
            if bound.matches('x').count() > 1 {
                // Higher dimensions grow by starting anew, but are slow enough to have a file for each layer.
                return finish(&table, &format!("--rebuild-from {}", layer + 1));
            }
            // A bound on squares leaves just what a run that stopped there would.
            let sides = if bound.starts_with("--box") { bound } else { "" };
            finish(&Scratch::generated(format!("--squares {layer} {sides}").trim()).0, "")
        };
        let [whole, rest] = best_of_three([&|| generate(bound), &resumed]);
        let share = rest.seconds / whole.seconds;
        println!("{bound}: whole {whole}; from {:.0}% {rest}; {share:.2} of the whole", done * 100.0);
    }
}

pub fn plan() {
    for bound in [
        "--box 16x16",
        "--box 19x19",
        "--squares 100",
        "--box 10x36",
        "--box 4x1000",
        "--box 3x5000",
        "--box 5x5x5",
        "--game yucky --box 1000x1000",
    ] {
        let plan = Scratch::new().output(&format!("generate {bound} --threads 2 --dry-run"));
        let planned = |name: &str| {
            let line = plan.lines().find_map(|line| line.strip_prefix(name)).expect("the plan has it");
            parse_size::parse_size(line.split(['(', ',']).next().unwrap_or(line).trim()).expect("it is a size") as f64
        };
        let (table, run) = Scratch::generated(bound);
        let memory = planned("memory") / 1048576.0 / run.mib;
        let disk = planned("disk") / table.figure("bytes");
        let bits = table.figure("bytes") * 8.0 / table.figure("positions");
        println!("{bound}: planned over measured, memory {memory:.2}, disk {disk:.2}; {bits:.4} bit a position");
    }
}

pub fn solids() {
    let (seconds, (positions, losing)) = time(|| baselines::naive_solid([4, 4, 5]));
    assert_eq!(Scratch::generated("--box 4x4x5").0.figure("losing"), losing as f64);
    let (table, run) = Scratch::generated("--box 5x5x5");
    let [naive, ours] = [positions as f64 / seconds, table.figure("positions") / run.seconds].map(|rate| rate / 1e6);
    println!(
        "5x5x5: {run}, {ours:.1} million a second; naive on 4x4x5 {naive:.2} million; {:.0} times its rate",
        ours / naive
    );
}

pub fn cluster() {
    if !cfg!(feature = "mpi") {
        return println!("skipped: it needs --features mpi");
    }
    let mpirun = |ranks: &str, table: &Scratch| {
        let mut command = Command::new("mpirun");
        command.args([
            "--allow-run-as-root",
            "--oversubscribe",
            "--mca",
            "pml",
            "ob1",
            "--mca",
            "btl",
            "self,vader",
            "-n",
            ranks,
            CHOMP,
        ]);
        command
            .args(["generate", "--box", "18x18", "--method", "blocks", "--threads", "1"])
            .env("CHOMP_TABLE", table.0.path());
        command
    };
    let on = |ranks| move || -> Run { measure(&mut mpirun(ranks, &Scratch::new())) };
    let tight = || measure(mpirun("4", &Scratch::new()).args(["--memory", "160MiB"]));
    let [one, two, four, tight] = best_of_three([&on("1"), &on("2"), &on("4"), &tight]);
    println!("18x18: one rank {one}; two {two}; {:.2} times as fast", one.seconds / two.seconds);
    for (name, run) in [("four ranks", four), ("four in 160 MiB each", tight)] {
        println!("{name} {run}: the largest has {:.0}% of one's memory", 100.0 * run.mib / one.mib);
    }
    for ranks in ["2", "4", "8"] {
        let log = mpirun(ranks, &Scratch::new()).output().expect("it runs").stderr;
        String::from_utf8_lossy(&log).lines().filter(|line| line.contains("sent")).for_each(|line| println!("{line}"));
    }
}
