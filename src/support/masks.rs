//! Tests many bytes at once, and gives the answers as the bits of a number.
//!
//! A loop that decides byte by byte spends its time on wrong guesses of the processor. These have no
//! jumps, so the compiler makes vector instructions of them.

/// The `N` bytes from `at`, with zeros past the end.
#[inline(always)]
pub fn window<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let rest = bytes.get(at..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; N];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    })
}

/// A bit for each byte that passes `test`, the first byte's lowest. `test` must use `|` and `&`, which do not jump.
#[inline(always)]
pub fn mask<const N: usize>(window: &[u8; N], test: impl Fn(u8) -> bool) -> u64 {
    const { assert!(N.is_multiple_of(16) && N <= 64) };
    let mut mask = 0;
    // Plain loops: the compiler does not always see through iterators here.
    for start in 0..N / 16 {
        let mut flags = [0; 16];
        for at in 0..16 {
            flags[at] = if test(window[16 * start + at]) { 0xff } else { 0 };
        }
        mask |= u64::from(top_bits(flags)) << (16 * start);
    }
    mask
}

#[inline(always)]
fn top_bits(bytes: [u8; 16]) -> u16 {
    #[cfg(target_arch = "x86_64")]
    return safe_arch::move_mask_i8_m128i(bytes.into()) as u16;
    #[cfg(not(target_arch = "x86_64"))]
    return wide::u8x16::from(bytes).to_bitmask() as u16;
}

/// How many spaces and tabs there are from `at` on, up to `N`.
#[inline(always)]
pub fn indent<const N: usize>(bytes: &[u8], at: usize) -> usize {
    mask(&window::<N>(bytes, at), |byte| (byte == b' ') | (byte == b'\t')).trailing_ones() as usize
}

/// Clears the lowest bit of `mask` and returns its place; 64 if there is none.
#[inline]
pub fn take_lowest(mask: &mut u64) -> usize {
    let place = mask.trailing_zeros() as usize;
    *mask &= mask.wrapping_sub(1);
    place
}

/// The first byte that passes `test`, which is as for [`mask`].
#[inline(always)]
pub fn position(bytes: &[u8], test: impl Fn(u8) -> bool + Copy) -> Option<usize> {
    let Some(last) = bytes.last_chunk::<16>() else {
        let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) else {
            return bytes.iter().position(|&byte| test(byte));
        };
        let both = u128::from(u64::from_le_bytes(*first)) | u128::from(u64::from_le_bytes(*last)) << 64;
        let found = mask(&both.to_le_bytes(), test);
        return (found != 0).then(|| (found & 0xff | found >> 8 << (bytes.len() - 8)).trailing_zeros() as usize);
    };
    let mut start = 0;
    for block in bytes.as_chunks::<16>().0 {
        match mask(block, test) {
            0 => start += 16,
            found => return Some(start + found.trailing_zeros() as usize),
        }
    }
    // The last block overlaps the one before it, so that no bytes are left over.
    Some(mask(last, test)).filter(|&found| found != 0).map(|found| bytes.len() - 16 + found.trailing_zeros() as usize)
}

/// The place of each byte that passes `test`. This beats `memchr` where they are close together.
#[inline]
pub fn places(bytes: &[u8], test: impl Fn(u8) -> bool + Copy) -> impl Iterator<Item = usize> {
    let (mut end, mut found) = (0, 0u64);
    std::iter::from_fn(move || {
        while found == 0 {
            if end >= bytes.len() {
                return None;
            }
            let within = u64::MAX >> (end + 64).saturating_sub(bytes.len());
            found = mask(&window::<64>(bytes, end), test) & within;
            end += 64;
        }
        Some(end - 64 + take_lowest(&mut found))
    })
}
