//! The order of the levels, on which the size of a diagram depends.

/// Puts up to 64 parts in a row so that few links cross any cut. Each part has a bit for each neighbour.
pub(crate) fn arrange(neighbours: &[u64]) -> Vec<usize> {
    let from = |first| improve(greedy(first, neighbours), neighbours);
    (0..neighbours.len()).map(from).min_by_key(|order| cost(order, neighbours)).unwrap_or_default()
}

/// How much a node may have to know at the cut after these parts: a factor for each part with a link
/// across it, on the side that has fewer.
fn width(above: u64, neighbours: &[u64]) -> u128 {
    let (mut upper, mut lower, mut links) = (0, 0_u64, 0);
    for part in (0..neighbours.len()).filter(|part| above >> part & 1 != 0) {
        let crossing = neighbours[part] & !above;
        (upper, lower, links) =
            (upper + u32::from(crossing != 0), lower | crossing, links + crossing.count_ones());
    }
    u128::from(links) << (2 * upper.min(lower.count_ones()))
}

fn cost(order: &[usize], neighbours: &[u64]) -> u128 {
    let cuts = order.iter().scan(0, |above, part| {
        *above |= 1 << part;
        Some(width(*above, neighbours))
    });
    cuts.sum()
}

fn greedy(first: usize, neighbours: &[u64]) -> Vec<usize> {
    let (mut order, mut above) = (vec![first], 1 << first);
    while let Some(next) = (0..neighbours.len())
        .filter(|part| above >> part & 1 == 0)
        .min_by_key(|part| width(above | 1 << part, neighbours))
    {
        order.push(next);
        above |= 1 << next;
    }
    order
}

/// Exchanges neighbours in the row while that helps. Only the cut between them changes.
fn improve(mut order: Vec<usize>, neighbours: &[u64]) -> Vec<usize> {
    loop {
        let (mut above, mut improved) = (0, false);
        for at in 1..order.len() {
            if width(above | 1 << order[at], neighbours) < width(above | 1 << order[at - 1], neighbours) {
                order.swap(at - 1, at);
                improved = true;
            }
            above |= 1 << order[at - 1];
        }
        if !improved {
            return order;
        }
    }
}
