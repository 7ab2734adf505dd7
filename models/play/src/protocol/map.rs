//! Lays the places out so that their distances on the page are like those in the world (stress majorisation).

use itertools::{Itertools, iproduct};

const ROUNDS: usize = 300;
const MAX_SETTLINGS: usize = 20_000;
/// A world with more places gets no map.
pub(super) const MAX_PLACES: usize = 150;

/// In lengths of one way. It is wider than it is tall.
pub(super) fn lay_out(count: usize, ways: &[(usize, usize)]) -> Vec<[f64; 2]> {
    let distances = distances(count, ways);
    let tries = (0..4).map(|attempt| {
        let mut points = spiral(count, 1 + attempt);
        for _ in 0..ROUNDS.min(MAX_SETTLINGS / count.max(1)) {
            for place in 0..count {
                points[place] = settle(place, &points, &distances[place]);
            }
        }
        points
    });
    let stress = |points: &[[f64; 2]]| {
        (0..count)
            .tuple_combinations()
            .map(|(a, b)| (length(points[a], points[b]) / distances[a][b] - 1.0).powi(2))
            .sum::<f64>()
    };
    level(tries.min_by(|left, right| stress(left).total_cmp(&stress(right))).unwrap_or_default())
}

/// Points to start from. Each `pace` puts different ones side by side.
fn spiral(count: usize, pace: usize) -> Vec<[f64; 2]> {
    let point = |place: usize| {
        let angle = (place * pace) as f64 * 2.4;
        [libm::cos(angle), libm::sin(angle)].map(|it| it * (1.0 + place as f64).sqrt())
    };
    (0..count).map(point).collect()
}

fn length(from: [f64; 2], to: [f64; 2]) -> f64 {
    libm::hypot(from[0] - to[0], from[1] - to[1]).max(1e-9)
}

/// Places with no way between them are kept a little further apart than any others.
fn distances(count: usize, ways: &[(usize, usize)]) -> Vec<Vec<f64>> {
    let mut table = vec![vec![f64::INFINITY; count]; count];
    for (place, row) in table.iter_mut().enumerate() {
        row[place] = 0.0;
    }
    for &(from, to) in ways {
        table[from][to] = 1.0;
        table[to][from] = 1.0;
    }
    for (via, from, to) in iproduct!(0..count, 0..count, 0..count) {
        table[from][to] = table[from][to].min(table[from][via] + table[via][to]);
    }
    let longest = table.iter().flatten().copied().filter(|it| it.is_finite()).fold(0.0, f64::max);
    for distance in table.iter_mut().flatten() {
        *distance = distance.min(longest + 1.0);
    }
    table
}

/// The weighted mean of where each other place would have this one.
fn settle(place: usize, points: &[[f64; 2]], distances: &[f64]) -> [f64; 2] {
    let mut sum = [0.0; 2];
    let mut total = 0.0;
    for (other, &distance) in points.iter().zip(distances).filter(|(_, distance)| **distance > 0.0)
    {
        let weight = 1.0 / (distance * distance);
        let stretch = distance / length(points[place], *other);
        for axis in 0..2 {
            sum[axis] += weight * (other[axis] + stretch * (points[place][axis] - other[axis]));
        }
        total += weight;
    }
    if total > 0.0 { sum.map(|it| it / total) } else { points[place] }
}

/// Turns the picture so that its two furthest places are level.
fn level(points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    let furthest = points
        .iter()
        .tuple_combinations()
        .max_by(|(a, b), (c, d)| length(**a, **b).total_cmp(&length(**c, **d)));
    let (sine, cosine) = libm::sincos(
        furthest.map_or(0.0, |(from, to)| libm::atan2(to[1] - from[1], to[0] - from[0])),
    );
    points.iter().map(|[x, y]| [x * cosine + y * sine, y * cosine - x * sine]).collect()
}
