//! Hosts of Hairpin's own, for applications that have no Vulkan device.
//!
//! They use the engine exactly as an application's host does: they own the device, the command
//! buffer and the image, and they submit.

#![allow(unsafe_code)]

mod device;
mod offscreen;
mod picture;
mod recorder;
mod validation;
#[cfg(feature = "window")]
mod window;

pub use device::Device;
pub use offscreen::Offscreen;
pub use picture::Picture;
pub use validation::ValidationLog;
#[cfg(feature = "window")]
pub use window::{Corner, LastFrame, Window, WindowEvent};
