//! Warnings on standard error, and spans for the profilers.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

use hairpin::Error;
use tracing::Level;
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::Result;

/// A trace that is being written.
pub struct Trace {
    path: PathBuf,
    guard: FlushGuard,
    failure: Receiver<io::Error>,
}

/// Stops at the first failure and hands that over, because tracing-chrome would panic on it.
struct TraceFile(Option<File>, Sender<io::Error>);

impl Write for TraceFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(Err(error)) = self.0.as_mut().map(|file| file.write_all(bytes)) {
            (self.0, _) = (None, self.1.send(error));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Sets the process's subscriber.
pub fn start(trace: Option<PathBuf>) -> Result<Option<Trace>> {
    let open = |path: PathBuf| {
        let file =
            File::create(&path).map_err(|cause| Error::Write { path: path.clone(), cause })?;
        let (sender, failure) = mpsc::channel();
        let builder = ChromeLayerBuilder::new().include_args(true).include_locations(false);
        let (layer, guard) = builder.writer(TraceFile(Some(file), sender)).build();
        let own = Targets::new().with_target("hairpin", Level::DEBUG);
        Ok::<_, Error>((layer.with_filter(own), Trace { path, guard, failure }))
    };
    let (chrome, trace) = trace.map(open).transpose()?.unzip();
    let warnings = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(false)
        .with_target(false)
        .without_time();
    // winit warns of harmless things about the X server.
    let shown = Targets::new().with_default(Level::WARN).with_target("winit", Level::ERROR);
    let subscriber = tracing_subscriber::registry().with(warnings.with_filter(shown)).with(chrome);
    #[cfg(feature = "tracy")]
    let subscriber = subscriber.with(hairpin::tracy_layer());
    subscriber.init();
    Ok(trace)
}

impl Trace {
    /// Writes the end of the file.
    pub fn finish(self) -> Result<()> {
        let Self { path, guard, failure } = self;
        drop(guard);
        failure.try_recv().map_or(Ok(()), |cause| Err(Error::Write { path, cause }.into()))
    }
}
