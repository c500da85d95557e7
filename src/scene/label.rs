//! Text and icons that stand on the map, and give way to each other.

use glam::Vec2;

use super::{Anchor, Color, Formatted, ImageName, Padding, ParseError, Property, Rules};

/// Where on a feature its labels go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    /// On each point, deep inside each polygon, and at the middle of each line or, under
    /// MapLibre's conventions, at its start.
    #[default]
    Point,
    /// Again and again along lines and outlines.
    Line,
    /// Once, at the middle of each line.
    LineCenter,
}

/// The part of a text or an icon that lies on its point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Side {
    #[default]
    Center,
    Left,
    Right,
    Top,
    Bottom,
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}

impl Side {
    /// Where it is in a box, from 0 at the top left to 1 at the bottom right.
    pub(crate) fn share(self) -> Vec2 {
        match self {
            Self::Center => [0.5, 0.5],
            Self::Left => [0.0, 0.5],
            Self::Right => [1.0, 0.5],
            Self::Top => [0.5, 0.0],
            Self::Bottom => [0.5, 1.0],
            Self::TopLeft => [0.0, 0.0],
            Self::TopRight => [1.0, 0.0],
            Self::BottomLeft => [0.0, 1.0],
            Self::BottomRight => [1.0, 1.0],
        }
        .into()
    }
}

/// How the lines of a text line up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Justify {
    /// Towards the side that lies on the point.
    Auto,
    /// On the left.
    Left,
    /// In the middle.
    #[default]
    Center,
    /// On the right.
    Right,
}

/// The case that a text is changed to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Case {
    /// As it is.
    #[default]
    None,
    /// Capitals.
    Uppercase,
    /// Small letters.
    Lowercase,
}

/// What a text and an icon both have that is applied in each frame. Changing it rebuilds nothing,
/// unless it is by feature. Lengths are in logical pixels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ink {
    /// The height of an em, or the factor on an icon's own size.
    pub size: Property<f32>,
    /// The colour of the halo. An icon has one only if it is a distance field.
    pub halo_color: Property<Color>,
    /// How far the halo reaches, up to a quarter of an em.
    pub halo_width: Property<f32>,
    /// Over what distance the halo fades.
    pub halo_blur: Property<f32>,
    /// The room that is kept clear around it.
    pub padding: Property<Padding>,
    /// Moves it right and down.
    pub translate: Property<[f32; 2]>,
    /// What that is measured against.
    pub translate_anchor: Anchor,
    /// Whether it turns with the map, or with its line.
    pub turns: bool,
    /// Whether it lies on a flat map. On terrain it always stands up.
    pub lies_flat: bool,
    /// Whether it is turned round where its line would put it upside down.
    pub keeps_upright: bool,
    /// Whether it is shown even where something else is.
    pub may_overlap: bool,
    /// Whether other labels may be shown where it is.
    pub is_ignored: bool,
    /// Whether the other half of its label is shown where there is no room for it.
    pub is_optional: bool,
}

impl Ink {
    fn new(size: f32) -> Self {
        Self {
            size: size.into(),
            halo_color: Color::CLEAR.into(),
            halo_width: 0.0.into(),
            halo_blur: 0.0.into(),
            padding: Padding([2.0; 4]).into(),
            translate: [0.0; 2].into(),
            translate_anchor: Anchor::Map,
            turns: false,
            lies_flat: false,
            keeps_upright: true,
            may_overlap: false,
            is_ignored: false,
            is_optional: false,
        }
    }
}

/// What a label says, and how that is set. Lengths are in ems.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelText {
    /// The words.
    pub content: Property<Formatted>,
    /// Names of fonts, best first: `Noto Sans Bold`, or just `Bold` for the scene's first family.
    pub fonts: Property<Vec<String>>,
    /// The width at which lines break.
    pub max_width: Property<f32>,
    /// From one line to the next.
    pub line_height: Property<f32>,
    /// More room between letters.
    pub letter_spacing: Property<f32>,
    /// How the lines line up.
    pub justify: Property<Justify>,
    /// The case.
    pub case: Property<Case>,
    /// The part that lies on the point.
    pub side: Property<Side>,
    /// Sides to try in turn instead, until one has room.
    pub sides: Vec<Side>,
    /// Moves it right and down.
    pub offset: Property<[f32; 2]>,
    /// Moves it away from the point instead, if it is not 0.
    pub radial_offset: Property<f32>,
    /// Turns it clockwise, in degrees.
    pub rotation: Property<f32>,
}

