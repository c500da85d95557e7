//! Shaping, bidirectional order and line breaking.

use std::sync::Arc;

use hairpin::text::{GlyphImage, Paragraph, Run, Text};

use crate::support::text::{ONE_LINE, Setter, wrapped};

/// Each glyph as `index@x,y` and then `=width`, in thousandths of an em, with y up.
fn listing(text: &Text) -> String {
    let units = |em: f32| (em * 1000.0).round() as i32;
    let glyphs = text.glyphs.iter().map(|glyph| {
        let (x, y) = (units(glyph.origin_em.x), units(0.975 - glyph.origin_em.y));
        let y = if y == 0 { String::new() } else { format!(",{y}") };
        format!("{}@{x}{y} ", glyph.image.id as u32)
    });
    format!("{}={}", String::from_iter(glyphs), units(text.size_em.x))
}

/// The ids of each line's glyphs, from left to right.
fn lines(text: &Text) -> Vec<Vec<u64>> {
    let mut lines = vec![Vec::new(); (text.size_em.y / 1.2).round() as usize];
    for glyph in &text.glyphs {
        lines[((glyph.origin_em.y - 0.375) / 1.2) as usize].push(glyph.image.id);
    }
    lines
}

/// Reads a text back from left to right, without its blanks, where each letter is one glyph.
fn read(setter: &mut Setter, text: &str, paragraph: Paragraph) -> Vec<String> {
    let lines = lines(&setter.set(text, paragraph));
    let mut letter = |id| {
        let is_it = |letter: &char| {
            let alone = setter.shape(&letter.to_string(), &["Noto Sans Regular"], ONE_LINE);
            alone.is_some_and(|alone| alone.glyphs[0].image.id == id)
        };
        text.chars().find(is_it).unwrap_or('?')
    };
    lines.into_iter().map(|line| line.into_iter().map(&mut letter).collect()).collect()
}

/// The numbers are from HarfBuzz 15.0.0, less the glyphs that are blank.
#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn every_script_agrees_with_harfbuzz() {
    let mut setter = Setter::noto();
    for (text, expected) in [
        (
            "AVTo office Île",
            "36@0 57@599 55@1199 82@1685 82@2550 1969@3155 70@4101 72@4581 144@5405 79@5744 \
             72@6002 =6566",
        ),
        ("Vie\u{323}\u{302}t q\u{303}", "57@0 76@600 800@858 87@1422 84@2043 3001@2659 =2658"),
        ("Москва", "437@0 471@907 474@1512 467@1992 459@2521 457@3097 =3658"),
        (
            "شارع السَّلام",
            "769@0 705@484 1161@1340,-126 1079@1083 667@1933 46@2193 8@2691 978@3198 47@3565 \
             1169@3856 =4640",
        ),
        (
            "יְרוּשָׁלַיִם",
            "23@0 45@740 138@654 73@1053 55@949 79@1698 100@2010 96@1471 15@2157 124@2201 86@2502 \
             95@3092 138@3005 =3300",
        ),
        (
            "दिल्ली क्षेत्र कुर्सी",
            "606@0 42@259 210@779 54@1230 68@1908 179@2427 75@3139 269@3139 25@3951 69@4492 \
             60@4713 441@5389 =5648",
        ),
        (
            "ถนนน้ำที่ป่า",
            "121@0 71@602 71@1215 71@1828 59@2441 49@2412 86@2441 117@2847 94@3453 44@3453 80@3456 \
             43@4062 86@4061 =4467",
        ),
    ] {
        assert_eq!(listing(&setter.set(text, ONE_LINE)), expected, "{text}");
    }
}

