//! `SIMD_TARGET`, read and complained of without `std::env` and `Stderr`, which allocate or lock.

use core::ffi::CStr;
use std::io::{Cursor, Write};

use crate::Target;

const VARIABLE: &CStr = c"SIMD_TARGET";

/// The start of the variable's value, longer than any target's name.
struct Name {
    bytes: [u8; 32],
    length: usize,
}

/// A value that names no target of this CPU.
pub(super) struct Ignored(Name);

pub(super) fn requested_target() -> Option<Result<Target, Ignored>> {
    let mut bytes = [0; _];
    let length = system::read(VARIABLE, &mut bytes);
    let name = Name { bytes, length };
    (length > 0).then(|| name.target().ok().filter(|it| it.is_available()).ok_or(Ignored(name)))
}

impl Name {
    fn target(&self) -> Result<Target, crate::ParseTargetError> {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default().parse()
    }
}

impl Ignored {
    /// A closed stderr is no reason to fail the caller, as `eprintln!` would.
    pub(super) fn warn(&self) {
        let Self(name) = self;
        let mut line = Cursor::new([0; 320]);
        let value = name.bytes[..name.length].escape_ascii();
        let _ = write!(line, "simd-core: ignoring SIMD_TARGET=\"{value}\": ");
        let _ = match name.target() {
            Ok(_) => writeln!(line, "this CPU does not support it"),
            Err(unknown) => writeln!(line, "{unknown}"),
        };
        system::complain(&line.get_ref()[..line.position() as usize]);
    }
}

#[cfg(any(unix, target_os = "wasi"))]
mod system {
    use core::ffi::{CStr, c_char, c_int, c_void};

    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        fn write(file: c_int, bytes: *const c_void, count: usize) -> isize;
    }

    /// Copies as much of the value as fits, and returns how much that is.
    pub fn read(variable: &CStr, buffer: &mut [u8]) -> usize {
        // SAFETY: the name ends in a NUL, and so does a value. Whoever changes the environment must
        // know that no other thread reads it.
        let value = unsafe {
            let value = getenv(variable.as_ptr());
            if value.is_null() { &[] } else { CStr::from_ptr(value).to_bytes() }
        };
        let length = value.len().min(buffer.len());
        buffer[..length].copy_from_slice(&value[..length]);
        length
    }

    pub fn complain(line: &[u8]) {
        // SAFETY: the call reads only the line.
        unsafe { write(2, line.as_ptr().cast(), line.len()) };
    }
}

#[cfg(windows)]
mod system {
    use core::ffi::{CStr, c_char, c_void};
    use core::ptr::null_mut;
    use std::os::windows::io::AsRawHandle;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetEnvironmentVariableA(name: *const c_char, buffer: *mut u8, size: u32) -> u32;
        fn WriteFile(
            file: *mut c_void,
            bytes: *const u8,
            count: u32,
            written: *mut u32,
            overlapped: *mut c_void,
        ) -> i32;
    }

    /// Copies the value, or dots if it does not fit, and returns its length.
    pub fn read(variable: &CStr, buffer: &mut [u8]) -> usize {
        let (name, size) = (variable.as_ptr(), buffer.len() as u32);
        // SAFETY: the name ends in a NUL, and the buffer has that size.
        let length = unsafe { GetEnvironmentVariableA(name, buffer.as_mut_ptr(), size) };
        if length >= size {
            buffer.fill(b'.');
        }
        length.min(size) as usize
    }

    pub fn complain(line: &[u8]) {
        let (file, count) = (std::io::stderr().as_raw_handle(), line.len() as u32);
        // SAFETY: the call reads only the line, and fails if there is no such file.
        unsafe { WriteFile(file, line.as_ptr(), count, &mut 0, null_mut()) };
    }
}

#[cfg(not(any(unix, target_os = "wasi", windows)))]
mod system {
    pub fn read(_: &core::ffi::CStr, _: &mut [u8]) -> usize {
        0
    }

    pub fn complain(_: &[u8]) {}
}
