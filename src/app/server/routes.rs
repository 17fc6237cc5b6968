//! The API's routes and limits, and the explorer's files.

use super::ServedTable;
use super::limits::{
    Cost, LOT, MAX_BATCH, MAX_BODY, MAX_ITEMS, MAX_MOVES, MAX_REPLY, MAX_ROWS, MAX_URL, Unsent, Waiting,
};
use super::offer::Offer;
use crate::answer::Reach;
use crate::app::advice::summary;
use crate::app::ask::{self, Format};
use crate::app::input;
use crate::app::render::{self, RowFormat, error_name, to_json};
use crate::atlas::{Bar, published};
use crate::error::{Error, Result};
use crate::files::json_list;
use crate::game::{Detail, Family, notation};
use crate::progress::{Progress, check_cancelled};
use crate::research::bars;
use crate::table::info::Info;
use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

struct Shared {
    table: ServedTable,
    timeout: Duration,
    unsent: Unsent,
    costly_turns: Arc<Semaphore>,
}

type App = State<Arc<Shared>>;

#[derive(Clone, Copy, serde::Deserialize)]
struct Parameters {
    game: Option<Family>,
    layers: Option<bool>,
    outcome_only: Option<bool>,
    all_moves: Option<bool>,
    solve: Option<bool>,
    known: Option<bool>,
    max_side: Option<u32>,
    min_moves: Option<usize>,
}

pub fn router(table: ServedTable, timeout: Duration, costly_at_once: usize) -> Router {
    let file =
        |kind: &'static str, text: &'static str| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
    let script = |text| file("text/javascript; charset=utf-8", text);
    let shared =
        Arc::new(Shared { table, timeout, unsent: Unsent::new(), costly_turns: Semaphore::new(costly_at_once).into() });
    Router::new()
        .route("/", file("text/html; charset=utf-8", include_str!("page/index.html")))
        .route("/games.js", script(include_str!("page/games.js")))
        .route("/style.css", file("text/css; charset=utf-8", include_str!("page/style.css")))
        .route("/explorer.js", script(include_str!("page/explorer.js")))
        .route("/board.js", script(include_str!("page/board.js")))
        .route("/overview.js", script(include_str!("page/overview.js")))
        .route("/status.js", script(include_str!("page/status.js")))
        .route("/state.js", script(include_str!("page/state.js")))
        .route("/view.js", script(include_str!("page/view.js")))
        .route("/cells.js", script(include_str!("page/cells.js")))
        .route("/map.js", script(include_str!("page/map.js")))
        .route("/api.js", script(include_str!("page/api.js")))
        .route("/api/position/{*position}", get(position))
        .route("/api/positions", post(positions))
        .route("/api/parse", get(parse))
        .route("/api/bars", get(bars))
        .route("/api/atlas", get(atlas))
        .route("/api/info", get(info))
        .fallback(async || {
            refuse(StatusCode::NOT_FOUND, "no such route. Try /api/position/6x13, /api/bars or /api/info")
        })
        .layer(DefaultBodyLimit::max(MAX_BODY))
        .layer(middleware::from_fn_with_state(shared.clone(), guard))
        .with_state(shared)
}

