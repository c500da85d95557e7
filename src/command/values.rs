//! The numbers in flags.

use std::str::FromStr;

/// clap needs errors that can cross threads.
pub type Parsed<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// So many numbers, with one of the `separators` between each two.
pub fn numbers<T: FromStr, const N: usize>(
    text: &str,
    separators: &[char],
    expected: &str,
) -> Parsed<[T; N]> {
    let all: Option<Vec<T>> = text.split(separators).map(|it| it.trim().parse().ok()).collect();
    all.and_then(|all| all.try_into().ok()).ok_or_else(|| format!("expected {expected}").into())
}

pub fn number(text: &str) -> Parsed<f64> {
    numbers(text, &[], "a number, such as 1.5").map(|[number]| number)
}

pub fn number_within(text: &str, least: f64, most: f64) -> Parsed<f64> {
    let number = Some(number(text)?).filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("must be from {least} to {most}").into())
}
