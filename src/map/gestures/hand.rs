//! Tells from the pointers that are down what the hand is doing.

use glam::DVec2;

use super::motion::{Change, Motion};

const BEARING_PER_PX: f64 = 0.3;
const PITCH_PER_PX: f64 = 0.3;
/// Two fingers show what they mean once both have moved so far, or one four times as far.
const SLOP_PX: f64 = 5.0;
/// A pinch turns the map only after it has twisted by so many degrees.
const TWIST_SLOP: f64 = 10.0;
/// Fingers that are closer have no direction to speak of.
const MIN_SPAN_PX: f64 = 4.0;

/// Something that presses on the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// A mouse that drags the ground.
    Drag,
    /// A mouse that rotates the map by moving sideways, and tilts it by moving up and down.
    Turn,
    /// A finger, by any number that tells it from the others. One drags. Two pinch and twist, or
    /// tilt if they lie side by side and move up or down together.
    Finger(u64),
}

#[derive(Debug)]
struct Contact {
    pointer: Pointer,
    px: DVec2,
    /// Where it was when a motion was last made of it.
    from_px: DVec2,
}

/// What two fingers are doing.
#[derive(Clone, Copy, Debug, Default)]
enum Pair {
    #[default]
    Undecided,
    Tilt,
    /// With the degrees that they have twisted, until that has passed the slop.
    Pinch(f64),
}

/// The first two pointers that are down. Any more are passed over.
#[derive(Debug, Default)]
pub(super) struct Hand {
    contacts: Vec<Contact>,
    pair: Pair,
}

impl Hand {
    pub(super) fn is_down(&self) -> bool {
        !self.contacts.is_empty()
    }

    pub(super) fn press(&mut self, pointer: Pointer, px: DVec2) {
        self.release(pointer);
        let is_finger = |pointer| matches!(pointer, Pointer::Finger(_));
        match &self.contacts[..] {
            [] => {}
            [first] if is_finger(first.pointer) && is_finger(pointer) => {}
            _ => return,
        }
        self.contacts.push(Contact { pointer, px, from_px: px });
        self.pair = Pair::Undecided;
    }

    /// Returns whether it was down.
    pub(super) fn release(&mut self, pointer: Pointer) -> bool {
        let was_down = self.contacts.extract_if(.., |it| it.pointer == pointer).count() > 0;
        if was_down {
            self.catch_up();
        }
        was_down
    }

    pub(super) fn move_to(&mut self, pointer: Pointer, px: DVec2) -> Option<Motion> {
        self.contacts.iter_mut().find(|it| it.pointer == pointer && it.px != px)?.px = px;
        let motion = match &self.contacts[..] {
            [a, b] => self.pair.follow([a.from_px, b.from_px], [a.px, b.px])?,
            [only] if pointer == Pointer::Turn => turn(px - only.from_px),
            [only] => Motion {
                change: Change { pan_px: px - only.from_px, ..Change::default() },
                pivot_px: Some(only.from_px),
            },
            _ => return None,
        };
        self.catch_up();
        Some(motion)
    }

    fn catch_up(&mut self) {
        self.contacts.iter_mut().for_each(|contact| contact.from_px = contact.px);
    }
}

fn turn(px: DVec2) -> Motion {
    let (bearing, pitch) = (px.x * BEARING_PER_PX, -px.y * PITCH_PER_PX);
    Motion { change: Change { bearing, pitch, ..Change::default() }, pivot_px: None }
}

