//! Reads a number without a loop over its digits. That saves 4% of a build of the benchmark's shards.

/// Reads up to 18 digits, which cannot overflow. Returns the number, and what follows its `terminator`.
#[inline(always)]
pub fn count(bytes: &[u8], terminator: u8) -> Option<(u64, &[u8])> {
    match number(bytes, terminator) {
        Some((number, rest)) => Some((number.into(), rest)),
        None => long_count(bytes, terminator),
    }
}

fn long_count(bytes: &[u8], terminator: u8) -> Option<(u64, &[u8])> {
    let (digits, rest) = bytes.split_at(bytes.iter().take(18).take_while(|byte| byte.is_ascii_digit()).count());
    let count = digits.iter().fold(0, |count, digit| count * 10 + u64::from(digit - b'0'));
    Some((count, rest.strip_prefix(&[terminator]).filter(|_| !digits.is_empty())?))
}

/// Like [`count`], but for up to seven digits, which fit in one word with their terminator.
#[inline(always)]
pub fn number(bytes: &[u8], terminator: u8) -> Option<(u32, &[u8])> {
    if let [digit @ b'0'..=b'9', next, rest @ ..] = bytes
        && *next == terminator
    {
        return Some(((digit - b'0').into(), rest));
    }
    const EACH_BYTE: u64 = u64::from_ne_bytes([1; 8]);
    let values = u64::from_le_bytes(*bytes.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
    // Set the top bit of each byte that is not a digit. A carry only spoils the bytes after the first such byte.
    let others = (values | values.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
    let length = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) || bytes[length] != terminator {
        return None;
    }
    // Neighbours join into numbers of two digits, then of four, then of eight.
    let twos = (values << (64 - 8 * length)).wrapping_mul((10 << 8) + 1) >> 8;
    let fours = (twos & 0x00ff_00ff_00ff_00ff).wrapping_mul((100 << 16) + 1) >> 16;
    let all = (fours & 0x0000_ffff_0000_ffff).wrapping_mul((10_000 << 32) + 1) >> 32;
    Some((all as u32, &bytes[length + 1..]))
}
