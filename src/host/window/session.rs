//! A window while it runs: when it draws, when it sleeps, and how it gets over a lost device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent as NativeEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{Key, NamedKey};

use super::screen::Screen;
use super::{Window, WindowEvent};
use crate::geo::Viewport;
use crate::gpu::GpuError;
use crate::map::Error;

/// How many devices in a row may be lost without showing a complete picture.
const MAX_LOSSES: u32 = 3;

/// Who has woken the event loop.
pub(super) enum Waker {
    Engine,
    Application,
}

pub(super) struct Session<A, E> {
    // Declared before the engine, which may be dropped only when its frames have completed.
    screen: Option<Screen>,
    window: Window,
    native: Option<Arc<winit::window::Window>>,
    application: A,
    /// The view's size and pixel ratio as they were given.
    given: Viewport,
    is_occluded: bool,
    is_empty: bool,
    losses: u32,
    outcome: Result<(), E>,
}

fn is_loss(error: &Error) -> bool {
    use vk::Result as Code;
    matches!(
        error,
        Error::Gpu(
            GpuError::DeviceLost | GpuError::Vulkan { result: Code::ERROR_SURFACE_LOST_KHR, .. }
        )
    )
}

impl<A: FnMut(&mut Window, WindowEvent) -> Result<(), E>, E: From<Error>> Session<A, E> {
    pub(super) fn new(window: Window, application: A) -> Result<Self, Error> {
        Ok(Self {
            given: window.engine.viewport(window.view)?,
            screen: None,
            window,
            native: None,
            application,
            is_occluded: false,
            is_empty: false,
            losses: 0,
            outcome: Ok(()),
        })
    }

    pub(super) fn run(mut self, event_loop: EventLoop<Waker>) -> Result<(), E> {
        let ran = event_loop.run_app(&mut self);
        self.outcome?;
        Ok(ran.map_err(|error| Error::Window(error.to_string()))?)
    }

