//! Through a raw pointer, a kernel may read only what the user's loop is certain to.

use crate::front::lower::{Access, Axes, Lowering};
use crate::front::refusal::{Reason, Refusable, refusal};
use crate::front::unknown;
use crate::ir::Kernel;

pub fn check_reads(lowering: &mut Lowering, kernel: &Kernel, accesses: &[Access]) -> Refusable<()> {
    for access in accesses {
        let address = &lowering.draft.addresses[access.address.0];
        let is_read = |it: &Access| it.address == access.address && !it.is_store && it.is_certain;
        let is_sound = lowering.version().axes != Axes::Inner
            && (access.is_store || (kernel.exit.is_none() && accesses.iter().any(is_read)));
        if is_sound || !lowering.draft.pointers.contains(&address.array) {
            continue;
        }
        if !address.position.is_invariant() || lowering.version().axes == Axes::Inner {
            return Err(refusal(
                access.expr,
                Reason::UnboundedPointer(unknown::quoted(access.expr)),
            ));
        }
        lowering.give_up();
    }
    Ok(())
}
