//! Inflates tiles and directories, under a cap.

use std::io::Read;

use flate2::bufread::GzDecoder;

/// The most that a tile or a directory may hold, stored or inflated.
pub const MAX_TILE_BYTES: usize = 32 << 20;

/// Bytes that do not inflate.
#[derive(Debug, thiserror::Error)]
pub enum InflateError {
    /// The stream is cut off or corrupt.
    #[error("its {0} stream is damaged ({1})")]
    Damaged(Compression, std::io::Error),
    /// The stream is longer than this many bytes.
    #[error("it inflates to more than {} MiB", .0 >> 20)]
    TooLarge(usize),
}

/// How a tile is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// Not at all.
    None,
    /// RFC 1952.
    Gzip,
    /// RFC 1950, which early MBTiles archives have.
    Zlib,
    /// RFC 7932.
    Brotli,
    /// RFC 8878.
    Zstd,
}

impl Compression {
    /// The compression of a tile. Folders and MBTiles do not state it, and archives misstate it,
    /// so long signatures come first. Only brotli has none, and may start like a short one.
    pub fn of_tile(bytes: &[u8], stated: Option<Self>) -> Self {
        match bytes {
            [0x1f, 0x8b, 8, 0..32, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Zstd,
            [_, ..] if stated == Some(Self::Brotli) => Self::Brotli,
            [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Self::Zlib,
            // Nothing, a vector tile's first layer, PNG, WebP and JPEG.
            [] | [0x1a, ..] | [0x89, b'P', ..] | [b'R', b'I', b'F', ..] | [0xff, 0xd8, ..] => {
                Self::None
            }
            _ => stated.unwrap_or(Self::Brotli),
        }
    }

    /// The plain bytes: `stored` itself, or what it inflates to in `scratch`.
    pub fn inflate<'a>(
        self,
        stored: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], InflateError> {
        self.inflate_up_to(MAX_TILE_BYTES, stored, scratch)
    }

    pub(super) fn inflate_up_to<'a>(
        self,
        max_bytes: usize,
        stored: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], InflateError> {
        let damaged = |cause| InflateError::Damaged(self, cause);
        let mut reader: Box<dyn Read> = match self {
            Self::None => return Ok(stored),
            Self::Gzip => Box::new(Members(GzDecoder::new(stored))),
            Self::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
            Self::Brotli => Box::new(brotli_decompressor::Decompressor::new(stored, 1 << 15)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(stored).map_err(damaged)?),
        };
        // Unlike `read_to_end`, this inflates in long strides and zeroes only what `scratch` gains.
        let mut length = 0;
        while length <= max_bytes {
            if length == scratch.len() {
                scratch.resize((length + length / 4 + stored.len() + 1).min(max_bytes + 1), 0);
            }
            match reader.read(&mut scratch[length..]).map_err(damaged)? {
                0 => {
                    scratch.truncate(length);
                    return Ok(scratch);
                }
                count => length += count,
            }
        }
        *scratch = Vec::new();
        Err(InflateError::TooLarge(max_bytes))
    }
}

/// All the members of a gzip file. Unlike flate2's reader of those, it allows padding after them.
struct Members<'a>(GzDecoder<&'a [u8]>);

impl Read for Members<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            match (self.0.read(buffer)?, *self.0.get_ref()) {
                (0, rest @ [0x1f, 0x8b, ..]) => _ = self.0.reset(rest),
                (count, _) => return Ok(count),
            }
        }
    }
}

impl std::fmt::Display for Compression {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zlib => "zlib",
            Self::Brotli => "brotli",
            Self::Zstd => "zstd",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bomb_is_refused_and_its_memory_returned() {
        let bomb = zstd::encode_all(std::io::repeat(0).take(200 << 20), 1).unwrap();
        let mut scratch = Vec::new();
        let result = Compression::of_tile(&bomb, None).inflate(&bomb, &mut scratch);
        assert!(matches!(result, Err(InflateError::TooLarge(MAX_TILE_BYTES))));
        assert_eq!(scratch.capacity(), 0);
    }
}
