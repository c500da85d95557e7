//! Why an expression is refused.

/// A mistake in an expression, a filter or a legacy function, or a part that Hairpin lacks.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ExpressionError {
    /// The array indices that lead to the place, outermost first.
    pub path: Vec<usize>,
    message: String,
    is_unsupported: bool,
}

impl ExpressionError {
    pub(in crate::scene) fn new(message: impl Into<String>) -> Self {
        Self { path: Vec::new(), message: message.into(), is_unsupported: false }
    }

    pub(super) fn unsupported(operator: &str) -> Self {
        let message = format!("the `{operator}` expression is not supported");
        Self { is_unsupported: true, ..Self::new(message) }
    }

    /// The same error, seen from the array that holds its place at `index`.
    pub(in crate::scene) fn at(mut self, index: usize) -> Self {
        self.path.insert(0, index);
        self
    }

    /// Whether MapLibre has this operator and Hairpin does not, so that it is no mistake.
    pub fn is_unsupported(&self) -> bool {
        self.is_unsupported
    }
}

/// Why evaluation gave no value. It happens for ordinary features, so it costs nothing to make.
#[derive(Clone, Copy, Debug)]
pub(in crate::scene) struct Failure(pub(super) &'static str);

impl Failure {
    pub(super) const WRONG_TYPE: Self = Self("a value has the wrong type");
    pub(super) const TOO_LONG: Self = Self("the result is too long");
}
