//! Collects what the Vulkan validation layer says.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

use ash::vk;

use crate::source::locked;

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

type Messages = Mutex<Vec<String>>;

/// The validation layer's warnings and errors. Objects that are still alive when the device is
/// destroyed are among them, so read it after that.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Messages>);

impl ValidationLog {
    /// Everything that the layer has said so far.
    pub fn messages(&self) -> Vec<String> {
        locked(&self.0).clone()
    }

    /// Describes a messenger that writes here. The log must outlive the messenger.
    pub(super) fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind,
        };
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(append))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn append(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer from `messenger`, whose log is alive.
    let (message, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Messages>()) };
    let message = message.unwrap_or_default().to_string_lossy().into();
    locked(log).push(message);
    vk::FALSE
}
