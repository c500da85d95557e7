//! Properties with Rust types: their defaults, their stops, their mistakes and their limits.

use std::collections::BTreeMap;

use glam::DVec2;
use hairpin::geo::TileId;
use hairpin::scene::{Feature, Formatted, GeometryType, Input, Numbers, Padding, Value};
use hairpin::{Color, ExpressionError, Filter, ImageName, Property, PropertyValue, Rules};
use serde_json::{Value as Json, json};

const SMOOTH: Rules = Rules { interpolates: true, keywords: &[], tokens: false, state: None };
const STEPPED: Rules = Rules { interpolates: false, ..SMOOTH };

/// A point whose only key is `x`.
struct WithX(Value);

impl Feature for WithX {
    fn get(&self, key: &str) -> Option<&Value> {
        (key == "x").then_some(&self.0)
    }

    fn properties(&self) -> BTreeMap<String, Value> {
        [("x".into(), self.0.clone())].into()
    }

    fn id(&self) -> &Value {
        &Value::Null
    }

    fn geometry_type(&self) -> GeometryType {
        GeometryType::Point
    }

    fn tile(&self) -> TileId {
        TileId::new(0, 0, 0)
    }

    fn parts(&self) -> Vec<Vec<DVec2>> {
        vec![vec![DVec2::ZERO]]
    }
}

fn for_x<T: PropertyValue>(property: &Property<T>, x: impl Into<Value>) -> T {
    property.evaluate(&Input { feature: Some(&WithX(x.into())), ..Input::default() })
}

fn number(json: &Json) -> Result<Property<f32>, ExpressionError> {
    Property::parse(json, -1.0, &SMOOTH)
}

fn constant<T: PropertyValue + Default>(json: Json) -> T {
    Property::parse(&json, T::default(), &SMOOTH).unwrap().constant().unwrap().clone()
}

#[test]
fn literals_and_constant_expressions_become_constants() {
    assert_eq!(constant::<f32>(json!(["let", "a", 3, ["*", ["var", "a"], ["+", 1, 1]]])), 6.0);
    assert_eq!(constant::<[f32; 2]>(json!([1, -2])), [1.0, -2.0]);
    assert_eq!(constant::<Vec<f32>>(json!(["literal", [2, 1, 0.5]])), [2.0, 1.0, 0.5]);
    assert_eq!(constant::<Vec<f32>>(json!([])), [0.0; 0]);
    assert_eq!(constant::<Vec<String>>(json!(["Noto Sans", "Arial"])), ["Noto Sans", "Arial"]);
    assert_eq!(constant::<Vec<Color>>(json!(["red", "#00f"])), [0xff0000, 0xff].map(Color::hex));
    assert_eq!(constant::<Numbers>(json!(335)), Numbers(vec![335.0]));
    assert_eq!(constant::<Padding>(json!([1, 2, 3])), Padding([1.0, 2.0, 3.0, 2.0]));
    assert_eq!(constant::<ImageName>(json!(["image", "wood"])), ImageName("wood".into()));
    assert_eq!(constant::<String>(json!(["concat", 1e21, " ", 1e-7, " ", -0.0])), "1e+21 1e-7 0");
    assert_eq!(number(&json!(null)), Ok((-1.0).into()));

    let state = json!({"night": true});
    let rules = Rules { state: state.as_object(), ..SMOOTH };
    let by_state = |key| json!(["case", ["global-state", key], 0.25, 1]);
    assert_eq!(Property::parse(&by_state("night"), -1.0, &rules), Ok(0.25.into()));
    assert_eq!(Property::parse(&by_state("unset"), -1.0, &rules), Ok((-1.0).into()));
    assert_eq!(number(&json!(["coalesce", ["feature-state", "hover"], 2])), Ok(2.0.into()));
}

