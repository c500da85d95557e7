//! The filter language, by recursive descent.
//!
//! ```text
//! any   = all { "||" all }
//! all   = term { "&&" term }
//! term  = "!" term | "(" any ")" | "has" "(" key ")"
//!       | key ("==" | "!=") (value | "{" value { "," value } [","] "}")
//!       | key ("<" | "<=" | ">" | ">=") value
//! ```

use super::{Comparison, Expr, Op, ParseError, Value, compare_leniently};

/// Bounds the recursion here, and in everything that walks the tree.
const MAX_DEPTH: usize = 64;

pub(super) fn parse(text: &str) -> Result<Expr, ParseError> {
    let mut parser = Parser { text, rest: text.trim_start() };
    let node = parser.any(0)?;
    if parser.rest.is_empty() { Ok(node) } else { Err(parser.expected("`&&`, `||` or the end")) }
}

/// Whether the text, written without quotes, reads back as that string.
pub(super) fn is_bare_string(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_word) && matches!(bare_value(text), Value::String(_))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_:-.+".contains(c)
}

fn bare_value(word: &str) -> Value {
    match (word.parse::<bool>(), word.parse::<f64>()) {
        (Ok(truth), _) => Value::Bool(truth),
        // `inf` and `nan` are ordinary words.
        (_, Ok(number)) if number.is_finite() => Value::Number(number),
        _ => Value::String(word.into()),
    }
}

struct Parser<'a> {
    text: &'a str,
    /// What is still to be read. It never starts with white space.
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn any(&mut self, depth: usize) -> Result<Expr, ParseError> {
        self.chain("||", Op::Any, |parser| parser.chain("&&", Op::All, |p| p.term(depth)))
    }

    fn chain(
        &mut self,
        operator: &str,
        combine: Op,
        operand: impl Fn(&mut Self) -> Result<Expr, ParseError>,
    ) -> Result<Expr, ParseError> {
        let mut nodes = vec![operand(self)?];
        while self.eat(operator) {
            nodes.push(operand(self)?);
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { combine.of(nodes) })
    }

    fn term(&mut self, depth: usize) -> Result<Expr, ParseError> {
        if depth > MAX_DEPTH {
            return Err(ParseError::new(format!("the filter nests more than {MAX_DEPTH} deep")));
        }
        if self.eat("!") {
            return Ok(Op::Not.of([self.term(depth + 1)?]));
        }
        if self.eat("(") {
            let node = self.any(depth + 1)?;
            return self.close(")").map(|()| node);
        }
        let key = self.key()?;
        if key == "has" && self.eat("(") {
            let key = self.key()?;
            let is_missing = Expr::get(&key).among([Value::Null]);
            return self.close(")").map(|()| Op::Not.of([is_missing]));
        }
        if self.eat("==") {
            return Ok(Expr::get(&key).among(self.set()?));
        }
        if self.eat("!=") {
            return Ok(Op::Not.of([Expr::get(&key).among(self.set()?)]));
        }
        let operator = ["<=", ">=", "<", ">"].into_iter().find(|operator| self.eat(operator));
        if let Some(comparison) = operator.and_then(Comparison::named) {
            return Ok(compare_leniently(Expr::get(&key), comparison, self.value()?));
        }
        Err(self.expected("`==`, `!=`, `<`, `<=`, `>` or `>=`"))
    }

    fn set(&mut self) -> Result<Vec<Value>, ParseError> {
        if !self.eat("{") {
            return Ok(vec![self.value()?]);
        }
        let mut values = vec![self.value()?];
        while self.eat(",") && !self.rest.starts_with('}') {
            values.push(self.value()?);
        }
        self.close("}").map(|()| values)
    }

    fn key(&mut self) -> Result<String, ParseError> {
        match self.quoted()? {
            Some(key) => Ok(key),
            None => self.word("a key").map(String::from),
        }
    }

    fn value(&mut self) -> Result<Value, ParseError> {
        match self.quoted()? {
            Some(text) => Ok(Value::String(text.into())),
            None => self.word("a value").map(bare_value),
        }
    }

    fn word(&mut self, role: &str) -> Result<&'a str, ParseError> {
        let word = self.rest.split(|c| !is_word(c)).next().unwrap_or_default();
        if word.is_empty() {
            return Err(self.expected(role));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// A string in single or double quotes, in which a backslash protects the next character.
    fn quoted(&mut self) -> Result<Option<String>, ParseError> {
        let mut chars = self.rest.char_indices();
        let Some((_, quote @ ('"' | '\''))) = chars.next() else { return Ok(None) };
        let mut text = String::new();
        while let Some((at, c)) = chars.next() {
            if c == quote {
                self.advance(at + 1);
                return Ok(Some(text));
            }
            text.extend(if c == '\\' { chars.next().map(|(_, c)| c) } else { Some(c) });
        }
        self.rest = "";
        Err(self.expected(&format!("a closing {quote}")))
    }

    fn close(&mut self, bracket: &str) -> Result<(), ParseError> {
        if self.eat(bracket) { Ok(()) } else { Err(self.expected(&format!("`{bracket}`"))) }
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest.starts_with(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn expected(&self, what: &str) -> ParseError {
        let message = match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {what} in the filter, not `{found:.20}`"),
            None => format!("expected {what} at the end of the filter"),
        };
        ParseError::new(message).at(self.text.len() - self.rest.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn and_binds_tighter_than_or() {
        assert_eq!(parse("a==1 || b==2 && c==3"), parse("a == 1 || (b == 2 && c == 3)"));
        assert_ne!(parse("a==1 || b==2 && c==3"), parse("(a == 1 || b == 2) && c == 3"));
    }

    #[test]
    fn values_take_their_type_from_their_spelling() {
        let text = |text: &str| Value::String(text.into());
        let values =
            vec![text("none"), text("5"), Value::Number(-2.5), Value::Bool(true), text("it's")];
        assert_eq!(
            parse(r#"name:de-CH == {none, "5", -2.5, true, 'it\'s',}"#),
            Ok(Expr::get("name:de-CH").among(values))
        );
    }

    #[test]
    fn a_spelt_value_reads_back() {
        for value in ["5", "a \"b\" \\ c's", "नई दिल्ली", "a\u{a0}b"].map(Value::from)
        {
            let filter = format!("name == {}", crate::scene::Filter::spell(&value));
            assert_eq!(parse(&filter), Ok(Expr::get("name").among([value])));
        }
    }

    #[test]
    fn mistakes_are_named_with_their_place() {
        for (filter, offset, message) in [
            ("class = road", 6, "in the filter, not `=`"),
            ("class == {a, b", 14, "expected `}` at the end"),
            ("a == 1 and b == 2", 7, "`&&`, `||` or the end in the filter, not `and`"),
            ("name == 'open", 13, "a closing '"),
            ("", 0, "expected a key"),
            (&"(".repeat(200_000), 0, "nests more than 64 deep"),
        ] {
            let error = parse(filter).unwrap_err();
            assert!(error.offset == offset && error.to_string().contains(message), "{error:?}");
        }
    }
}
