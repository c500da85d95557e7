//! The style specification's own expression tests, through the evaluator that the pipeline uses.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec2;
use hairpin::geo::{TILE_EXTENT, TileId};
use hairpin::scene::expression::{Expression, Type};
use hairpin::scene::{Feature, GeometryType, Input, Section, Value};
use hairpin::{Color, LonLat, Rules};
use serde_json::{Value as Json, json};

use crate::support::data;

const MANUAL: &str = include_str!("../../docs/expressions.md");

/// A test's GeoJSON feature, in the coordinates of the test's tile.
struct TestFeature {
    properties: BTreeMap<String, Value>,
    id: Value,
    geometry: Json,
    tile: TileId,
}

impl TestFeature {
    fn new(globals: &Json, feature: &Json) -> Self {
        let [z, x, y] = ["z", "x", "y"].map(|it| globals["canonicalID"][it].as_u64().unwrap_or(0));
        let properties = feature["properties"].as_object().into_iter().flatten();
        Self {
            properties: properties.map(|(key, value)| (key.clone(), value.into())).collect(),
            id: Value::from(&feature["id"]),
            geometry: feature["geometry"].clone(),
            tile: TileId::new(z as u8, x as u32, y as u32),
        }
    }

    fn parts_of(&self, coordinates: &Json) -> Vec<Vec<DVec2>> {
        let point = |position: &Json| {
            let [lon, lat] = [0, 1].map(|axis| position[axis].as_f64().unwrap());
            let in_tile = LonLat::new(lon, lat).to_world() - self.tile.bounds().min;
            (in_tile / self.tile.size() * f64::from(TILE_EXTENT)).round()
        };
        match list(coordinates) {
            [Json::Number(_), ..] => vec![vec![point(coordinates)]],
            positions if positions[0][0].is_number() => vec![positions.iter().map(point).collect()],
            nested => nested.iter().flat_map(|inner| self.parts_of(inner)).collect(),
        }
    }
}

impl Feature for TestFeature {
    fn get(&self, key: &str) -> Option<&Value> {
        self.properties.get(key)
    }

    fn properties(&self) -> BTreeMap<String, Value> {
        self.properties.clone()
    }

    fn id(&self) -> &Value {
        &self.id
    }

    fn geometry_type(&self) -> GeometryType {
        match self.geometry["type"].as_str().unwrap().trim_start_matches("Multi") {
            "Point" => GeometryType::Point,
            "LineString" => GeometryType::LineString,
            _ => GeometryType::Polygon,
        }
    }

    fn tile(&self) -> TileId {
        self.tile
    }

    fn parts(&self) -> Vec<Vec<DVec2>> {
        self.parts_of(&self.geometry["coordinates"])
    }
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn property_type(spec: &Json) -> Result<Type, String> {
    Ok(match spec["type"].as_str() {
        None => Type::Value,
        Some("null") => Type::Null,
        Some("boolean") => Type::Boolean,
        Some("number") => Type::Number,
        Some("string" | "enum") => Type::String,
        Some("color") => Type::Color,
        Some("formatted") => Type::Formatted,
        Some("resolvedImage") => Type::Image,
        Some("numberArray") => Type::Numbers,
        Some("colorArray") => Type::Colors,
        Some("padding") => Type::Padding,
        Some("array") => {
            let item = match spec["value"].as_str() {
                Some("number") => &Type::Number,
                Some("string") => &Type::String,
                _ => &Type::Value,
            };
            Type::Array(item, spec["length"].as_u64().map(|length| length as usize))
        }
        Some(other) => return Err(format!("there is no type {other}")),
    })
}

/// A value as the tests write it.
fn written(value: &Value, kind: Type, has_image: &dyn Fn(&str) -> bool) -> Json {
    let image = |name: &str| json!({"name": name, "available": has_image(name)});
    let color = |Color([r, g, b, a])| json!({"r": r * a, "g": g * a, "b": b * a, "a": a});
    let inner = |value| written(value, Type::Value, has_image);
    let section = |section: &Section| {
        json!({
            "text": *section.text,
            "image": section.image.as_deref().map(image),
            "scale": section.scale,
            "fontStack": section.fonts.as_ref().map(|fonts| fonts.join(",")),
            "textColor": section.color.map(color),
            "verticalAlign": section.vertical_align.map(|it| format!("{it:?}").to_lowercase()),
        })
    };
    match (value, kind) {
        (Value::Null, _) => Json::Null,
        (Value::Bool(truth), _) => json!(truth),
        (Value::Number(number), _) => json!(number),
        (Value::String(text), _) => json!(**text),
        (&Value::Color(Color([r, g, b, a])), Type::Color) => json!([r * a, g * a, b * a, a]),
        (Value::Color(inner), _) => color(*inner),
        (Value::Image(name), _) => image(name),
        (Value::Array(_), Type::Numbers | Type::Colors | Type::Padding) => {
            json!({"values": inner(value)})
        }
        (Value::Array(items), _) => items.iter().map(inner).collect(),
        (Value::Object(members), _) => members.iter().map(|(key, it)| (key, inner(it))).collect(),
        (Value::Formatted(text), _) => {
            json!({"sections": Json::from_iter(text.0.iter().map(section))})
        }
    }
}

/// The tests cut their numbers to six significant digits, twice over, which can cost two units.
fn agree(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (Json::Number(actual), Json::Number(expected)) => {
            let [actual, expected] = [actual, expected].map(|number| number.as_f64().unwrap());
            (actual - expected).abs() <= 2.0 * 10f64.powf(expected.abs().log10().floor() - 5.0)
        }
        (Json::Array(actual), Json::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| agree(a, b))
        }
        (Json::Object(actual), Json::Object(expected)) => {
            actual.keys().eq(expected.keys()) && actual.iter().all(|(k, a)| agree(a, &expected[k]))
        }
        _ => actual == expected,
    }
}

