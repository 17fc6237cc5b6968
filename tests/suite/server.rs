//! The HTTP API, on a server that each test starts on the loopback address.

use crate::support::{Running, Site, bites, wait_until};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};

struct Server {
    process: Running,
    url: String,
    agent: ureq::Agent,
}

impl Server {
    fn start(site: &Site, flags: &str) -> Self {
        Self::of(site.spawn(&format!("serve --listen 127.0.0.1:0 {flags}")))
    }

    fn of(mut process: Running) -> Self {
        let mut line = String::new();
        BufReader::new(process.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { process, url: line.trim().rsplit(' ').next().unwrap().into(), agent }
    }

    fn reply(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> (u16, Value) {
        let mut response = response.unwrap();
        (response.status().as_u16(), serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap())
    }

    fn get(&self, path: &str) -> (u16, Value) {
        Self::reply(self.agent.get(format!("{}/api/{path}", self.url)).call())
    }

    fn post(&self, body: &str) -> (u16, Value) {
        Self::reply(self.agent.post(format!("{}/api/positions", self.url)).send(body))
    }
}

/// Only the command line gives them, since they cost a look-up for each move of each move.
fn without_replies(mut answer: Value) -> Value {
    for bite in answer.get_mut("moves").and_then(Value::as_array_mut).into_iter().flatten() {
        bite.as_object_mut().unwrap().shift_remove("reply");
    }
    answer
}

#[test]
fn the_api_says_what_the_command_line_says() {
    let site = Site::with("--box 6x13");
    let server = Server::start(&site, "");
    let cli = |position: &str| {
        let mut answer = without_replies(
            serde_json::from_str(&site.run(&format!("query --json --all-moves {position}")).out).unwrap(),
        );
        if let Some(summary) = answer.get("summary").cloned() {
            answer["message"] = summary;
        }
        answer
    };
    for (position, status) in
        [("6x13", 200), ("5,5,3", 200), ("3xw", 200), ("3,5,4", 400), ("2,1/1", 400), ("40x40", 404)]
    {
        assert_eq!(server.get(&format!("position/{position}")), (status, cli(position)));
    }
    assert_eq!(bites(&server.get("position/6%C3%9713").1["moves"]).len(), 77);
    assert_eq!(server.post(r#"["6x13", [5,5,3], "40x40"]"#), (200, json!([cli("6x13"), cli("5,5,3"), cli("40x40")])));
    assert_eq!(server.get("bars"), (200, site.json("bars --format json")));
    assert_eq!(server.get("info"), (200, site.json("info --json")));
    assert_eq!(server.get("position/4x7?game=yucky").1["winning_moves"], json!([{"result": [4, 4]}]));
    let batch = Server::reply(server.agent.post(format!("{}/api/positions?game=yucky", server.url)).send("[[4,4]]"));
    assert_eq!(batch.1[0]["outcome"], "loss");
    server.process.signal("TERM");
    assert_eq!(server.process.finish().code, 0);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn limits_are_enforced() {
    let site = Site::with("--box 5x5");
    let server = Server::start(&site, "--timeout 1");
    assert_eq!(server.get(&format!("position/{}", "1,".repeat(3000))).0, 414);
    assert_eq!([server.get("position/%ff").0, server.get("position/2x2?game=go").0, server.post("{").0], [400; 3]);
    assert_eq!([1000, 1001].map(|count| server.post(&json!(vec!["1"; count]).to_string()).0), [200, 413]);
    let raw = |request: &str| {
        let mut stream = std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut status = Vec::new();
        stream.take(12).read_to_end(&mut status).unwrap();
        String::from_utf8(status).unwrap()
    };
    let post = |length: usize, sent: usize| {
        raw(&format!("POST /api/positions HTTP/1.1\r\nHost: a\r\nContent-Length: {length}\r\n\r\n{}", " ".repeat(sent)))
    };
    assert_eq!([post(262_145, 262_145), post(10, 1), raw("GET / HTT")], ["HTTP/1.1 413", "HTTP/1.1 408", ""]);
}

#[test]
fn it_picks_up_new_layers_and_reports_damage() {
    let site = Site::with("--squares 10");
    let server = Server::start(&site, "");
    assert_eq!(server.get("position/5x6").0, 404);
    let generator = site.spawn("generate --squares 120 --threads 1");
    wait_until(|| server.get("position/5x6").0 == 200);
    assert_eq!(server.get("info").1["complete"], false);
    drop(generator);

    let site = Site::with("--box 5x5");
    std::fs::write(site.sst_files().pop().unwrap(), "gone").unwrap();
    let (status, body) = Server::start(&site, "").get("position/5x5");
    assert_eq!((status, &body["error"]), (500, &"damaged_table".into()));
}

#[test]
fn a_batch_takes_the_nested_heights_that_it_returns() {
    let site = Site::with("--box 2x2x2");
    let server = Server::start(&site, "");
    for position in ["2,2/2,1", "2,1/"] {
        let answer = server.get(&format!("position/{position}")).1;
        assert_eq!(server.post(&json!([answer["position"]]).to_string()), (200, json!([answer])));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn every_route_has_a_bounded_cost_and_a_reply_that_is_not_read_is_dropped() {
    let site = Site::with("--box 2x400000");
    let server = Server::start(&site, "--timeout 2");
    for (path, limit) in [("bars", "600000 bars"), ("info", "600000 layers"), ("position/400000,7,0", "250000 moves")] {
        let (status, body) = server.get(path);
        assert!(status == 400 && body["message"].as_str().unwrap().contains(limit), "{path}: {body}");
    }
    let server = Server::start(&site, "--timeout 6");
    assert!(server.get("position/2x400000").1.get("moves").is_none());
    let sockets = || {
        let files = std::fs::read_dir(format!("/proc/{}/fd", server.process.0.id())).unwrap();
        files
            .filter_map(|file| file.ok()?.path().read_link().ok())
            .filter(|to| to.to_string_lossy().starts_with("socket"))
            .count()
    };
    let idle = sockets();
    let mut stream = std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.write_all("GET /api/position/2x50000 HTTP/1.1\r\nHost: a\r\n\r\n".repeat(20).as_bytes()).unwrap();
    wait_until(|| sockets() > idle);
    wait_until(|| sockets() == idle);
}

#[test]
fn a_batch_can_ask_for_less_and_a_small_position_can_be_solved() {
    let site = Site::with("--box 5x5 --values");
    let server = Server::start(&site, "");
    for (query, flags) in [("outcome_only=true", "--outcome-only"), ("all_moves=false", ""), ("", "--all-moves")] {
        let batch = server
            .agent
            .post(format!("{}/api/positions?{query}", server.url))
            .send(json!(vec![[5, 5, 5]; 120]).to_string());
        assert_eq!(
            Server::reply(batch),
            (200, json!(vec![without_replies(site.json(&format!("query 3x5 --json {flags}"))); 120]))
        );
    }
    assert_eq!(
        ["6x13", "15,15,15,15,15,15,15,15,15,15,15,15,15,15,14?solve=true"]
            .map(|path| server.get(&format!("position/{path}")).0),
        [404; 2]
    );
    assert_eq!(server.get("position/6x13?solve=true").1["distance"], 53);
    assert_eq!(server.get("position/10x42?solve=true").1["source"], "published");
    let (status, miss) = server.get("position/10x42");
    assert!(status == 404 && miss["message"].as_str().unwrap().starts_with("10x42 wins by (5,36)"), "{miss}");
    let mut atlas = site.json("atlas --min-moves 2 --format json");
    for bar in atlas.as_array_mut().unwrap() {
        bar.as_object_mut()
            .unwrap()
            .retain(|field, _| ["rows", "cols", "winning_moves", "grundy", "distance", "check"].contains(&&**field));
    }
    assert_eq!(server.get("atlas?min_moves=2").1, atlas);
}

#[test]
fn a_table_that_is_replaced_under_the_server_is_followed() {
    let site = Site::with("--box 4x4");
    let server = Server::start(&site, "");
    assert_eq!(["4,4,1", "5,5,3"].map(|path| server.get(&format!("position/{path}")).0), [200, 404]);
    std::fs::remove_dir_all(&site.table).unwrap();
    site.ok("generate --box 5x5");
    assert_eq!(server.get("position/5,5,3").1["outcome"], "loss");
    assert_eq!(server.get("info").1["digest"], site.json("info --json")["digest"]);
}

#[test]
fn a_batch_is_bounded_by_its_rows() {
    let site = Site::with("--box 5x5");
    let server = Server::start(&site, "");
    let (status, refusal) = server.post(&json!(vec!["1^1000000"; 1000]).to_string());
    assert!(status == 400 && refusal["message"].as_str().unwrap().contains("rows in all"), "{refusal}");
    assert_eq!(server.post(&json!(vec!["1^2000"; 1000]).to_string()).0, 200);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn a_look_up_does_not_wait_behind_solves() {
    let site = Site::with("--box 5x5");
    let server = Server::start(&site, "--timeout 600");
    let solve = || {
        let mut stream = std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.write_all(b"GET /api/position/12,12,12,12,12,12,12,12,12,12,12,11?solve=true HTTP/1.1\r\n\r\n").unwrap();
        stream.set_nonblocking(true).unwrap();
        stream
    };
    let solves = Vec::from_iter((0..100).map(|_| solve()));
    assert_eq!(server.get("position/3x3").0, 200);
    assert!(solves.iter().filter(|stream| stream.peek(&mut [0]).is_ok()).count() < 50);
}

#[test]
fn no_reply_names_a_path() {
    let site = Site::with("--box 5x5");
    std::fs::write(site.sst_files().pop().unwrap(), "gone").unwrap();
    let server = Server::start(&site, "");
    for path in ["position/5x5", "position/9,9,1", "position/2x2x2", "info", "bars"] {
        let (status, body) = server.get(path);
        assert!(status >= 400 && !body.to_string().contains('/'), "{path}: {body}");
    }
}

#[test]
fn idle_connections_leave_the_table_its_files() {
    let site = Site::with("--box 12x12");
    let mut shell = site.program("bash");
    shell.args([
        "-c",
        &format!("ulimit -n 256; exec {} serve --listen 127.0.0.1:0 --timeout 60", crate::support::chomp()),
    ]);
    let server = Server::of(Running::of(&mut shell));
    assert_eq!(server.get("position/1x1").0, 200);
    let connect = |_| std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let _idle = Vec::from_iter((0..180).map(connect));
    // The agent keeps its connection.
    assert_eq!(server.get("position/12x12").0, 200);
}

#[test]
fn it_starts_with_no_table_and_takes_one_that_is_made_later() {
    let site = Site::empty();
    let server = Server::of(Running::of(site.command("serve --listen 127.0.0.1:0").env_remove("CHOMP_TABLE")));
    let source = |position: &str| server.get(&format!("position/{position}")).1["source"].clone();
    assert_eq!(["11x64", "5,5,3", "200x200"].map(source), ["published", "solved", "theorem"]);
    assert_eq!(["info", "position/30^20,7,1"].map(|path| server.get(path).0), [404; 2]);
    site.run_unnamed("generate --box 5x5").ok();
    assert_eq!(source("5,5,3"), "table");
}
