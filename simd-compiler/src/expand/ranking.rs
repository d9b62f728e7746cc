//! One list of variants that has the best order for every kind of core.

use crate::target::{CoreKind, Target};

/// A variant's place in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank {
    pub variant: Target,
    /// Bit `1 << kind` for each kind of core on which this place does not count.
    pub passed_over_by: u8,
}

/// The typical core's order, after the fewest places that each other kind needs for its own. Each
/// place costs a test, so most lists have no others.
pub fn merge(orders: &[Vec<Target>; CoreKind::ALL.len()]) -> Vec<Rank> {
    let (typical, mut heads) = (&orders[0], Vec::<(&[Target], u8)>::new());
    for (kind, order) in orders.iter().enumerate().skip(1) {
        let follows_typical = |&length: &usize| {
            let (head, rest) = order.split_at(length);
            typical.iter().filter(|variant| !head.contains(variant)).eq(rest)
        };
        let head = &order[..(0..order.len()).find(follows_typical).unwrap_or(0)];
        match heads.iter_mut().find(|(other, _)| *other == head) {
            Some((_, kinds)) => *kinds |= 1 << kind,
            None => heads.push((head, 1 << kind)),
        }
    }
    let all = (1 << orders.len()) - 1;
    let places = heads.into_iter().chain([(&typical[..], all)]).flat_map(|(order, kinds)| {
        order.iter().map(move |&variant| Rank { variant, passed_over_by: all & !kinds })
    });
    places.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Target::{Dotprod, Neon, Sve};

    fn places(orders: [[Target; 3]; 3]) -> Vec<(Target, u8)> {
        merge(&orders.map(Vec::from)).iter().map(|it| (it.variant, it.passed_over_by)).collect()
    }

    #[test]
    fn other_cores_add_only_the_places_that_they_need() {
        let (typical, wide) = ([Dotprod, Neon, Sve], [Sve, Dotprod, Neon]);
        let plain = typical.map(|variant| (variant, 0));
        assert_eq!(places([typical; 3]), plain);
        assert_eq!(places([typical, wide, wide]), [&[(Sve, 0b001)], &plain[..]].concat());
        let both = [(Dotprod, 0b101), (Sve, 0b101), (Sve, 0b011)];
        assert_eq!(places([typical, [Dotprod, Sve, Neon], wide]), [&both, &plain[..]].concat());
    }
}
