use super::TableArg;
use super::output::say;
use crate::app::server::ServedTable;
use crate::error::Result;
use std::net::{SocketAddr, ToSocketAddrs};

/// Serve the explorer page and the HTTP API. With no table, it has the published results and solves small positions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp serve --listen 127.0.0.1:8080")]
pub struct Serve {
    /// The address to listen on; port 0 takes any free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8080", value_parser = parse_address)]
    listen: SocketAddr,
    /// The seconds that a request may take
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    #[command(flatten)]
    table: TableArg,
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.to_socket_addrs()
        .ok()
        .and_then(|mut found| found.next())
        .ok_or("write an address and a port, as in 127.0.0.1:8080")
}

impl Serve {
    pub fn run(self) -> Result<()> {
        // A table takes its share of the limit when it is opened.
        crate::system::raise_open_file_limit();
        let table = if self.table.is_absent() { None } else { Some(self.table.open()?) };
        let served =
            if table.is_some() { self.table.path().display().to_string() } else { "the published results".into() };
        let announce = |address| say(format_args!("Serving {served} at http://{address}"));
        let timeout = std::time::Duration::from_secs(self.timeout);
        crate::app::server::serve(ServedTable::new(self.table.path(), table), self.listen, timeout, announce)
    }
}
