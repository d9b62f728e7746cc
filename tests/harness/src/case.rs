//! The arguments of one call, and what is left of them afterwards.

use std::cell::RefCell;
use std::{ptr, slice};

use crate::{Flavour, Guarded, Observe, Rng, Value};

/// Where slices lie.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Placement {
    BeforeGuard,
    AfterGuard,
    /// An odd number of elements past a page boundary, which differs between arguments.
    Unaligned,
}

/// All that decides a case.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub(crate) n: usize,
    pub(crate) flavour: Flavour,
    pub(crate) placement: Placement,
    pub(crate) seed: u64,
}

/// The values of the result, or of one argument.
pub(crate) struct Observed {
    pub(crate) name: &'static str,
    pub(crate) values: Vec<Value>,
}

/// The bytes that are watched for stray stores on a side of a slice that has no guard page.
const MARGIN: usize = 1024;
const CANARY: [u8; MARGIN] = [0xa5; MARGIN];

thread_local! {
    /// Mapping memory is slow under an emulator.
    static SPARE: RefCell<Vec<Guarded>> = const { RefCell::new(Vec::new()) };
}

/// Makes the arguments of one call, and owns those that are passed by reference.
pub struct Case {
    recipe: Recipe,
    rng: RefCell<Rng>,
    buffers: RefCell<Vec<Buffer>>,
    result: RefCell<Vec<Value>>,
}

struct Buffer {
    name: &'static str,
    memory: Guarded,
    start: *mut u8,
    len: usize,
    margins: [*mut [u8]; 2],
    /// Observes and drops `len` elements at `start`.
    consume: unsafe fn(*mut u8, usize, &mut Vec<Value>),
}

#[expect(clippy::mut_from_ref, reason = "each call hands out memory of its own")]
impl Case {
    pub(crate) fn new(recipe: Recipe) -> Self {
        let rng = RefCell::new(Rng::new(recipe.seed, recipe.flavour, recipe.n));
        Self { recipe, rng, buffers: RefCell::default(), result: RefCell::default() }
    }

    /// The length of the case.
    pub fn n(&self) -> usize {
        self.recipe.n
    }

    /// A generator for one argument.
    pub fn rng(&self) -> Rng {
        Rng::new(self.rng.borrow_mut().bits(), self.recipe.flavour, self.recipe.n)
    }

    /// A slice whose elements are compared after the call.
    pub fn slice<T: Observe + 'static>(
        &self,
        name: &'static str,
        len: usize,
        element: &mut dyn FnMut(&mut Rng, usize) -> T,
    ) -> &mut [T] {
        let mut buffer = self.allocate(name, len * size_of::<T>(), align_of::<T>(), consume::<T>);
        let (start, mut rng) = (buffer.start.cast::<T>(), self.rng());
        while buffer.len < len {
            // SAFETY: the buffer is aligned for `T` and has room for `len` of them.
            unsafe { start.add(buffer.len).write(element(&mut rng, buffer.len)) };
            buffer.len += 1;
        }
        self.buffers.borrow_mut().push(buffer);
        // SAFETY: the elements are initialised, and nothing else reaches them until `finish`.
        unsafe { slice::from_raw_parts_mut(start, len) }
    }

    /// Notes the call's result.
    pub fn returned(&self, result: &dyn Observe) {
        result.observe(&mut self.result.borrow_mut());
    }

    fn allocate(
        &self,
        name: &'static str,
        size: usize,
        align: usize,
        consume: unsafe fn(*mut u8, usize, &mut Vec<Value>),
    ) -> Buffer {
        let needed = size + 2 * MARGIN;
        let mut spare = SPARE.with_borrow_mut(Vec::pop);
        let spare = spare.take_if(|memory| memory.raw().len() >= needed);
        let mut memory = spare.unwrap_or_else(|| Guarded::new(needed.max(1 << 16)));
        let (base, room) = (memory.raw().cast::<u8>(), memory.raw().len());
        let offset = match self.recipe.placement {
            Placement::BeforeGuard => room - size,
            Placement::AfterGuard => 0,
            Placement::Unaligned => align * (self.rng().range(0..32) | 1),
        };
        let margins = [offset.saturating_sub(MARGIN)..offset, offset + size..room].map(|range| {
            let len = range.len().min(MARGIN);
            let margin = base.wrapping_add(range.start);
            // SAFETY: the range lies within `memory`.
            unsafe { margin.copy_from(CANARY.as_ptr(), len) };
            ptr::slice_from_raw_parts_mut(margin, len)
        });
        Buffer { name, memory, start: base.wrapping_add(offset), len: 0, margins, consume }
    }

    /// The result and the arguments, or the name of an argument beside which memory was written.
    pub(crate) fn finish(self) -> Result<Vec<Observed>, &'static str> {
        let mut observed = vec![Observed { name: "the result", values: self.result.into_inner() }];
        for Buffer { name, memory, start, len, margins, consume } in self.buffers.into_inner() {
            // SAFETY: the margins lie within `memory`, and `allocate` filled them.
            if !margins.iter().all(|&margin| CANARY.starts_with(unsafe { &*margin })) {
                return Err(name);
            }
            let mut values = Vec::with_capacity(len);
            // SAFETY: `slice` paired the function with the elements, whose borrow has ended.
            unsafe { consume(start, len, &mut values) };
            observed.push(Observed { name, values });
            SPARE.with_borrow_mut(|spare| spare.push(memory));
        }
        Ok(observed)
    }
}

/// # Safety
///
/// `start` points to `len` values of `T` that nothing uses again.
unsafe fn consume<T: Observe>(start: *mut u8, len: usize, values: &mut Vec<Value>) {
    let elements = ptr::slice_from_raw_parts_mut(start.cast::<T>(), len);
    // SAFETY: the caller hands the elements over.
    unsafe {
        (*elements).observe(values);
        elements.drop_in_place();
    }
}