#[test]
fn the_default_stands_in_for_what_is_of_no_use() {
    let ratio = number(&json!(["/", 1, ["sqrt", ["get", "x"]]])).unwrap();
    let inputs = [4.0.into(), 0.0.into(), (-4.0).into(), "4".into(), Value::Null];
    assert_eq!(inputs.map(|x| for_x(&ratio, x)), [0.5, -1.0, -1.0, -1.0, -1.0]);

    let rules = Rules { keywords: &["butt", "round"], ..STEPPED };
    let cap = Property::parse(&json!(["get", "x"]), String::from("butt"), &rules).unwrap();
    assert_eq!(["round", "pointed"].map(|x| for_x(&cap, x)), ["round", "butt"]);
    let error = Property::parse(&json!("pointed"), String::new(), &rules).unwrap_err();
    assert_eq!(error.to_string(), "`pointed` is not one of `butt`, `round`");

    let color = Property::parse(&json!(["get", "x"]), Color::CLEAR, &SMOOTH).unwrap();
    assert_eq!(["#100", "100"].map(|x| for_x(&color, x)), [Color::hex(0x110000), Color::CLEAR]);
}

#[test]
fn mixing_two_stops_gives_the_value_at_any_zoom() {
    let x = json!(["get", "x"]);
    let both = |zoom, value, output| json!([{"zoom": zoom, "value": value}, output]);
    for (json, count, at_9) in [
        (json!(["*", x, 2]), 1, 6.0),
        (json!(["step", ["zoom"], 1, 5, x, 12, 7]), 3, 3.0),
        (json!(["interpolate", ["exponential", 2], ["zoom"], 2, 1, 8, 0, 10, x]), 3, 1.0),
        (
            json!(["let", "a", x, ["interpolate", ["linear"], ["zoom"], 8, ["var", "a"], 12, 7]]),
            2,
            4.0,
        ),
        (json!(["coalesce", ["interpolate", ["linear"], ["zoom"], 6, 0, 12, x], 5]), 2, 1.5),
        (json!({"base": 3, "stops": [[8, 0], [10, 8]]}), 2, 2.0),
        (json!({"property": "x", "stops": [both(8, 0, 0), both(8, 6, 2), both(10, 0, 9)]}), 2, 5.0),
    ] {
        let (property, feature) = (number(&json).unwrap(), WithX(3.0.into()));
        let at = |zoom| Input { zoom, feature: Some(&feature), ..Input::default() };
        assert_eq!((property.stop_count(), property.evaluate(&at(9.0))), (count, at_9), "{json}");
        let outputs: Vec<_> = (0..count).map(|stop| property.at_stop(stop, &at(0.0))).collect();
        for zoom in (0..60).map(|quarter| f64::from(quarter) / 4.0) {
            let ([a, b], share) = property.stops_at(zoom);
            let mixed = outputs[a] + (outputs[b] - outputs[a]) * share;
            assert!((mixed - property.evaluate(&at(zoom))).abs() < 1e-5, "{json} at {zoom}");
        }
    }
}

#[test]
fn tokens_images_and_line_progress_are_read() {
    let rules = Rules { tokens: true, ..STEPPED };
    let label = Property::parse(&json!("{{x}} {} {y}km{"), Formatted::default(), &rules).unwrap();
    assert_eq!(&*for_x(&label, 12.0).0[0].text, "{12} {} km{");
    assert_eq!(label.reads().keys, ["x", "y"].map(String::from).into());
    assert_eq!(constant::<String>(json!("{x}")), "{x}");

    let json = json!(["coalesce", ["image", "new"], ["image", "old"]]);
    let icon = Property::parse(&json, ImageName::default(), &rules).unwrap();
    let has_old = Input { has_image: Some(&|name| name == "old"), ..Input::default() };
    assert_eq!([icon.evaluate(&has_old).0, icon.at(0.0).0], ["old", "new"]);
    let nested = (0..60).fold(json, |inner, _| json!(["coalesce", inner]));
    assert_eq!(Property::parse(&nested, ImageName::default(), &rules).unwrap().at(0.0).0, "new");

    let ramp = number(&json!(["interpolate", ["linear"], ["line-progress"], 0, 0, 1, 8])).unwrap();
    assert!(ramp.reads().line_progress && !ramp.reads().feature());
    assert_eq!(ramp.evaluate(&Input { line_progress: 0.25, ..Input::default() }), 2.0);
}

