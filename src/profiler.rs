//! What the Tracy profiler is told besides the `tracing` spans. Without the `tracy` feature, all of
//! it compiles to nothing.

#[cfg(feature = "tracy")]
pub(crate) use tracing_tracy::client as tracy;

/// A layer for the application's `tracing` subscriber, which shows Hairpin's spans in Tracy.
///
/// ```no_run
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(hairpin::tracy_layer()).init();
/// ```
#[cfg(feature = "tracy")]
pub fn tracy_layer<S>() -> impl tracing_subscriber::Layer<S>
where
    S: tracing::Subscriber + for<'a> tracing_subscriber::registry::LookupSpan<'a>,
{
    use tracing_subscriber::Layer;
    use tracing_subscriber::filter::Targets;
    use tracing_subscriber::fmt::format::DefaultFields;

    /// Keeps a span's tile out of its zone's name, so that Tracy's statistics sum over tiles.
    struct PlainNames(DefaultFields);

    impl tracing_tracy::Config for PlainNames {
        type Formatter = DefaultFields;

        fn formatter(&self) -> &DefaultFields {
            &self.0
        }

        fn format_fields_in_zone_name(&self) -> bool {
            false
        }
    }

    let own = Targets::new().with_target("hairpin", tracing::Level::DEBUG);
    tracing_tracy::TracyLayer::new(PlainNames(DefaultFields::new())).with_filter(own)
}

/// Adds a number to each of some plots. The numbers are worked out only while Tracy is connected.
macro_rules! plot {
    ($($name:literal: $value:expr),* $(,)?) => {
        #[cfg(feature = "tracy")]
        if $crate::profiler::tracy::Client::is_connected() {
            $($crate::profiler::tracy::plot!($name, $value as f64);)*
        }
    };
}
pub(crate) use plot;

/// Marks the end of a view's frame, in a set of its own that leaves the host's marks alone.
pub(crate) fn mark_map_frame() {
    #[cfg(feature = "tracy")]
    tracy::Client::start().secondary_frame_mark(tracy::frame_name!("Hairpin"));
}

/// Marks the end of a frame of one of Hairpin's own hosts.
pub(crate) fn mark_host_frame() {
    #[cfg(feature = "tracy")]
    tracy::Client::start().frame_mark();
}
