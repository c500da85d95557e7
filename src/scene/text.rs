//! Files as text: UTF-8, or whichever encoding a byte-order mark states.

use std::borrow::Cow;
use std::path::Path;

use super::{SceneError, read_file};

/// The most that a file may hold which is parsed into a tree, since that is many times its size.
pub(crate) const MAX_TEXT_BYTES: usize = 16 << 20;
/// The most values in such a file, going by the marks that start one. Each may take 600 bytes.
const MAX_VALUES: usize = 1_000_000;

/// The text, and whether any bytes made no character and have been replaced.
pub(crate) fn lossy_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (text, has_errors)
}

/// For text that the host has decoded itself.
pub(super) fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The text of a scene, a style or the like. Errors name `place`.
pub(crate) fn text_of(place: &str, bytes: &[u8]) -> Result<String, SceneError> {
    if bytes.len() > MAX_TEXT_BYTES {
        let message = format!("it is larger than {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(SceneError::value(place, message));
    }
    if bytes.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{' | b'=')).count() > MAX_VALUES {
        let message = format!("it has over {MAX_VALUES} values; large GeoJSON needs its own file");
        return Err(SceneError::value(place, message));
    }
    match lossy_text(bytes) {
        (text, false) => Ok(text.into()),
        (text, true) => {
            let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let message = "this is not UTF-8; save the file in that encoding";
            Err(SceneError::in_file(place.as_ref(), &text, offset, message))
        }
    }
}

/// The same for a local file.
pub(crate) fn read_text(path: &Path) -> Result<String, SceneError> {
    let bytes = read_file(path, MAX_TEXT_BYTES).map_err(SceneError::reading(path))?;
    text_of(&path.to_string_lossy(), &bytes)
}
