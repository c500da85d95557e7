//! The `hairpin` command. It uses the library's public API and nothing else.

mod bench;
mod check;
mod download;
mod drive;
mod inspect;
mod logging;
mod network_flags;
mod render;
mod start;
mod usage;
mod values;
#[cfg(feature = "window")]
mod view;
mod view_flags;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Draws vector maps on 3D terrain.
#[derive(Parser)]
#[command(name = "hairpin", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Write what each thread did, for Perfetto
    #[arg(long, global = true, value_name = "OUT.json", help_heading = "Profiling")]
    trace: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Draw one complete frame to a PNG file
    Render(render::Render),
    /// Show the map in a window
    #[cfg(feature = "window")]
    View(view::View),
    /// Follow a route in a window, or write the frames of that
    Drive(drive::Drive),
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
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(Arguments { command, trace }: Arguments) -> Result<()> {
    let trace = logging::start(trace)?;
    let output = match command {
        Command::Render(render) => render.run(),
        #[cfg(feature = "window")]
        Command::View(view) => view.run(),
        Command::Drive(drive) => drive.run(),
        Command::Bench(bench) => bench.run(),
        Command::Check(check) => check.run(),
        Command::Inspect(inspect) => inspect.run(),
        Command::Download(download) => download.run(),
    };
    print(&output?)?;
    trace.map_or(Ok(()), logging::Trace::finish)
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
