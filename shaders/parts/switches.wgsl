// Choices that are fixed when a pipeline is made, so that what is off costs nothing.

const SWITCH_FOG = 1u;
const SWITCH_PATTERN = 2u;
const SWITCH_DASHES = 4u;
const SWITCH_GRADIENT = 8u;
// For circles: whether they lie on the map, and whether they shrink with distance.
const SWITCH_LIES_FLAT = 16u;
const SWITCH_SHRINKS = 32u;
const SWITCH_ON_TERRAIN = 64u;
const SWITCH_PHONG = 128u;
// The methods of a hillshade, other than the standard one.
const SWITCH_LAMBERT = 256u;
const SWITCH_COMBINED = 512u;
const SWITCH_IGOR = 1024u;
const SWITCH_NEAREST = 2048u;
const SWITCH_GAP = 4096u;
// The first of a bit for each slot that is read from the table.
const SWITCH_TABLE = 8192u;

// WGSL has no specialisation constants, so `build.rs` turns this number into one.
var<private> switches = 0x5a000000u;

fn is_on(which: u32) -> bool {
    return (switches & which) != 0u;
}