impl Pair {
    fn follow(&mut self, from: [DVec2; 2], to: [DVec2; 2]) -> Option<Motion> {
        let [a, b] = [to[0] - from[0], to[1] - from[1]];
        let [before, after] = [from, to].map(|[a, b]| b - a);
        if let Self::Undecided = self {
            let have_both_moved = a.length().min(b.length()) > SLOP_PX;
            let is_upright = |it: DVec2| it.y.abs() > it.x.abs();
            let go_up_or_down = is_upright(a) && is_upright(b) && a.y * b.y > 0.0;
            if have_both_moved && go_up_or_down && !is_upright(before) {
                *self = Self::Tilt;
            } else if have_both_moved || a.length().max(b.length()) > 4.0 * SLOP_PX {
                *self = Self::Pinch(0.0);
            }
        }
        match self {
            Self::Undecided => None,
            Self::Tilt => Some(turn(a.midpoint(b).with_x(0.0))),
            Self::Pinch(twisted) => {
                let mut change = Change { pan_px: a.midpoint(b), ..Change::default() };
                if before.length().min(after.length()) > MIN_SPAN_PX {
                    change.zoom = (after.length() / before.length()).log2();
                    let clockwise = before.angle_to(after).to_degrees();
                    if twisted.abs() > TWIST_SLOP {
                        change.bearing = -clockwise;
                    } else {
                        *twisted += clockwise;
                    }
                }
                Some(Motion { change, pivot_px: Some(from[0].midpoint(from[1])) })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIDDLE: DVec2 = DVec2::new(300.0, 200.0);
    const FINGERS: [Pointer; 2] = [Pointer::Finger(7), Pointer::Finger(3)];

    /// The sum of what two fingers do on their ways from 0 to 1, each reported on its own.
    fn two_fingers(at: impl Fn(f64) -> [DVec2; 2]) -> (Hand, Change) {
        let mut hand = Hand::default();
        FINGERS.into_iter().zip(at(0.0)).for_each(|(finger, px)| hand.press(finger, MIDDLE + px));
        let moves = (1..=100).flat_map(|step| FINGERS.into_iter().zip(at(f64::from(step) / 100.0)));
        let motions = moves.filter_map(|(finger, px)| hand.move_to(finger, MIDDLE + px));
        let sum = motions.fold(Change::default(), |sum, motion| sum + motion.change);
        (hand, sum)
    }

    fn opposite(degrees: f64, radius: f64) -> [DVec2; 2] {
        [-1.0, 1.0].map(|side| DVec2::from_angle(degrees.to_radians()) * radius * side)
    }

    #[test]
    fn spreading_to_twice_the_span_is_one_level_and_a_slight_twist_is_no_turn() {
        let (_, sum) = two_fingers(|t| opposite(8.0 * t, 50.0 + 50.0 * t));
        assert!((sum.zoom - 1.0).abs() < 1e-9 && sum.pan_px.length() < 1e-9, "{sum:?}");
        assert_eq!((sum.bearing, sum.pitch), (0.0, 0.0));
    }

    #[test]
    fn a_clockwise_twist_lessens_the_bearing_by_all_but_the_slop() {
        let (_, sum) = two_fingers(|t| opposite(200.0 * t, 80.0));
        assert!((-190.1..-188.9).contains(&sum.bearing) && sum.zoom.abs() < 1e-9, "{sum:?}");
    }

    #[test]
    fn fingers_side_by_side_tilt_and_fingers_above_each_other_drag() {
        let upwards = |degrees| {
            two_fingers(|t| opposite(degrees, 40.0).map(|px| px - DVec2::Y * 100.0 * t)).1
        };
        let (tilt, drag) = (upwards(15.0), upwards(80.0));
        assert!((tilt.pitch - 30.0).abs() < 1e-9 && tilt.pan_px == DVec2::ZERO, "{tilt:?}");
        assert!((drag.pan_px.y + 100.0).abs() < 1e-9 && drag.pitch == 0.0, "{drag:?}");
    }

    #[test]
    fn a_pinch_may_keep_one_finger_still_or_close_to_nothing() {
        let (_, sum) = two_fingers(|t| [DVec2::ZERO, DVec2::new(60.0 + 180.0 * t, 0.0)]);
        assert!((sum.zoom - 2.0).abs() < 1e-9, "{sum:?}");
        assert!((-5.0..-4.0).contains(&two_fingers(|t| opposite(0.0, 50.0 - 50.0 * t)).1.zoom));
    }

    #[test]
    fn the_finger_that_stays_drags_on_with_no_jump_and_a_third_does_nothing() {
        let (mut hand, _) = two_fingers(|t| opposite(0.0, 50.0 + 3.0 * t));
        hand.press(Pointer::Finger(9), DVec2::ZERO);
        assert_eq!(hand.move_to(Pointer::Finger(9), MIDDLE), None);
        assert!(hand.release(FINGERS[0]));
        let motion = hand.move_to(FINGERS[1], MIDDLE + DVec2::new(53.0, 2.0)).unwrap();
        assert_eq!(motion.change.pan_px, DVec2::new(0.0, 2.0));
    }
}
