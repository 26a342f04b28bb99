//! Scans over short texts, in blocks that the compiler turns into vector instructions. A branch
//! for each byte would be mispredicted about once a text.

const BLOCK: usize = 16;

/// Whether `test`, which should have no branches, holds for some byte.
#[inline]
pub(crate) fn any(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let in_block =
        |block: &[u8; BLOCK]| block.iter().fold(false, |found, &byte| found | test(byte));
    match bytes.last_chunk() {
        // The last block overlaps the others, which saves a loop over the remainder.
        Some(last) => in_block(last) || bytes.as_chunks().0.iter().any(in_block),
        None => bytes.iter().any(|&byte| test(byte)),
    }
}

/// Whether `first` is followed by `second` somewhere.
#[inline]
pub(crate) fn has_pair(bytes: &[u8], first: u8, second: u8) -> bool {
    let in_window = |window: &[u8; BLOCK + 1]| {
        (0..BLOCK)
            .fold(false, |found, at| found | ((window[at] == first) & (window[at + 1] == second)))
    };
    match bytes.last_chunk() {
        Some(last) => {
            in_window(last)
                || (0..bytes.len())
                    .step_by(BLOCK)
                    .map_while(|at| bytes[at..].first_chunk())
                    .any(in_window)
        }
        None => bytes.windows(2).any(|pair| pair == [first, second]),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_position_of_every_length_is_seen() {
        for length in 0..70 {
            let plain = vec![b'a'; length];
            assert!(
                !super::any(&plain, |byte| byte == b'/') && !super::has_pair(&plain, b'/', b'.')
            );
            for at in 0..length {
                let mut bytes = plain.clone();
                bytes[at] = b'/';
                assert!(super::any(&bytes, |byte| byte == b'/'));
                assert_eq!(super::has_pair(&bytes, b'/', b'a'), at + 1 < length);
            }
        }
    }
}
