use super::TableArg;
use super::output::say;
use crate::error::Result;
use std::net::{SocketAddr, ToSocketAddrs};

/// Serve the explorer page and the HTTP API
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
        let announce = |address| say(format_args!("Serving {} at http://{address}", self.table.path().display()));
        let timeout = std::time::Duration::from_secs(self.timeout);
        crate::app::server::serve(self.table.open()?, self.listen, timeout, announce)
    }
}
