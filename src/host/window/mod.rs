//! The host that draws in a window, on demand.

mod input;
mod notes;
mod overlay;
mod panel;
mod screen;
mod session;
mod swapchain;

use std::time::{Duration, Instant};

use winit::event_loop::{EventLoop, EventLoopProxy};

use self::input::Input;
pub use self::notes::Corner;
use self::notes::Notes;
use self::session::{Session, Waker};
use crate::map::{Engine, Error, FrameReport, Gestures, ViewId};
use crate::scene::Color;

/// What a window tells its application.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WindowEvent {
    /// A frame is about to be drawn, this long after the window was made.
    Frame(Duration),
    /// A key was pressed that types this character, in lower case.
    Key(char),
    /// A [`Window::waker`] was called.
    Woken,
}

/// The frame that a window showed last.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LastFrame {
    /// What it did.
    pub report: FrameReport,
    /// How long recording it took.
    pub cpu_time: Duration,
}

/// Shows one view of an engine, with its attribution, and lets the user move it by mouse and touch.
/// It draws only when there is something new, and takes a new device if it loses its own.
///
/// ```no_run
/// use hairpin::{Engine, Error, Scene, Viewport, Window, WindowEvent};
///
/// let mut engine = Engine::new(Scene::demo()?, Default::default())?;
/// let camera = engine.opening_camera(Viewport::new(1280, 720))?;
/// let view = engine.add_view(Viewport::new(1280, 720), camera)?;
/// Window::new("A turning map", engine, view)?.run(|window, event| {
///     if let WindowEvent::Frame(time) = event {
///         let bearing = 5.0 * time.as_secs_f64();
///         window.engine().set_camera(view, hairpin::Camera { bearing, ..camera })?;
///         window.request_frame();
///     }
///     Ok::<(), Error>(())
/// })?;
/// # Ok::<(), Error>(())
/// ```
pub struct Window {
    engine: Engine,
    view: ViewId,
    title: String,
    /// Taken when the window runs.
    event_loop: Option<EventLoop<Waker>>,
    proxy: EventLoopProxy<Waker>,
    input: Input,
    notes: Notes,
    started: Instant,
    last_frame: Option<LastFrame>,
    wants_frame: bool,
    is_closing: bool,
}

impl Window {
    /// Connects to the display, which a process can do once, on its main thread.
    ///
    /// The engine must not be attached to a device. The window opens at the view's size, and the
    /// display's scale factor multiplies the view's pixel ratio.
    pub fn new(title: &str, mut engine: Engine, view: ViewId) -> Result<Self, Error> {
        // Tiles load while the window opens.
        engine.update(view)?;
        // winit's own message names its source files.
        let no_display = "no display answers; check WAYLAND_DISPLAY or DISPLAY";
        let event_loop = EventLoop::with_user_event().build().map_err(|error| match error {
            winit::error::EventLoopError::Os(_) => Error::Window(no_display.into()),
            other => Error::Window(other.to_string()),
        })?;
        let (proxy, of_engine) = (event_loop.create_proxy(), event_loop.create_proxy());
        engine.set_wake(move || _ = of_engine.send_event(Waker::Engine));
        Ok(Self {
            engine,
            view,
            title: title.into(),
            event_loop: Some(event_loop),
            proxy,
            input: Input::default(),
            notes: Notes::default(),
            started: Instant::now(),
            last_frame: None,
            wants_frame: true,
            is_closing: false,
        })
    }

    /// Opens the window, and returns when it is closed, when Escape is pressed, or with the first
    /// error.
    pub fn run<E: From<Error>>(
        mut self,
        application: impl FnMut(&mut Self, WindowEvent) -> Result<(), E>,
    ) -> Result<(), E> {
        let event_loop = self.event_loop.take().ok_or(Error::Usage("the window has run"))?;
        Session::new(self, application)?.run(event_loop)
    }

    /// The engine. A change to it brings a frame.
    pub fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// The view that it shows.
    pub fn view(&self) -> ViewId {
        self.view
    }

    /// The time since the window was made, which is the clock of its frames and gestures.
    pub fn time(&self) -> Duration {
        self.started.elapsed()
    }

    /// What the mouse and the fingers drive.
    pub fn gestures(&mut self) -> &mut Gestures {
        &mut self.input.gestures
    }

    /// `None` before the first.
    pub fn last_frame(&self) -> Option<LastFrame> {
        self.last_frame
    }

    /// Has a frame drawn. During [`WindowEvent::Frame`], that is one more after this.
    pub fn request_frame(&mut self) {
        self.wants_frame = true;
    }

    /// Shows white text in a corner, on dark grey or on a colour. A tab starts a column, and an
    /// empty text takes the note away.
    pub fn set_note(&mut self, corner: Corner, text: &str, background: Option<Color>) {
        self.notes.set(corner, text, background);
    }

    /// A function that any thread may call to send [`WindowEvent::Woken`].
    pub fn waker(&self) -> impl Fn() + Send + 'static {
        let proxy = self.proxy.clone();
        move || _ = proxy.send_event(Waker::Application)
    }

    /// Ends [`Window::run`].
    pub fn close(&mut self) {
        self.is_closing = true;
    }
}