fn run(test: &Json) -> Result<(), String> {
    let (spec, compiled) = (&test["propertySpec"], &test["expected"]["compiled"]);
    let keywords = spec["values"].as_object().into_iter().flat_map(|values| values.keys());
    let rules = Rules {
        interpolates: spec.is_null() || spec["expression"]["interpolated"] == true,
        keywords: &keywords.map(String::as_str).collect::<Vec<_>>(),
        tokens: spec["tokens"] == true,
        state: test["globalState"].as_object(),
    };
    let kind = property_type(spec)?;
    let expression = match Expression::parse(&test["expression"], kind, &rules) {
        // Refusing an operator is not finding the mistake in its use.
        Err(error) if compiled["result"] == "error" && !error.is_unsupported() => return Ok(()),
        parsed => parsed.map_err(|error| error.to_string())?,
    };
    let found = json!({
        "result": "success",
        "isFeatureConstant": !expression.reads().feature(),
        "isZoomConstant": !expression.reads().zoom,
        "type": expression.result().to_string(),
    });
    if found != *compiled {
        return Err(format!("compiles to {found}, not {compiled}"));
    }

    let (inputs, outputs) = (list(&test["inputs"]), list(&test["expected"]["outputs"]));
    assert_eq!(inputs.len(), outputs.len());
    for (index, (input, expected)) in inputs.iter().zip(outputs).enumerate() {
        let has_image = |name: &str| list(&input[0]["availableImages"]).contains(&name.into());
        let input = Input {
            zoom: input[0]["zoom"].as_f64().unwrap_or(0.0),
            line_progress: 0.0,
            feature: Some(&TestFeature::new(&input[0], &input[1])),
            has_image: Some(&has_image),
        };
        // A legacy function with no output for a feature leaves it to the property's default.
        let default = || {
            let json = spec.get("default").filter(|_| test["expression"].is_object())?;
            Expression::parse(json, kind, &rules).unwrap().evaluate(&input)
        };
        let actual = expression.evaluate(&input).or_else(default);
        match actual.map(|value| written(&value, expression.result(), &has_image)) {
            None if expected.get("error").is_some() => {}
            Some(actual) if agree(&actual, expected) => {}
            actual => return Err(format!("input {index} gives {actual:?}, not {expected}")),
        }
    }
    Ok(())
}

fn run_all(folder: &Path, name: &str, results: &mut BTreeMap<String, Result<(), String>>) {
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.file_name() == "test.json" {
            let test = serde_json::from_slice(&std::fs::read(entry.path()).unwrap()).unwrap();
            results.insert(name.into(), run(&test));
        } else {
            run_all(&entry.path(), &format!("{name}{}/", entry.file_name().display()), results);
        }
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn all_of_the_specifications_tests_pass_but_those_that_the_manual_lists() {
    let mut results = BTreeMap::new();
    run_all(Path::new(&data::path("style-spec/expression-tests")), "", &mut results);

    let (_, table) = MANUAL.split_once("| Tests that do not pass |").unwrap();
    let cells = table.lines().skip(2).map_while(|row| row.split('|').nth(1));
    let listed: Vec<_> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let is_in = |name: &str, entry: &str| name.starts_with(&format!("{entry}/"));
    let surprises: Vec<_> = (results.iter())
        .filter(|(name, result)| result.is_ok() == listed.iter().any(|entry| is_in(name, entry)))
        .map(|(name, result)| format!("{name}: {result:?}"))
        .collect();
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    for entry in listed {
        assert!(results.keys().any(|name| is_in(name, entry)), "there is no test {entry}");
    }
    let passed = results.values().filter(|result| result.is_ok()).count();
    let claim = format!("{passed} of the {}", results.len());
    assert!(passed >= 500 && MANUAL.contains(&claim), "the manual should say {claim}");
}