    /// Does something unless the window is closing, and closes it if that fails.
    fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<(), E>) {
        if !self.window.is_closing {
            self.outcome = action(self);
            self.window.is_closing |= self.outcome.is_err();
        }
    }

    fn tell(&mut self, event: WindowEvent) -> Result<(), E> {
        (self.application)(&mut self.window, event)
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        if self.native.is_none() {
            let [width, height] = self.given.size_in_device_px();
            let attributes = winit::window::Window::default_attributes()
                .with_title(&self.window.title)
                .with_inner_size(winit::dpi::LogicalSize::new(width, height));
            let native = event_loop.create_window(attributes);
            self.native = Some(native.map_err(|error| Error::Window(error.to_string()))?.into());
        }
        self.attach()
    }

    /// Takes a new device and a new surface.
    fn attach(&mut self) -> Result<(), Error> {
        self.detach();
        let screen = self.native.clone().map(|native| Screen::new(native, &mut self.window.engine));
        (self.screen, self.window.wants_frame) = (screen.transpose()?, true);
        Ok(())
    }

    fn detach(&mut self) {
        if self.screen.take().is_some() {
            self.window.engine.detach();
        }
    }

    fn pixel_ratio(&self) -> f64 {
        let scale = self.native.as_ref().map_or(1.0, |native| native.scale_factor());
        (scale * self.given.pixel_ratio).clamp(0.25, 8.0)
    }

    fn frame(&mut self) -> Result<(), E> {
        self.window.wants_frame = false;
        if self.recovering(Self::prepare)? == Some(true) {
            self.tell(WindowEvent::Frame(self.window.time()))?;
            self.recovering(Self::draw)?;
        }
        Ok(())
    }

    /// `None` if the step lost the device or the surface, and there are new ones now.
    fn recovering<T>(
        &mut self,
        step: fn(&mut Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        match step(self) {
            Err(error) if is_loss(&error) && self.losses < MAX_LOSSES => {
                tracing::warn!("{error}; opening the device again");
                self.losses += 1;
                self.attach().map(|()| None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Fits the view to the window and moves its camera. Returns whether there is room to draw.
    fn prepare(&mut self) -> Result<bool, Error> {
        let (pixel_ratio, now) = (self.pixel_ratio(), self.window.time());
        let Window { engine, view, input, .. } = &mut self.window;
        let viewport = self.screen.as_mut().map(|screen| screen.prepare(pixel_ratio));
        let viewport = viewport.transpose()?.flatten();
        self.is_empty = viewport.is_none();
        let Some(viewport) = viewport else { return Ok(false) };
        if viewport != engine.viewport(*view)? {
            engine.set_viewport(*view, viewport)?;
        }
        input.gestures.apply(engine, *view, now).map(|()| true)
    }

    fn draw(&mut self) -> Result<(), Error> {
        let Window { engine, view, notes, last_frame, wants_frame, .. } = &mut self.window;
        let Some(screen) = &mut self.screen else { return Ok(()) };
        notes.set_attribution(&engine.attribution());
        let shown = screen.draw(engine, *view, notes)?;
        // A source may have opened during this very frame.
        notes.set_attribution(&engine.attribution());
        (*last_frame, *wants_frame) = (shown.or(*last_frame), *wants_frame || shown.is_none());
        if shown.is_some_and(|frame| frame.report.is_complete) {
            self.losses = 0;
        }
        Ok(())
    }

    /// `None` to sleep until something happens.
    fn next_frame_in(&mut self) -> Result<Option<Duration>, Error> {
        let Window { engine, view, input, notes, wants_frame, .. } = &mut self.window;
        if self.screen.is_none() || self.is_occluded || self.is_empty {
            Ok(None)
        } else if *wants_frame || input.gestures.is_moving() || notes.has_changed() {
            Ok(Some(Duration::ZERO))
        } else {
            engine.next_frame_in(*view)
        }
    }

    fn key(&mut self, event: &KeyEvent) -> Result<(), E> {
        self.window.is_closing |= event.logical_key == Key::Named(NamedKey::Escape);
        let typed = event.text.iter().flat_map(|text| text.chars()).flat_map(char::to_lowercase);
        typed.into_iter().try_for_each(|key| self.tell(WindowEvent::Key(key)))
    }
}

impl<A, E> ApplicationHandler<Waker> for Session<A, E>
where
    A: FnMut(&mut Window, WindowEvent) -> Result<(), E>,
    E: From<Error>,
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(|session| Ok(session.open(event_loop)?));
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.detach();
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.detach();
        self.native = None;
    }

    fn user_event(&mut self, _: &ActiveEventLoop, waker: Waker) {
        if let Waker::Application = waker {
            self.attempt(|session| session.tell(WindowEvent::Woken));
        }
    }

    fn window_event(
        &mut self,
        _: &ActiveEventLoop,
        _: winit::window::WindowId,
        event: NativeEvent,
    ) {
        match event {
            NativeEvent::CloseRequested | NativeEvent::Destroyed => self.window.close(),
            NativeEvent::RedrawRequested => self.attempt(Self::frame),
            NativeEvent::Resized(_) | NativeEvent::ScaleFactorChanged { .. } => {
                self.screen.iter_mut().for_each(Screen::resize);
                (self.is_empty, self.window.wants_frame) = (false, true);
            }
            NativeEvent::Occluded(is_occluded) => self.is_occluded = is_occluded,
            NativeEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() =>
            {
                self.attempt(|session| session.key(&event));
            }
            event => {
                let (pixel_ratio, now) = (self.pixel_ratio(), self.window.time());
                self.window.input.take(&event, pixel_ratio, now);
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(|session| {
            let wait = session.next_frame_in()?;
            // A window that is restored is asked to redraw by the system.
            let is_due = |native: &&Arc<winit::window::Window>| {
                wait == Some(Duration::ZERO) && native.is_minimized() != Some(true)
            };
            session.native.iter().filter(is_due).for_each(|native| native.request_redraw());
            let until = wait
                .filter(|wait| !wait.is_zero())
                .and_then(|wait| Instant::now().checked_add(wait));
            event_loop.set_control_flow(until.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            Ok(())
        });
        if self.window.is_closing {
            event_loop.exit();
        }
    }
}
