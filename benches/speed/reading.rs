//! The speed of everything that reads a table.

use crate::runs::{Scratch, best_of_three, generate, measure, time};
use chomp_tablebase::{Position, Table};
use std::hint::black_box;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static POSITIONS: LazyLock<Vec<Position>> = LazyLock::new(|| random_positions([19, 19]).take(1000).collect());

/// Drawn evenly from all positions in a box.
pub fn random_positions([rows, cols]: [u32; 2]) -> impl Iterator<Item = Position> {
    let mut random = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(move || {
        let mut places = random.choose_multiple(0..rows + cols, rows as usize);
        places.sort_unstable();
        Position::new(places.iter().zip(0..).map(|(place, before)| place - before)).expect("it is not empty")
    })
}

/// In seconds.
pub fn warm_probe(scratch: &Scratch, sides: [u32; 2]) -> f64 {
    let table = Table::open(scratch.0.path()).expect("it opens");
    let positions: Vec<_> = random_positions(sides).take(1000).collect();
    let probes = || positions.iter().for_each(|position| _ = black_box(table.probe(position).expect("it is stored")));
    median((0..50).map(|_| warm_seconds(&probes)).collect()) / positions.len() as f64
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn warm_seconds(work: &dyn Fn()) -> f64 {
    work();
    time(work).0
}

pub fn probe() {
    const ROUNDS: usize = 500;
    let (scratch, _) = Scratch::generated("--box 19x19");
    let times = (0..41).map(|_| measure(&mut scratch.chomp("query 19x19")).seconds).collect();
    println!("chomp query 19x19, the median of 41: {:.1} ms", median(times) * 1e3);

    let table = Table::open(scratch.0.path()).expect("it opens");
    let db = rocksdb::DB::open_for_read_only(&rocksdb::Options::default(), scratch.0.path(), false).expect("it opens");
    let mut keys: Vec<_> = db
        .iterator(rocksdb::IteratorMode::Start)
        .map(|entry| entry.expect("it reads"))
        .filter(|(_, chunk)| chunk.len() > 500)
        .map(|(key, _)| key)
        .collect();
    fastrand::Rng::with_seed(1).shuffle(&mut keys);
    let probes = || POSITIONS.iter().for_each(|position| _ = black_box(table.probe(position).expect("it is stored")));
    let gets = || keys[..POSITIONS.len()].iter().for_each(|key| _ = black_box(db.get_pinned(key).expect("it reads")));
    // In turns, so that a change in the machine's speed falls on both.
    let rounds: Vec<_> = (0..ROUNDS).map(|_| [&probes as &dyn Fn(), &gets].map(warm_seconds)).collect();
    let [probe, get] =
        [0, 1].map(|at| median(rounds.iter().map(|round| round[at]).collect()) * 1e6 / POSITIONS.len() as f64);
    println!("a warm probe: {probe:.2} µs; a bare get: {get:.2} µs; {:.2} times as long", probe / get);
}

pub fn census() {
    for bound in ["--squares 100", "--box 18x18"] {
        let (table, _) = Scratch::generated(bound);
        let [making, counting] =
            best_of_three([&|| generate(bound), &|| measure(&mut table.chomp("census --threads 2"))]);
        println!("{bound}: census {counting}; {:.1} times as long as generate", counting.seconds / making.seconds);
    }
}

pub fn export() {
    let (table, _) = Scratch::generated("--squares 100");
    for format in ["csv", "jsonl"] {
        let run = measure(&mut table.chomp(&format!("export --format {format}")));
        println!("100 squares as {format}: {run}; {:.1} million a second", table.figure("losing") / run.seconds / 1e6);
    }
    println!("only three rows: {}", measure(&mut table.chomp("export --max-rows 3")));
    for lines in [1000, 1_000_000] {
        let file = table.0.path().join("positions.csv");
        let script = format!("\"$0\" export | head -n {lines} > \"$1\"");
        measure(
            std::process::Command::new("sh")
                .args(["-c", &script, crate::runs::CHOMP])
                .arg(&file)
                .env("CHOMP_TABLE", table.0.path()),
        );
        println!("query --file, {lines} lines: {}", measure(table.chomp("query --file").arg(file)));
    }
}

pub fn verify() {
    let (table, _) = Scratch::generated("--box 14x14");
    println!("verify --deep, all of 14x14: {}", measure(&mut table.chomp("verify --deep --threads 2")));
}

/// Does `total` jobs on `threads` threads, and returns the jobs a second. `worker` makes what one thread calls for each.
fn rate<W: FnMut(&Position)>(threads: usize, total: usize, worker: impl Fn() -> W + Sync) -> f64 {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut job = worker();
        while let number = next.fetch_add(1, Relaxed)
            && number < total
        {
            job(&POSITIONS[number % POSITIONS.len()]);
        }
    };
    total as f64 / time(|| std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)))).0
}

fn client(address: &str) -> impl FnMut(&Position) + use<> {
    let mut stream = BufReader::with_capacity(1 << 16, TcpStream::connect(address).expect("it connects"));
    let mut body = Vec::new();
    move |position| {
        stream
            .get_mut()
            .write_all(format!("GET /api/position/{position} HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes())
            .expect("it sends");
        let head: Vec<String> =
            stream.by_ref().lines().map(|line| line.expect("it answers")).take_while(|line| !line.is_empty()).collect();
        assert_eq!(head[0], "HTTP/1.1 200 OK");
        body.resize(
            head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).expect("it has a length"),
            0,
        );
        stream.read_exact(&mut body).expect("it answers");
    }
}

pub fn serve() {
    let (scratch, _) = Scratch::generated("--box 19x19");
    let table = Table::open(scratch.0.path()).expect("it opens");
    let in_process = |total| {
        rate(2, total, || |position: &Position| _ = black_box(table.winning_moves(position).expect("it is stored")))
    };
    let mut server =
        scratch.chomp("serve --listen 127.0.0.1:0").stderr(std::process::Stdio::piped()).spawn().expect("it starts");
    let mut greeting = String::new();
    BufReader::new(server.stderr.as_mut().expect("it is piped")).read_line(&mut greeting).expect("it greets");
    let address = greeting.trim().rsplit("http://").next().expect("it gives its address");
    for sent in (1..=5).map(|fifth| fifth * 200_000) {
        let library = in_process(20_000);
        let http = rate(64, 200_000, || client(address));
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap_or_default();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("unknown").trim();
        println!(
            "{sent} requests, no errors: {http:.0} a second; the library {library:.0}; {:.2} of its rate; resident {resident}",
            http / library
        );
    }
    server.kill().and_then(|()| server.wait()).expect("it stops");
}
