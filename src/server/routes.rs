//! The API's routes and limits, and the explorer's files.

use crate::answer::board::Choccy;
use crate::answer::{self, Format, error_json, finite, info::Info, to_json};
use crate::error::{Error, ErrorKind, Result};
use crate::index::bound::Game;
use crate::relatives::yucky;
use crate::research::bars;
use crate::table::Table;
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
use std::time::{Duration, Instant};

const MAX_URL: usize = 4096;
pub const MAX_HEAD: usize = 128 << 10;
const MAX_BODY: usize = 256 << 10;
const MAX_BATCH: usize = 1000;
const MAX_REPLY: usize = 64 << 20;

struct Shared {
    table: Table,
    timeout: Duration,
}

type App = State<Arc<Shared>>;

#[derive(Clone, Copy, serde::Deserialize)]
struct Parameters {
    game: Option<Game>,
    max_side: Option<u32>,
    min_moves: Option<usize>,
}

pub fn router(table: Table, timeout: Duration) -> Router {
    let file =
        |kind: &'static str, text: &'static str| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
    let script = |text| file("text/javascript; charset=utf-8", text);
    let shared = Arc::new(Shared { table, timeout });
    Router::new()
        .route("/", file("text/html; charset=utf-8", include_str!("page/index.html")))
        .route("/style.css", file("text/css; charset=utf-8", include_str!("page/style.css")))
        .route("/explorer.js", script(include_str!("page/explorer.js")))
        .route("/board.js", script(include_str!("page/board.js")))
        .route("/map.js", script(include_str!("page/map.js")))
        .route("/api.js", script(include_str!("page/api.js")))
        .route("/api/position/{*position}", get(position))
        .route("/api/positions", post(positions))
        .route("/api/bars", get(bars))
        .route("/api/info", get(info))
        .fallback(async || {
            refuse(StatusCode::NOT_FOUND, "no such route. Try /api/position/6x13, /api/bars or /api/info")
        })
        .layer(DefaultBodyLimit::max(MAX_BODY))
        .layer(middleware::from_fn_with_state(shared.clone(), guard))
        .with_state(shared)
}

async fn guard(State(shared): App, request: Request, next: Next) -> Response {
    let mut response = if request.uri().path_and_query().is_some_and(|url| url.as_str().len() > MAX_URL) {
        refuse(StatusCode::URI_TOO_LONG, &format!("a URL may have at most {MAX_URL} bytes. Use POST /api/positions"))
    } else {
        let late = |_| {
            refuse(
                StatusCode::REQUEST_TIMEOUT,
                &format!("the request took more than {} s. Ask for less at once", shared.timeout.as_secs()),
            )
        };
        tokio::time::timeout(shared.timeout, next.run(request)).await.unwrap_or_else(late)
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static("default-src 'self'; img-src data:"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn json(status: StatusCode, body: String) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}

/// For a fault in the request itself, not in a position.
fn refuse(status: StatusCode, message: &str) -> Response {
    json(status, to_json(&serde_json::json!({ "error": "bad_request", "message": message })))
}

/// Runs a table read off the networking thread.
async fn reply(input: String, read: impl FnOnce(&str) -> Result<String> + Send + 'static) -> Response {
    let respond = move || match read(&input) {
        Ok(body) => json(StatusCode::OK, body),
        Err(error) => {
            let status = match error.kind() {
                ErrorKind::BadInput => StatusCode::BAD_REQUEST,
                ErrorKind::NotInTable => StatusCode::NOT_FOUND,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            json(status, error_json(&input, &error))
        }
    };
    tokio::task::spawn_blocking(respond).await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn look_up(table: &Table, text: &str, game: Option<Game>) -> Result<String> {
    let request = answer::Request { format: Format::Json, all_moves: true, line: false, game };
    if game == Some(Game::Yucky) && table.bound().game != Game::Yucky {
        return finite::answer(&Choccy::new(&text.parse()?)?, request, |bar| yucky::solve(bar.0));
    }
    answer::answer(text, request, || Ok(table))
}

fn parameters(query: Result<Query<Parameters>, QueryRejection>) -> Result<Parameters> {
    query.map(|query| query.0).map_err(|rejection| Error::bad_input(rejection.body_text()))
}

async fn position(
    State(shared): App,
    text: Result<Path<String>, PathRejection>,
    query: Result<Query<Parameters>, QueryRejection>,
) -> Response {
    match text {
        Ok(Path(text)) => reply(text, move |text| look_up(&shared.table, text, parameters(query)?.game)).await,
        Err(_) => reply(String::new(), |_| Err(Error::bad_input("the position is not UTF-8 text"))).await,
    }
}

async fn positions(
    State(shared): App,
    query: Result<Query<Parameters>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let body = match body {
        Ok(body) => body,
        Err(rejection) => {
            return refuse(
                rejection.status(),
                &format!("the body must arrive whole, and have at most {MAX_BODY} bytes"),
            );
        }
    };
    let parsed = serde_json::from_slice::<Value>(&body).unwrap_or_default();
    let Some(items) = parsed.get("positions").unwrap_or(&parsed).as_array() else {
        return refuse(
            StatusCode::BAD_REQUEST,
            r#"the body must be a JSON array of positions, such as ["6x13", [5,5,3]]"#,
        );
    };
    if items.len() > MAX_BATCH {
        return refuse(
            StatusCode::PAYLOAD_TOO_LARGE,
            &format!("a batch may have at most {MAX_BATCH} positions. Split it"),
        );
    }
    let items = items.clone();
    let deadline = Instant::now() + shared.timeout;
    let answer_all = move |_: &str| {
        let (game, mut answers, mut bytes) = (parameters(query)?.game, Vec::new(), 0);
        for item in &items {
            let text = &match item {
                Value::String(text) => text.clone(),
                Value::Array(sides) if game.unwrap_or(shared.table.bound().game) == Game::Yucky => {
                    crate::text::joined(sides, "x")
                }
                other => other.to_string(),
            };
            if bytes > MAX_REPLY || Instant::now() > deadline {
                return Err(Error::bad_input(format!(
                    "the answers pass {MAX_REPLY} bytes, or the time allowed. Split the batch"
                )));
            }
            let answer = look_up(&shared.table, text, game).unwrap_or_else(|error| error_json(text, &error));
            bytes += answer.len();
            answers.push(answer);
        }
        Ok(format!("[{}]\n", answers.join(",")))
    };
    reply(String::new(), answer_all).await
}

async fn bars(State(shared): App, query: Result<Query<Parameters>, QueryRejection>) -> Response {
    reply(String::new(), move |_| {
        let (Parameters { max_side, min_moves, .. }, view) = (parameters(query)?, shared.table.refreshed()?);
        let mut bars = bars::list(&view, max_side.unwrap_or(u32::MAX))?;
        bars.retain(|bar| bar.moves.len() >= min_moves.unwrap_or(0));
        Ok(bars::to_json(&bars, view.bound().game))
    })
    .await
}

async fn info(State(shared): App) -> Response {
    reply(String::new(), move |_| Ok(to_json(&Info::read(&*shared.table.refreshed()?)?))).await
}
