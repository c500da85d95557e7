//! Users' own shaders, and the values that they read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::text::without_bom;
use super::{Color, MAX_TEXT_BYTES, SceneError, read_file, read_text};

/// A shader's source.
#[derive(Debug, PartialEq, Eq)]
pub enum ShaderCode {
    /// WGSL text.
    Wgsl(String),
    /// A SPIR-V module.
    SpirV(Vec<u8>),
}

/// A shader of the user's own. It is compiled and checked when its scene is given to an engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    /// What errors call it.
    pub(crate) name: PathBuf,
    pub(crate) code: Arc<ShaderCode>,
}

impl Shader {
    /// Reads a `.spv` file as SPIR-V, and any other as WGSL.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spv")) {
            let bytes = read_file(path, MAX_TEXT_BYTES).map_err(SceneError::reading(path))?;
            return Ok(Self::spirv(path, bytes));
        }
        Ok(Self::wgsl(path, &read_text(path)?))
    }

    /// WGSL text, and the name that errors call it by.
    pub fn wgsl(name: impl Into<PathBuf>, text: &str) -> Self {
        let code = ShaderCode::Wgsl(without_bom(text).into());
        Self { name: name.into(), code: code.into() }
    }

    /// A SPIR-V module, and the name that errors call it by.
    pub fn spirv(name: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), code: ShaderCode::SpirV(bytes).into() }
    }
}

/// Values for a shader, by the names of the members of its uniform struct.
pub type Uniforms = BTreeMap<String, Uniform>;

/// One to four numbers. A colour is four, with straight alpha.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(from = "Spelling")]
pub struct Uniform(pub Vec<f32>);

#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "expected a number, a list of numbers or a colour")]
enum Spelling {
    Number(f32),
    List(Vec<f32>),
    Color(Color),
}

impl From<Spelling> for Uniform {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Number(number) => number.into(),
            Spelling::List(numbers) => Self(numbers),
            Spelling::Color(color) => color.into(),
        }
    }
}

impl From<f32> for Uniform {
    fn from(number: f32) -> Self {
        Self(vec![number])
    }
}

impl<const N: usize> From<[f32; N]> for Uniform {
    fn from(numbers: [f32; N]) -> Self {
        Self(numbers.into())
    }
}

impl From<Color> for Uniform {
    fn from(color: Color) -> Self {
        color.0.into()
    }
}