impl LabelText {
    /// Centred words.
    pub fn new(content: impl Into<Property<Formatted>>) -> Self {
        Self {
            content: content.into(),
            fonts: vec![String::from("Regular")].into(),
            max_width: 10.0.into(),
            line_height: 1.2.into(),
            letter_spacing: 0.0.into(),
            justify: Justify::default().into(),
            case: Case::default().into(),
            side: Side::default().into(),
            sides: Vec::new(),
            offset: [0.0; 2].into(),
            radial_offset: 0.0.into(),
            rotation: 0.0.into(),
        }
    }
}

impl std::str::FromStr for LabelText {
    type Err = ParseError;

    /// Words in which `{key}` stands for a feature's value of that key.
    fn from_str(template: &str) -> Result<Self, ParseError> {
        with_tokens(template).map(Self::new)
    }
}

/// Which sprite a label shows, and where.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelIcon {
    /// The name of one of the scene's sprites.
    pub image: Property<ImageName>,
    /// The part that lies on the point.
    pub side: Property<Side>,
    /// Moves it right and down, in its own pixels.
    pub offset: Property<[f32; 2]>,
    /// Turns it clockwise, in degrees.
    pub rotation: Property<f32>,
    /// Whether it is stretched to the text's width, and to its height.
    pub fits: [bool; 2],
    /// The room above, right of, below and left of the text that it fits, in logical pixels.
    pub fit_padding: Property<[f32; 4]>,
}

impl LabelIcon {
    /// A centred sprite at its own size.
    pub fn new(image: impl Into<Property<ImageName>>) -> Self {
        Self {
            image: image.into(),
            side: Side::default().into(),
            offset: [0.0; 2].into(),
            rotation: 0.0.into(),
            fits: [false; 2],
            fit_padding: [0.0; 4].into(),
        }
    }
}

impl std::str::FromStr for LabelIcon {
    type Err = ParseError;

    /// A sprite's name, in which `{key}` stands for a feature's value of that key.
    fn from_str(template: &str) -> Result<Self, ParseError> {
        with_tokens(template).map(Self::new)
    }
}

fn with_tokens<T: super::PropertyValue + Default>(
    template: &str,
) -> Result<Property<T>, ParseError> {
    Property::parse(&template.into(), T::default(), &Rules { tokens: true, ..Rules::default() })
        .map_err(|error| ParseError::new(error.to_string()))
}

/// What a label renderer shows. Its material's colour and intensity are the text's.
///
/// Where two labels would overlap, that of the later renderer wins, and then that of the lesser
/// sort key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// The words.
    pub text: Option<LabelText>,
    /// How they are drawn.
    pub text_ink: Ink,
    /// The sprite.
    pub icon: Option<LabelIcon>,
    /// How it is drawn.
    pub icon_ink: Ink,
    /// The colour of a sprite that is a distance field.
    pub icon_color: Property<Color>,
    /// The opacity of the sprite.
    pub icon_opacity: Property<f32>,
    /// Where on a feature its labels go.
    pub placement: Placement,
    /// From one label on a line to the next, in logical pixels.
    pub spacing: Property<f32>,
    /// How far a line may turn from one letter to the next, in degrees.
    pub max_angle: Property<f32>,
    /// Whether labels that are lower in the picture cover higher ones, whatever their order.
    pub stacks_downwards: bool,
}

impl Label {
    /// Upright words of 14 px on each point.
    pub fn new(text: LabelText) -> Self {
        Self { text: Some(text), ..Self::default() }
    }

    /// Sets the height of an em, in logical pixels.
    pub fn size(mut self, size_px: impl Into<Property<f32>>) -> Self {
        self.text_ink.size = size_px.into();
        self
    }

    /// Gives the words a halo.
    pub fn halo(mut self, color: Color, width_px: f32) -> Self {
        (self.text_ink.halo_color, self.text_ink.halo_width) = (color.into(), width_px.into());
        self
    }

    /// Sets where the labels go. Words on a line follow it.
    pub fn placement(mut self, placement: Placement) -> Self {
        (self.placement, self.text_ink.turns) = (placement, placement != Placement::Point);
        self
    }

    /// Whether its words bend with a line.
    pub(crate) fn follows_line(&self) -> bool {
        self.placement != Placement::Point && self.text_ink.turns
    }
}

impl Default for Label {
    fn default() -> Self {
        Self {
            text: None,
            text_ink: Ink::new(14.0),
            icon: None,
            icon_ink: Ink { keeps_upright: false, ..Ink::new(1.0) },
            icon_color: Color::hex(0x000000).into(),
            icon_opacity: 1.0.into(),
            placement: Placement::default(),
            spacing: 250.0.into(),
            max_angle: 45.0.into(),
            stacks_downwards: false,
        }
    }
}
