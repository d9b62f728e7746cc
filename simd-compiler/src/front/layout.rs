//! Where rustc puts the fields of a record. It may choose otherwise in any release, so generated code
//! compares, and runs the user's loop if they differ.

use std::cmp::Reverse;

use super::items::{Definition, Shape};
use super::{Length, Scalar, Type, TypeId, Types};

/// Records stay far below this, so no product of sizes wraps.
const MAX_BYTES: u64 = 1 << 30;

/// That of a type that holds nothing but numbers.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// Of each field.
    pub offsets: Vec<u64>,
    pub has_padding: bool,
    niche: Option<Niche>,
}

/// A number with values that it never has, such as a `bool`. rustc moves it to an end of its struct.
#[derive(Clone, Copy, Debug)]
struct Niche {
    spare_values: u128,
    offset: u64,
    bytes: u64,
}

impl Definition {
    /// Whether generated code can confirm where its fields are.
    fn is_checkable(&self) -> bool {
        let is_open = self.members().iter().all(|member| member.is_visible);
        self.path.is_some()
            && !self.is_packed
            && !self.has_drop
            && (is_open || self.is_ordered || self.has_twins)
    }
}

impl Layout {
    /// `chosen` has the type of each name in `types(…)`.
    pub fn of(types: &Types, id: TypeId, chosen: &dyn Fn(usize) -> Scalar) -> Option<Self> {
        Self::within(
            types,
            Some(id).filter(|&id| types.all_records(id, &Definition::is_checkable))?,
            chosen,
        )
    }

    fn within(types: &Types, id: TypeId, chosen: &dyn Fn(usize) -> Scalar) -> Option<Self> {
        let layout = match types[id] {
            Type::Scalar(scalar) => Self::number(scalar, (scalar == Scalar::BOOL).then_some(2)),
            Type::Candidate(index) => Self::number(chosen(index), None),
            Type::Sequence(element, Length::Fixed(length)) => {
                let element = Self::within(types, element, chosen)?;
                Self { size: element.size.checked_mul(length)?, offsets: Vec::new(), ..element }
            }
            _ => match types.record(id).map(|it| &*it.definition) {
                Some(Definition { shape: Shape::Enum { tag, variants, .. }, .. }) => {
                    // The niche is the widest gap between values, which may wrap around.
                    let mut values = Vec::from_iter(variants.iter().map(|variant| variant.1));
                    let span = 1i128 << (8 * super::draft::stored_as(*tag).bytes());
                    values.sort_unstable();
                    values.push(values.first()? + span);
                    let gap = values.windows(2).map(|pair| pair[1] - pair[0] - 1).max()?;
                    Self::number(*tag, Some(span.abs_diff(gap)))
                }
                definition => {
                    let fields =
                        types.fields(id)?.into_iter().map(|it| Self::within(types, it.ty, chosen));
                    let whole = Self::record(&fields.collect::<Option<Vec<_>>>()?, definition);
                    match definition.is_some_and(|it| it.may_be_uninit) {
                        true => Self { has_padding: true, niche: None, ..whole },
                        false => whole,
                    }
                }
            },
        };
        (layout.size <= MAX_BYTES).then_some(layout)
    }

    fn number(scalar: Scalar, values: Option<u128>) -> Self {
        let bytes = u64::from(super::draft::stored_as(scalar).bytes());
        let spare_values =
            values.map(|values| (1 << (8 * bytes)) - values).filter(|&spare| spare > 0);
        let niche = spare_values.map(|spare_values| Niche { spare_values, offset: 0, bytes });
        Self { size: bytes, alignment: bytes, niche, ..Self::default() }
    }

    /// A tuple has no definition.
    fn record(fields: &[Self], definition: Option<&Definition>) -> Self {
        let placed = |order| Self::placed(fields, order, definition.map_or(1, |it| it.alignment));
        if definition.is_some_and(|it| it.is_ordered) {
            return placed((0..fields.len()).collect());
        }
        // The last field of a tuple stays last.
        let movable = fields.len().saturating_sub(definition.is_none().into());
        let [first, last] =
            [false, true].map(|niche_last| placed(order(fields, movable, niche_last)));
        let (Some(early), Some(late)) = (first.niche, last.niche) else { return first };
        let tail = first.size - early.offset - early.bytes;
        let is_better = early.offset != 0 && tail > 0 && late.offset > early.offset.max(tail);
        if is_better { last } else { first }
    }

    fn placed(fields: &[Self], order: Vec<usize>, alignment: u64) -> Self {
        let mut whole = Self { alignment, offsets: vec![0; fields.len()], ..Self::default() };
        for index in order {
            let (field, offset) =
                (&fields[index], whole.size.next_multiple_of(fields[index].alignment));
            let is_larger =
                |niche: &Niche| whole.niche.is_none_or(|it| niche.spare_values > it.spare_values);
            if let Some(niche) = field.niche.filter(is_larger) {
                whole.niche = Some(Niche { offset: offset + niche.offset, ..niche });
            }
            (whole.offsets[index], whole.size) = (offset, offset + field.size);
            whole.alignment = whole.alignment.max(field.alignment);
        }
        whole.size = whole.size.next_multiple_of(whole.alignment);
        whole.has_padding = fields.iter().any(|it| it.has_padding)
            || fields.iter().map(|it| it.size).sum::<u64>() < whole.size;
        whole
    }
}

/// The most aligned fields come first, where an array counts as aligned to its size.
fn order(fields: &[Layout], movable: usize, niche_last: bool) -> Vec<usize> {
    let spare = |field: &Layout| field.niche.map_or(0, |it| it.spare_values);
    let most_spare = fields[..movable].iter().map(spare).max().unwrap_or(0);
    let most_aligned =
        fields[..movable].iter().map(|it| it.alignment.trailing_zeros()).max().unwrap_or(0);
    let mut order = Vec::from_iter(0..fields.len());
    order[..movable].sort_by_key(|&index| {
        let field = &fields[index];
        let by_size = field.alignment.max(field.size).trailing_zeros();
        let group = match (most_spare > 0, niche_last) {
            (true, false) => by_size.min(most_aligned),
            (true, true) if spare(field) == most_spare => field.alignment.trailing_zeros(),
            _ => by_size,
        };
        (Reverse(group), if niche_last { spare(field) } else { !spare(field) })
    });
    order
}
