//! The faces to try for a list of `text-font` names, best first.

use std::sync::Arc;

use foldhash::HashMap;

use super::Fonts;
use super::catalog::Member;
use super::face::Face;
use super::name::Name;

const MAX_NAMES: usize = 16;

/// A stack grows a tier at a time, and only when the faces so far lack a character. There is a tier
/// for each name, then one of the scene's other families, then one of the system's, and last
/// their regular faces, which often have scripts that the italic ones lack.
pub(super) struct Stack {
    names: Vec<Name>,
    /// The weight and slant of the faces that stand in for the names.
    style: Name,
    faces: Vec<Arc<Face>>,
    tiers: usize,
}

impl Stack {
    pub(super) fn new(names: &[String]) -> Self {
        let mut names: Vec<_> = names.iter().take(MAX_NAMES).map(|it| Name::parse(it)).collect();
        let style = names.first().cloned().unwrap_or_else(|| Name::parse(""));
        names.retain(|name| !name.family.is_empty());
        Self { names, style, faces: Vec::new(), tiers: 0 }
    }

    /// The first face that has a whole grapheme or, failing that, its first character.
    pub(super) fn face_for(&mut self, fonts: &Fonts, grapheme: &str) -> Option<&Arc<Face>> {
        let base = grapheme.chars().next()?;
        let found = self.find(fonts, |face| face.covers(grapheme));
        let found = found.or_else(|| self.find(fonts, |face| face.has(base)));
        if found.is_none() {
            fonts.report_lack(base);
        }
        self.faces.get(found?)
    }

    fn find(&mut self, fonts: &Fonts, suits: impl Fn(&Face) -> bool) -> Option<usize> {
        let mut tried = 0;
        loop {
            if let Some(index) = self.faces[tried..].iter().position(|face| suits(face)) {
                return Some(tried + index);
            }
            tried = self.faces.len();
            self.grow(fonts)?;
        }
    }

    fn grow(&mut self, fonts: &Fonts) -> Option<()> {
        let (members, wanted) = match self.tiers.checked_sub(self.names.len()) {
            None => (family(fonts, &self.names[self.tiers]), &self.names[self.tiers]),
            Some(0) => (by_family(fonts.own(), &self.style), &self.style),
            Some(tier @ (1 | 2)) => {
                // One of each family spares reading the others' character maps.
                let style = if tier == 1 { &self.style } else { &Name::parse("") };
                let mut members = by_family(fonts.system(), style);
                members.dedup_by(|one, other| one.name.family == other.name.family);
                (members, &self.style)
            }
            Some(_) => return None,
        };
        self.faces.extend(members.iter().map(|member| member.face(wanted)));
        self.tiers += 1;
        Some(())
    }
}

/// The members of a name's family, nearest first.
fn family<'a>(fonts: &'a Fonts, name: &Name) -> Vec<&'a Member> {
    let is_of_family = |member: &&Member| member.is_of(&name.family);
    let mut members: Vec<_> = fonts.own().iter().filter(is_of_family).collect();
    // Faces for some ranges add to a family, and do not take its place.
    if members.iter().all(|member| !member.ranges.is_empty()) {
        members.extend(fonts.system().iter().filter(is_of_family));
    }
    members.sort_by_key(|member| member.distance(name));
    members
}

/// Families in the order in which they first appear, and the nearest member of each first.
fn by_family<'a>(members: &'a [Member], style: &Name) -> Vec<&'a Member> {
    let mut ranks = HashMap::default();
    for (index, member) in members.iter().enumerate() {
        ranks.entry(&member.name.family).or_insert(index);
    }
    let mut members = Vec::from_iter(members);
    members.sort_by_cached_key(|member| (ranks[&member.name.family], member.distance(style)));
    members
}
