//! The `hairpin` command. It uses the library's public API and nothing else.

mod bench;
mod check;
mod download;
mod inspect;
mod network_flags;
mod render;
mod usage;
mod view_flags;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// clap needs errors that can cross threads.
type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Draws vector maps on 3D terrain.
#[derive(Parser)]
#[command(name = "hairpin", version)]
enum Command {
    /// Draw one complete frame to a PNG file
    Render(render::Render),
    /// Time a camera path, and print JSON
    Bench(bench::Bench),
    /// Report the problems of a scene, with their lines
    Check(check::Check),
    /// List the layers, keys and values of a tile or an archive
    Inspect(inspect::Inspect),
    /// Copy a region of a scene to a folder, where it needs no network
    Download(download::Download),
}

fn main() -> ExitCode {
    let command = Command::parse();
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::WARN)
        .with_writer(std::io::stderr)
        .with_target(false)
        .without_time()
        .init();
    let output = match command {
        Command::Render(render) => render.run(),
        Command::Bench(bench) => bench.run(),
        Command::Check(check) => check.run(),
        Command::Inspect(inspect) => inspect.run(),
        Command::Download(download) => download.run(),
    };
    match output.and_then(|text| print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
