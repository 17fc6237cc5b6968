//! The HTTP server: accepts connections, and stops cleanly.

mod routes;

use crate::error::{Error, Result};
use crate::table::Table;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use std::net::SocketAddr;
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};

/// How long requests under way may go on after a signal to stop.
const GRACE: Duration = Duration::from_secs(2);

/// Serves until SIGTERM or Ctrl-C. One thread does the networking; table reads run on a pool beside it.
pub fn serve(table: Table, address: SocketAddr, timeout: Duration, announce: impl FnOnce(SocketAddr)) -> Result<()> {
    let failed = |cause| Error::io(format_args!("listen on {address} (choose another with --listen)"), cause);
    let readers = 2 * std::thread::available_parallelism().map_or(1, usize::from);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(readers)
        .enable_all()
        .build()
        .map_err(failed)?;
    let served = runtime.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await?;
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        announce(listener.local_addr()?);
        let (router, connections) = (routes::router(table, timeout), GracefulShutdown::new());
        let mut http = hyper::server::conn::http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(routes::MAX_HEAD);
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = terminate.recv() => break,
                _ = interrupt.recv() => break,
            };
            let Ok((stream, _)) = accepted else {
                // Most likely there are too many open files. That passes as connections close.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            tokio::spawn(
                connections
                    .watch(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()))),
            );
        }
        drop(listener);
        let _ = tokio::time::timeout(GRACE, connections.shutdown()).await;
        Ok(())
    });
    runtime.shutdown_timeout(GRACE);
    served.map_err(failed)
}
