//! Chooses where lines end.
//!
//! Unicode's rules (UAX 14) say where they may. Of those places, the ones are taken that bring all
//! lines nearest to one width, by MapLibre's measure, so that a style's labels keep their shapes.

use unicode_linebreak::linebreaks;

use super::clusters::Cluster;
use super::items::Items;

/// A place where a line may start.
struct Place {
    cluster: usize,
    /// The width of all before it. As in MapLibre, blanks do not count.
    ink_em: f32,
    /// The least cost of the lines before it, and the place at which the last of them starts.
    cost: f32,
    previous: usize,
}

#[derive(Default)]
pub(super) struct Breaks {
    /// The cluster at which each line starts, and lastly their number.
    pub(super) starts: Vec<usize>,
    places: Vec<Place>,
    /// The width that each line should have.
    target_em: f32,
    /// The place of the last line feed, which no line reaches across.
    floor: usize,
}

impl Breaks {
    /// The first and last clusters are not blank.
    pub(super) fn fill(&mut self, items: &Items, clusters: &[Cluster], max_width_em: Option<f32>) {
        self.starts.clear();
        let total_em: f32 = clusters.iter().map(width_em).sum();
        let wraps = |max_em: &f32| total_em > *max_em || items.text.contains('\n');
        let Some(max_width_em) = max_width_em.filter(wraps) else {
            return self.starts.extend([0, clusters.len()]);
        };
        self.target_em = total_em / (total_em / max_width_em.max(0.0)).ceil().max(1.0);
        self.places.clear();
        self.places.push(Place { cluster: 0, ink_em: 0.0, cost: 0.0, previous: 0 });
        self.floor = 0;

        let allowed = linebreaks(&items.text).map(|(byte, _)| byte);
        let mut allowed = allowed.skip_while(|&byte| byte <= clusters[0].start).peekable();
        let (mut ink_em, mut may_break) = (width_em(&clusters[0]), false);
        for (index, [before, cluster]) in (1..).zip(clusters.windows(2).map(|it| [&it[0], &it[1]]))
        {
            let feeds = items.text[before.start..cluster.start].matches('\n').count();
            for _ in 0..feeds {
                self.add(index, ink_em, false);
                self.floor = self.places.len() - 1;
            }
            // A place among blanks, or in a ligature, moves on to the next cluster that shows.
            while allowed.next_if(|&byte| byte <= cluster.start).is_some() {
                may_break = true;
            }
            if !cluster.is_blank() && items.starts_grapheme[cluster.start] {
                let has_ink = ink_em > self.places[self.places.len() - 1].ink_em;
                if std::mem::take(&mut may_break) && has_ink {
                    self.add(index, ink_em, false);
                }
            }
            ink_em += if cluster.is_blank() { 0.0 } else { width_em(cluster) };
        }
        self.add(clusters.len(), ink_em, true);

        let back = |&place: &usize| (place > 0).then(|| self.places[place].previous);
        let chosen = std::iter::successors(Some(self.places.len() - 1), back);
        self.starts.extend(chosen.map(|place| self.places[place].cluster));
        self.starts.reverse();
    }

    fn add(&mut self, cluster: usize, ink_em: f32, is_end: bool) {
        let mut best = Place { cluster, ink_em, cost: f32::INFINITY, previous: self.floor };
        for (previous, start) in self.places.iter().enumerate().skip(self.floor) {
            let excess_em = ink_em - start.ink_em - self.target_em;
            // A last line looks better short than long.
            let weight = match (is_end, excess_em < 0.0) {
                (false, _) => 1.0,
                (true, true) => 0.5,
                (true, false) => 2.0,
            };
            let cost = start.cost + weight * excess_em * excess_em;
            if cost <= best.cost {
                (best.cost, best.previous) = (cost, previous);
            }
        }
        self.places.push(best);
    }
}

fn width_em(cluster: &Cluster) -> f32 {
    cluster.advance_em + cluster.spacing_em
}