#[test]
#[ignore = "needs Debian's fonts-noto-cjk, or HAIRPIN_TEST_CJK set to its NotoSansCJK-Regular.ttc"]
fn cjk_agrees_with_harfbuzz_and_wraps_between_ideographs() {
    let installed = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc";
    let path = std::env::var("HAIRPIN_TEST_CJK").unwrap_or(installed.into());
    let mut setter = Setter::new([path.into()]);
    assert_eq!(
        listing(&setter.set("東京タワー 서울", ONE_LINE)),
        "20856@0 9721@1000 1584@2000 1632@3000 1645@4000 53015@5224 54451@6144 =7064"
    );
    assert_eq!(read(&mut setter, "東京国際空港", wrapped(4.0)), ["東京国", "際空港"]);
    assert_eq!(read(&mut setter, "東京国、空港", wrapped(3.0)), ["東京国、", "空港"]);
    let [japanese, chinese] = ["Noto Sans CJK JP Regular", "Noto Sans CJK SC Regular"]
        .map(|name| listing(&setter.shape("直", &[name], ONE_LINE).unwrap()));
    assert_ne!(japanese, chinese);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn each_line_is_put_in_visual_order_after_wrapping() {
    let mut setter = Setter::noto();
    let text = "אבג דהו AB 12 זחט";
    assert_eq!(read(&mut setter, text, ONE_LINE), ["טחזAB12והדגבא"]);
    assert_eq!(read(&mut setter, text, wrapped(5.0)), ["ABוהדגבא", "טחז12"]);
    assert_eq!(read(&mut setter, "AB אבג דהו CD", wrapped(4.0)), ["ABגבא", "והדCD"]);
    // A forced line has a direction of its own, and brackets are mirrored.
    assert_eq!(read(&mut setter, "AB\nאב (CD)", wrapped(20.0)), ["AB", "(CD)בא"]);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_narrowest_width_breaks_only_between_words() {
    let mut setter = Setter::noto();
    for words in [["شارع", "السَّلام"], ["दिल्ली", "क्षेत्र"], ["ถนนน้ำ", "ที่ป่า"], ["q\u{303}a", "Île"]]
    {
        let alone = words.map(|word| lines(&setter.set(word, ONE_LINE)).remove(0));
        for blank in [" ", "\u{200b}", " \u{200f}"] {
            assert_eq!(lines(&setter.set(&words.join(blank), wrapped(0.0))), alone, "{words:?}");
        }
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn a_cluster_has_one_pivot_and_joined_letters_are_not_spaced() {
    let (mut setter, spaced) = (Setter::noto(), Paragraph { letter_spacing_em: 0.5, ..ONE_LINE });
    for cluster in ["क्षे", "न्दि", "น้ำ", "שָׁ"] {
        let text = setter.set(cluster, spaced);
        assert!(text.glyphs.len() > 1, "{cluster}");
        assert!(text.glyphs.iter().all(|it| it.pivot_em == text.size_em.x / 2.0), "{cluster}");
    }
    for (text, gaps) in [("شارع السلام", 0.0), ("दिल्ली", 0.0), ("שלום", 3.0), ("HIH", 2.0)]
    {
        let [plain, wide] = [ONE_LINE, spaced].map(|it| setter.set(text, it).size_em.x);
        assert!((wide - plain - gaps * 0.5).abs() < 1e-4, "{text}");
    }
    assert_eq!([ONE_LINE, spaced].map(|it| setter.set("fi", it).glyphs.len()), [1, 2]);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn arabic_joins_across_runs() {
    let mut setter = Setter::noto();
    let runs = ["شا", "رع", " م", "صر"].map(|text| Run { text, fonts: &[], scale: 1.0 });
    let parts = setter.shaper.shape(&setter.fonts, &runs, ONE_LINE).unwrap();
    assert_eq!(lines(&parts), lines(&setter.set("شارع مصر", ONE_LINE)));
    assert_eq!(Vec::from_iter(parts.glyphs.iter().map(|it| it.run)), [3, 3, 2, 1, 1, 0, 0]);
}

#[test]
fn lines_are_balanced_and_a_line_feed_is_obeyed() {
    let mut setter = Setter::new([]);
    let mut read = |text, paragraph| read(&mut setter, text, paragraph);
    // Filling the first line would leave one word for the second.
    assert_eq!(read("000 111 222 333 444 555", wrapped(10.5)), ["000111222", "333444555"]);
    assert_eq!(read("Saint-Gervais-les-Bains", wrapped(8.0)), ["Saint-Gervais-", "les-Bains"]);
    assert_eq!(read("Mont\u{a0}Blanc", wrapped(1.0)), ["MontBlanc"]);
    assert_eq!(read(" A \r\n\nB C\n", wrapped(10.0)), ["A", "", "BC"]);
    assert_eq!(read("A\nB", ONE_LINE), ["AB"]);
}

#[test]
fn lines_are_justified_in_their_box_and_runs_share_a_baseline() {
    let mut setter = Setter::new([]);
    let digit = setter.set("0", ONE_LINE).size_em.x;
    let runs = [("0", 2.0), ("00 \n", 1.0), ("0", 1.0)].map(|(text, scale)| Run {
        text,
        fonts: &[],
        scale,
    });
    for justify in [0.0, 0.5, 1.0] {
        let paragraph = Paragraph { justify, ..wrapped(10.0) };
        let text = setter.shaper.shape(&setter.fonts, &runs, paragraph).unwrap();
        assert!(text.size_em.abs_diff_eq([4.0 * digit, 3.6].into(), 1e-5));
        let expected = [[0.0, 1.95], [2.0, 1.95], [3.0, 1.95], [3.0 * justify, 3.375]];
        for (glyph, [x, y]) in text.glyphs.iter().zip(expected) {
            assert!(glyph.origin_em.abs_diff_eq([x * digit, y].into(), 1e-5), "{glyph:?}");
            assert!((glyph.pivot_em - (x + glyph.scale / 2.0) * digit).abs() < 1e-5);
        }
    }
}

/// The `l` of the built-in font is a rectangle.
#[test]
fn a_glyph_is_as_far_from_each_pixel_as_its_outline() {
    let text = Setter::new([]).set("l", ONE_LINE);
    let GlyphImage { size_px: [width, _], corner_px, distances, .. } = &*text.glyphs[0].image;
    let [min, max] = [[174.0, -1556.0], [354.0, 0.0]]
        .map(|units| glam::Vec2::from(units) / 2048.0 * GlyphImage::PX_PER_EM);
    for (index, &byte) in (0..).zip(distances) {
        let at = corner_px + 0.5 + glam::vec2((index % width) as f32, (index / width) as f32);
        let beyond = (min - at).max(at - max);
        let outside_px = beyond.max(glam::Vec2::ZERO).length() + beyond.max_element().min(0.0);
        let found = (GlyphImage::EDGE - f32::from(byte) / 255.0) * GlyphImage::PX_PER_UNIT;
        assert!((found - outside_px.min(10.0)).abs() < 0.06, "{found} at {at}");
    }
}

#[test]
fn results_and_glyphs_are_shared() {
    let mut setter = Setter::new([]);
    let first = setter.set("Rue", ONE_LINE);
    assert!(Arc::ptr_eq(&first, &setter.set("Rue", ONE_LINE)));
    setter.shaper = <_>::default();
    assert!(Arc::ptr_eq(&first.glyphs[0].image, &setter.set("Route", ONE_LINE).glyphs[0].image));
    setter.fonts = Setter::new([]).fonts;
    assert_ne!(first.glyphs[0].image.id, setter.set("Route", ONE_LINE).glyphs[0].image.id);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn any_text_gives_finite_glyphs_or_nothing() {
    let mut setter = Setter::noto();
    for blank in ["", " \n\t", "\u{200b}\u{202e}\0", "東"] {
        assert!(setter.shape(blank, &[], wrapped(10.0)).is_none(), "{blank:?}");
    }
    assert_eq!(setter.set(&"a ".repeat(100_000), wrapped(10.0)).glyphs.len(), 512);

    let letters =
        Vec::from_iter("a1 -(\n\r\u{301}\u{200d}\u{202e}\u{2067}\u{2029}אلاَक्िน้ำ東😀".chars());
    let numbers = [0.0, 1.0, 1.0, 3.0, -2.0, 1e30, f32::INFINITY, f32::NAN];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..5000 {
        let mut text = || -> String {
            (0..random.usize(..12)).map(|_| *random.choice(&letters).unwrap()).collect()
        };
        let texts = [text(), text()];
        let [scale, width, line_height_em, letter_spacing_em] =
            [(); 4].map(|()| random.choice(numbers).unwrap());
        let runs = texts.each_ref().map(|text| Run { text, fonts: &[], scale });
        let paragraph = Paragraph { line_height_em, letter_spacing_em, ..wrapped(width) };
        if let Some(text) = setter.shaper.shape(&setter.fonts, &runs, paragraph) {
            let is_finite =
                text.glyphs.iter().all(|it| it.origin_em.is_finite() && it.pivot_em.is_finite());
            assert!(is_finite && text.size_em.is_finite() && !text.glyphs.is_empty(), "{runs:?}");
        }
    }
}
