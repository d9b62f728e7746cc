//! The targets and vector lengths that this machine can run.

use simd_core::Target;

/// In bytes. 48 is no power of two, which SVE allows and SME does not.
const VECTOR_LENGTHS: [i32; 6] = [16, 32, 48, 64, 128, 256];

/// A target at one vector length.
pub struct Variant {
    pub target: Target,
    length: Option<(Register, i32)>,
}

/// The two vector lengths of a thread, by their `prctl` options.
#[derive(Clone, Copy)]
enum Register {
    Sve = 50,
    Streaming = 63,
}

impl Register {
    fn of(target: Target) -> Option<Self> {
        match target {
            Target::Sve | Target::Sve2 | Target::Fp8 => Some(Self::Sve),
            Target::Sme | Target::Sme2 => Some(Self::Streaming),
            _ => None,
        }
    }

    /// Whether the thread has that length now.
    #[cfg(target_os = "linux")]
    fn set(self, bytes: i32) -> bool {
        // SAFETY: These options touch no memory, and no scalable register is live across a call.
        let setting = unsafe { libc::prctl(self as i32, bytes as libc::c_ulong, 0, 0, 0) };
        setting >= 0 && setting & 0xFFFF == bytes
    }

    #[cfg(not(target_os = "linux"))]
    fn set(self, _bytes: i32) -> bool {
        false
    }
}

impl Variant {
    pub fn available() -> Vec<Self> {
        let mut variants = Vec::new();
        for target in Target::available() {
            let lengths: Vec<_> = Register::of(target)
                .into_iter()
                .flat_map(|register| VECTOR_LENGTHS.map(|bytes| (register, bytes)))
                .filter(|&(register, bytes)| register.set(bytes))
                .collect();
            if lengths.is_empty() {
                variants.push(Self { target, length: None });
            }
            variants
                .extend(lengths.into_iter().map(|length| Self { target, length: Some(length) }));
        }
        variants
    }

    pub fn set_vector_length(&self) {
        if let Some((register, bytes)) = self.length {
            // QEMU translates all code again for each pair of lengths, so they go together.
            Register::Sve.set(bytes);
            Register::Streaming.set(bytes);
            assert!(register.set(bytes), "the vector length could be set before");
        }
    }
}

impl std::fmt::Display for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.length {
            Some((_, bytes)) => write!(f, "{} at {} bits", self.target, bytes * 8),
            None => write!(f, "{}", self.target),
        }
    }
}