async fn guard(State(shared): App, request: Request, next: Next) -> Response {
    // The page keeps a whole game in its URL.
    let mut response = if request.uri().path() != "/"
        && request.uri().path_and_query().is_some_and(|url| url.as_str().len() > MAX_URL)
    {
        refuse(StatusCode::URI_TOO_LONG, &format!("a URL may have at most {MAX_URL} bytes. Use POST /api/positions"))
    } else {
        let late = |_| {
            let message = format!("the request took more than {} s. Ask for less at once", shared.timeout.as_secs());
            refuse(StatusCode::REQUEST_TIMEOUT, &message)
        };
        tokio::time::timeout(shared.timeout, next.run(request)).await.unwrap_or_else(late)
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static("default-src 'self'; img-src data:"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn json(status: StatusCode, body: impl IntoResponse) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}

/// A stranger learns nothing of this machine. Whoever runs the server is told of a fault in full.
fn error_json(input: &str, error: &Error) -> String {
    if crate::app::advice::exit_code(error) == 4 || error.kind() == crate::ErrorKind::Io {
        crate::app::cli::output::report(error);
    }
    render::error_json(input, error, summary)
}

/// For a fault in the request itself, not in a position.
fn refuse(status: StatusCode, message: &str) -> Response {
    json(status, to_json(&serde_json::json!({ "error": "bad_request", "message": message })))
}

/// Runs a table read off the networking thread. If the request is abandoned, the read is cancelled, or never starts.
async fn reply(
    shared: Arc<Shared>,
    cost: Cost,
    input: String,
    read: impl FnOnce(&ServedTable, &str, &dyn Progress) -> Result<String> + Send + 'static,
) -> Response {
    let turn = if cost == Cost::Costly { shared.costly_turns.clone().acquire_owned().await.ok() } else { None };
    let waiting = Waiting::default();
    let abandoned = waiting.0.clone();
    let respond = move || match check_cancelled(&*abandoned).and_then(|()| read(&shared.table, &input, &*abandoned)) {
        Ok(body) => shared.unsent.admit(body).map_or_else(
            || refuse(StatusCode::SERVICE_UNAVAILABLE, "too many large replies wait to be read. Try again shortly"),
            |body| json(StatusCode::OK, body),
        ),
        Err(error) => {
            let status = match error_name(&error) {
                "bad_position" => StatusCode::BAD_REQUEST,
                "not_in_table" => StatusCode::NOT_FOUND,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            json(status, error_json(&input, &error))
        }
    };
    // The turn lasts as long as the work, even if the request is dropped first.
    tokio::task::spawn_blocking(move || (respond(), turn).0)
        .await
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

impl Parameters {
    fn request(self) -> ask::Request {
        let detail = match (self.outcome_only, self.all_moves) {
            (Some(true), _) => Detail::Outcome,
            (_, Some(false)) => Detail::WinningMoves,
            _ => Detail::EveryMove,
        };
        ask::Request {
            format: Format::Json,
            detail,
            replies: false,
            line: false,
            game: self.game,
            max_moves: Some(MAX_MOVES),
        }
    }

    fn reach(self) -> Reach {
        match (self.solve, self.known) {
            (Some(true), _) => Reach::Small,
            (_, Some(true)) => Reach::Known,
            _ => Reach::OtherGames,
        }
    }
}

impl Shared {
    fn may_solve(&self, query: &Result<Query<Parameters>, QueryRejection>) -> bool {
        self.table.opened().is_none() || query.as_ref().is_ok_and(|query| query.reach() >= Reach::Small)
    }
}

fn parameters<T>(query: Result<Query<T>, QueryRejection>) -> Result<T> {
    query.map(|query| query.0).map_err(|rejection| Error::bad_input(rejection.body_text()))
}

async fn position(
    State(shared): App,
    text: Result<Path<String>, PathRejection>,
    query: Result<Query<Parameters>, QueryRejection>,
) -> Response {
    let Ok(Path(text)) = text else {
        return json(StatusCode::BAD_REQUEST, error_json("", &Error::bad_input("the position is not UTF-8 text")));
    };
    let cost = Cost::of(std::slice::from_ref(&text), shared.may_solve(&query));
    let answer = move |table: &ServedTable, text: &str, abandoned: &dyn Progress| {
        let parameters = parameters(query)?;
        ask::answer(text, parameters.request(), &table.oracle(parameters.reach(), abandoned))
    };
    reply(shared, cost, text, answer).await
}

async fn positions(
    State(shared): App,
    query: Result<Query<Parameters>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let body = match body {
        Ok(body) => body,
        Err(rejection) => {
            let message = &format!("the body must arrive whole, and have at most {MAX_BODY} bytes");
            return refuse(rejection.status(), message);
        }
    };
    let parsed = serde_json::from_slice::<Value>(&body).unwrap_or_default();
    let Some(items) = parsed.as_array() else {
        let message = r#"the body must be a JSON array of positions, such as ["6x13", [5,5,3]]"#;
        return refuse(StatusCode::BAD_REQUEST, message);
    };
    if items.len() > MAX_BATCH {
        let message = &format!("a batch may have at most {MAX_BATCH} positions. Split it");
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, message);
    }
    let game = query
        .as_ref()
        .ok()
        .and_then(|query| query.game)
        .or(shared.table.opened().map(|table| table.view().bound().family));
    let texts = Vec::from_iter(items.iter().map(|item| position_text(item, game.unwrap_or_default())));
    let cost = Cost::of(&texts, shared.may_solve(&query));
    reply(shared, cost, String::new(), move |table, _, abandoned| {
        answer_batch(&texts, table, parameters(query)?, abandoned)
    })
    .await
}

/// An item of a batch, in the notation that `query` reads.
fn position_text(item: &Value, game: Family) -> String {
    match item {
        Value::String(text) => text.clone(),
        Value::Array(sides) if game == Family::Yucky => crate::text::joined(sides, "x"),
        Value::Array(parts) if parts.iter().any(Value::is_array) => input::json_position(item),
        other => other.to_string(),
    }
}

/// Stops at the first position that passes the limit.
fn check_rows(texts: &[String]) -> Result<()> {
    let mut rows = 0;
    for written in texts.iter().flat_map(|text| notation::parse(text)) {
        rows += written.into_position().map_or(0, |position| u64::from(position.height()));
        if rows > MAX_ROWS {
            return Err(Error::bad_input(format!(
                "the positions have more than {MAX_ROWS} rows in all. Split the batch"
            )));
        }
    }
    Ok(())
}

fn answer_batch(
    texts: &[String],
    table: &ServedTable,
    parameters: Parameters,
    abandoned: &dyn Progress,
) -> Result<String> {
    check_rows(texts)?;
    let oracle = table.oracle(parameters.reach(), abandoned);
    let mut answers = Vec::new();
    let mut bytes = 0;
    // In small lots, since a short text can stand for many rows and moves.
    for lot in texts.chunks(LOT) {
        let lot = Vec::from_iter(lot.iter().map(String::as_str));
        let add = &mut |number: usize, answer: Result<String>| {
            let answer = answer.unwrap_or_else(|error| error_json(lot[number], &error));
            bytes += answer.len();
            answers.push(answer);
            if bytes > MAX_REPLY {
                return Err(Error::bad_input(format!("the answers pass {MAX_REPLY} bytes. Split the batch")));
            }
            check_cancelled(abandoned)
        };
        ask::answer_all(&lot, parameters.request(), &oracle, add)?;
    }
    Ok(format!("[{}]\n", answers.join(",")))
}

#[derive(serde::Deserialize)]
struct Unparsed {
    position: String,
    game: Option<Family>,
}

async fn parse(State(shared): App, query: Result<Query<Unparsed>, QueryRejection>) -> Response {
    let input = query.as_ref().map_or_else(|_| String::new(), |query| query.position.clone());
    reply(shared, Cost::of(std::slice::from_ref(&input), false), input, move |table, text, _| {
        let table = table.get();
        let family =
            parameters(query)?.game.or(table.as_ref().ok().map(|table| table.bound().family)).unwrap_or_default();
        Offer::new(notation::parse(text)?, family, table).map(|offer| to_json(&offer))
    })
    .await
}

async fn bars(State(shared): App, query: Result<Query<Parameters>, QueryRejection>) -> Response {
    reply(shared, Cost::Costly, String::new(), move |table, _, abandoned| {
        let Parameters { max_side, min_moves, .. } = parameters(query)?;
        let view = table.get()?.pinned()?;
        let mut bars = bars::list(&view, max_side.unwrap_or(u32::MAX), MAX_ITEMS, abandoned)?;
        bars.retain(|bar| bar.moves.len() >= min_moves.unwrap_or(0));
        Ok(render::bars::list(&bars, RowFormat::Json))
    })
    .await
}

async fn atlas(State(shared): App, query: Result<Query<Parameters>, QueryRejection>) -> Response {
    reply(shared, Cost::Costly, String::new(), move |_, _, _| {
        let Parameters { max_side, min_moves, .. } = parameters(query)?;
        let is_wanted =
            |bar: &&Bar| bar.sides[1] <= max_side.unwrap_or(u32::MAX) && bar.moves.len() >= min_moves.unwrap_or(0);
        let with_check = |bar: &Bar| {
            let mut object = render::bars::bar_json(bar);
            object["check"] = published::atlas().check(bar.flat_sides()).map(|check| check.to_string()).into();
            object
        };
        Ok(json_list(published::atlas().bars().filter(is_wanted).map(with_check)))
    })
    .await
}

async fn info(State(shared): App, query: Result<Query<Parameters>, QueryRejection>) -> Response {
    let cost = if query.as_ref().is_ok_and(|query| query.layers == Some(false)) { Cost::Cheap } else { Cost::Costly };
    reply(shared, cost, String::new(), move |table, _, abandoned| {
        let with_layers = parameters(query)?.layers.unwrap_or(true);
        let view = table.get()?.pinned()?;
        if with_layers && view.stored_layers().count() > MAX_ITEMS {
            return Err(Error::bad_input(format!(
                "that is more than {MAX_ITEMS} layers, the limit. Add ?layers=false"
            )));
        }
        Ok(render::info::json(&Info::read(&view, abandoned)?, None, with_layers))
    })
    .await
}

#[test]
fn work_stops_when_its_request_is_dropped() {
    let directory = tempfile::tempdir().unwrap();
    let shared = Arc::new(Shared {
        table: ServedTable::new(directory.path(), None),
        timeout: Duration::ZERO,
        unsent: Unsent::new(),
        costly_turns: Semaphore::new(1).into(),
    });
    let (started, has_started) = tokio::sync::oneshot::channel();
    let (stopped, has_stopped) = std::sync::mpsc::channel();
    let endless = move |_: &ServedTable, _: &str, abandoned: &dyn Progress| {
        started.send(()).unwrap();
        while !abandoned.is_cancelled() {
            std::thread::yield_now();
        }
        stopped.send(()).unwrap();
        Ok(String::new())
    };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async {
        tokio::select! {
            _ = reply(shared, Cost::Costly, String::new(), endless) => unreachable!("the work is endless"),
            _ = has_started => {}
        }
    });
    runtime.shutdown_background();
    has_stopped.recv_timeout(Duration::from_secs(60)).unwrap();
}