#[test]
fn mistakes_have_a_cause_and_a_place() {
    for (json, path, message) in [
        (json!("wide"), &[][..], "expected number, not string"),
        (json!(["+", 1, ["*", 2, "3"]]), &[2, 2], "expected number, not string"),
        (json!(["interpolat", 1]), &[0], "expression; did you mean `interpolate`?"),
        (json!(["Noto Sans"]), &[0], "there is no `Noto Sans` expression; an array needs"),
        (json!(["/", 1]), &[], "`/` takes the arguments (number, number), but is given 1"),
        (json!(["match", ["get", "x"], 1, 0, [2, 1], 0, 0]), &[4], "label `1` is used twice"),
        (json!(["step", ["zoom"], 0, 5, 1, 4, 2]), &[5], "larger than the one before"),
        (json!(["*", 2, ["zoom"]]), &[], "`zoom` may be read only once"),
        (json!(["-", ["to-number", "ten"]]), &[1], "expected number, not `\"ten\"`"),
        (json!({"stops": []}), &[], "a function needs `stops`"),
        (json!({"stops": [[2, 1], [1, 1]]}), &[], "rising order"),
        (json!({"type": "categorical", "stops": [[1, 1]]}), &[], "needs a `property`"),
    ] {
        let error = number(&json).unwrap_err();
        assert!(error.path == path && error.to_string().contains(message), "{json}: {error:?}");
        assert!(!error.is_unsupported());
    }
    let smooth = json!(["interpolate", ["linear"], ["zoom"], 0, 0, 1, 1]);
    assert!(Property::parse(&smooth, 0.0, &STEPPED).unwrap_err().to_string().contains("`step`"));
    let error = number(&json!(["length", ["number-format", 1, {}]])).unwrap_err();
    assert!(error.is_unsupported() && error.path == [1]);
}

/// Wraps `inner` in an operator, again and again.
fn nested(operator: &str, depth: usize, inner: Json) -> Json {
    (0..depth).fold(inner, |inner, _| Json::Array(vec![operator.into(), inner]))
}

/// Binds `a` to `first`, and then 40 times to `next`, which reads the one before.
fn chain(first: Json, next: Json, result: Json) -> Json {
    let steps = (0..40).fold(result, |inner, _| json!(["let", "a", next, inner]));
    json!(["let", "a", first, steps])
}

#[test]
fn what_nests_or_grows_without_bound_is_refused() {
    assert_eq!(for_x(&number(&nested("-", 99, json!(["get", "x"]))).unwrap(), 2.0), -2.0);
    let abyss = nested("all", 200_000, json!(true));
    for error in [number(&abyss).err(), Filter::from_json(&abyss, &SMOOTH).err()] {
        assert_eq!(error.unwrap().to_string(), "the expression nests more than 100 deep");
    }
    // Dropping it would overflow the stack inside serde_json, whose reader never makes one.
    std::mem::forget(abyss);

    let (a, x) = (json!(["var", "a"]), json!(["get", "x"]));
    let length = json!(["length", a]);
    for (json, message) in [
        (chain(x.clone(), json!(["+", a, a]), a.clone()), "grows too large"),
        (chain(x.clone(), nested("-", 20, a.clone()), a.clone()), "nests more than 100 deep"),
        (chain(json!("ab"), json!(["concat", a, a]), length.clone()), "too long"),
        (chain(json!(1), json!(["semiliteral", [a, a]]), length), "too long"),
    ] {
        let error = number(&json).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }

    // This grows only once it has a feature, tenfold at each level.
    let spread = |depth| {
        let wider = |text, _| json!(["join", ["split", text, ""], "---------"]);
        number(&json!(["length", (0..depth).fold(x.clone(), wider)])).unwrap()
    };
    assert_eq!([3, 40].map(|depth| for_x(&spread(depth), "ab")), [1001.0, -1.0]);
}
