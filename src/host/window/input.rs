//! Passes winit's mouse, touchpad and touch events on to the gestures.

use std::time::Duration;

use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};

use crate::map::{Gestures, Pointer};

const LEVELS_PER_LINE: f64 = 0.5;
const LEVELS_PER_PX: f64 = 1.0 / 120.0;

#[derive(Default)]
pub(super) struct Input {
    pub(super) gestures: Gestures,
    cursor_px: [f64; 2],
    has_control: bool,
    /// The button that is down, and what it does.
    button: Option<(MouseButton, Pointer)>,
}

impl Input {
    pub(super) fn take(&mut self, event: &WindowEvent, pixel_ratio: f64, now: Duration) {
        let logical = |px: PhysicalPosition<f64>| [px.x / pixel_ratio, px.y / pixel_ratio];
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => {
                self.has_control = modifiers.state().control_key()
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor_px = logical(position);
                if let Some((_, pointer)) = self.button {
                    self.gestures.move_to(pointer, self.cursor_px, now);
                }
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press(button, now)
            }
            WindowEvent::MouseInput { state: ElementState::Released, button, .. } => {
                if let Some((_, pointer)) = self.button.take_if(|down| down.0 == button) {
                    self.gestures.release(pointer, now);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let levels = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(lines) * LEVELS_PER_LINE,
                    MouseScrollDelta::PixelDelta(px) => logical(px)[1] * LEVELS_PER_PX,
                };
                self.gestures.zoom(self.cursor_px, levels, now);
            }
            WindowEvent::Touch(touch) => {
                let (finger, px) = (Pointer::Finger(touch.id), logical(touch.location));
                match touch.phase {
                    TouchPhase::Started => self.gestures.press(finger, px),
                    TouchPhase::Moved => self.gestures.move_to(finger, px, now),
                    TouchPhase::Ended => self.gestures.release(finger, now),
                    TouchPhase::Cancelled => self.gestures.cancel(),
                }
            }
            WindowEvent::Focused(false) => {
                *self = Self { cursor_px: self.cursor_px, ..Self::default() }
            }
            _ => {}
        }
    }

    fn press(&mut self, button: MouseButton, now: Duration) {
        let pointer = match button {
            MouseButton::Left if !self.has_control => Pointer::Drag,
            MouseButton::Left | MouseButton::Middle | MouseButton::Right => Pointer::Turn,
            _ => return,
        };
        if let Some((_, before)) = self.button.replace((button, pointer)) {
            self.gestures.release(before, now);
        }
        self.gestures.press(pointer, self.cursor_px);
    }
}
