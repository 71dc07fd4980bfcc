//! Puts rows in an order that their keys allow.

use std::collections::HashMap;

use crate::impact::image::Row;

/// For each item, the items that must come before it.
pub(super) type Needs = Vec<Vec<usize>>;

/// The items, each after those it needs and otherwise as they were; and whether no cycle had to be broken.
pub(super) fn sorted(needs: &Needs) -> (Vec<usize>, bool) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Done,
    }
    let (mut marks, mut order, mut is_sound) = (vec![Mark::New; needs.len()], Vec::new(), true);
    for root in 0..needs.len() {
        let mut path = Vec::from_iter((marks[root] == Mark::New).then_some((root, 0)));
        while let Some((item, next)) = path.pop() {
            marks[item] = Mark::Open;
            let Some(&needed) = needs[item].get(next) else {
                marks[item] = Mark::Done;
                order.push(item);
                continue;
            };
            path.push((item, next + 1));
            is_sound &= marks[needed] != Mark::Open;
            path.extend((marks[needed] == Mark::New).then_some((needed, 0)));
        }
    }
    (order, is_sound)
}

/// The pairs of items of which the first has, in its `wanted` columns, what the second has in `held`.
pub(super) fn matches<'r>(
    (seekers, wanted): (impl Iterator<Item = (usize, &'r Row)>, &[usize]),
    (holders, held): (impl Iterator<Item = (usize, &'r Row)>, &[usize]),
) -> Vec<(usize, usize)> {
    let holders: HashMap<_, _> =
        holders.filter_map(|(item, row)| Some((row.texts(held.iter().copied())?, item))).collect();
    if holders.is_empty() {
        return Vec::new();
    }
    let pairs = seekers.filter_map(|(item, row)| Some((item, *holders.get(&row.texts(wanted.iter().copied())?)?)));
    pairs.collect()
}

pub(super) fn needs(count: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Needs {
    let mut needs = vec![Vec::new(); count];
    pairs.into_iter().filter(|(item, needed)| item != needed).for_each(|(item, needed)| needs[item].push(needed));
    needs
}
