//! The HTTP server: accepts connections, and stops cleanly.

mod limits;
mod offer;
mod routes;
mod sources;

pub use sources::ServedTable;

use crate::error::{Error, Result};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;

/// How long requests under way may go on after a signal to stop.
const GRACE: Duration = Duration::from_secs(2);

/// A signal that was inherited as ignored never arrives.
fn arrival_of(kind: SignalKind) -> std::io::Result<impl Future<Output = ()>> {
    let stream = (!crate::system::signals::is_ignored(kind.as_raw_value())).then(|| signal(kind)).transpose()?;
    Ok(async move {
        match stream {
            Some(mut stream) => drop(stream.recv().await),
            None => std::future::pending().await,
        }
    })
}

/// Serves until SIGTERM or Ctrl-C. One thread does the networking; table reads run on a pool beside it.
pub fn serve(
    table: ServedTable,
    address: SocketAddr,
    timeout: Duration,
    announce: impl FnOnce(SocketAddr),
) -> Result<()> {
    let failed = |cause| Error::io(format_args!("listen on {address} (choose another with --listen)"), cause);
    let threads = crate::system::cores().min(crate::system::most_threads());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(2 * threads)
        .enable_all()
        .build()
        .map_err(failed)?;
    let served = runtime.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await?;
        let mut terminate = pin!(arrival_of(SignalKind::terminate())?);
        let mut interrupt = pin!(arrival_of(SignalKind::interrupt())?);
        announce(listener.local_addr()?);
        let router = routes::router(table, timeout, threads.min(limits::MAX_COSTLY));
        let connections = GracefulShutdown::new();
        let mut http = hyper::server::conn::http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(limits::MAX_HEAD);
        let places = Arc::new(Semaphore::new(limits::max_connections()));
        loop {
            // Past the limit, connections wait in the kernel's queue.
            let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
            let (place, accepted) = tokio::select! {
                next = next => next,
                () = &mut terminate => break,
                () = &mut interrupt => break,
            };
            let Ok((stream, _)) = accepted else {
                // Most likely there are too many open files. That passes as connections close.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let mut stream = TimeoutStream::new(stream);
            stream.set_write_timeout(Some(timeout));
            let served = connections
                .watch(http.serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(router.clone())));
            tokio::spawn(async move { (served.await, drop(place)) });
        }
        drop(listener);
        let _ = tokio::time::timeout(GRACE, connections.shutdown()).await;
        Ok(())
    });
    runtime.shutdown_timeout(GRACE);
    served.map_err(failed)
}
