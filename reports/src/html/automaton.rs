//! The spec's automaton, or another diagram, as a picture. `layout` places it, and the template draws it.

use super::Cell;
use crate::wording::grouped;
use crate::{Diagram, Hits, printable};
use askama::Template;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use std::collections::BTreeMap;

/// The time for a layout grows steeply past these, and so does the time to read it.
const MOST_STATES: usize = 16;
const MOST_ARROWS: usize = 40;
/// The width of a character in pixels, and half the height of a line.
const UNIT: usize = 8;
const MARGIN: f64 = 12.0;
/// Marks the label of a cell in which a finding fails.
const CROSS: char = '✗';

#[derive(Default, Template)]
#[template(path = "automaton.html")]
pub(super) struct Automaton {
    states: Vec<State>,
    curves: Vec<Curve>,
    /// Each with the middle of its right edge.
    labels: Vec<(Point, String)>,
    /// Points that the picture must include.
    extent: Vec<Point>,
}

impl askama::filters::HtmlSafe for Automaton {}

struct State {
    name: String,
    hits: Option<String>,
    class: &'static str,
    centre: Point,
    size: Point,
}

impl State {
    fn new(name: &str, hits: Option<String>, class: &'static str) -> Self {
        let width = name.chars().count().max(hits.as_ref().map_or(0, String::len)) * (UNIT + 1) + 32;
        Self { name: name.into(), hits, class, centre: Point::zero(), size: Point::new(width as f64, 46.0) }
    }
}

struct Curve {
    path: String,
    class: String,
    /// Whether it is drawn from its target to its source.
    reversed: bool,
    /// The points at which its segments meet.
    joints: Vec<Point>,
}

impl Automaton {
    /// `None` if there is nothing to draw, or too much.
    pub fn new(states: &[Hits], cells: &[Cell]) -> Option<Self> {
        let state = |Hits { name, hits }: &Hits| {
            State::new(
                name,
                Some(grouped(*hits)),
                class(cells.iter().filter(|it| it.transition.from == *name)),
            )
        };
        let arrows = arrows(states, cells).into_iter().map(|((from, to), cells)| {
            (from, to, cells.iter().map(|cell| label(cell)).collect(), class(cells.into_iter()))
        });
        Self::lay_out(states.iter().map(state).collect(), arrows.collect())
    }

    /// Any other diagram, on the same terms.
    pub fn of(diagram: &Diagram) -> Option<Self> {
        let arrows = diagram.bundles().into_iter().map(|((from, to, marked), labels)| {
            let (mark, class) =
                if marked { (format!("{CROSS} "), "failing") } else { (String::new(), "reached") };
            (from, to, labels.into_iter().map(|label| format!("{mark}{}", printable(label))).collect(), class)
        });
        Self::lay_out(
            diagram.nodes.iter().map(|name| State::new(name, None, "reached")).collect(),
            arrows.collect(),
        )
    }

    /// An arrow is its source, its target, the lines of its label and its class.
    fn lay_out(mut states: Vec<State>, arrows: Vec<(usize, usize, Vec<String>, &str)>) -> Option<Self> {
        if !(1..=MOST_STATES).contains(&states.len()) || arrows.len() > MOST_ARROWS {
            return None;
        }
        let look = StyleAttr { font_size: UNIT, ..StyleAttr::simple() };
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        // A node's orientation is that of its contents, across the graph's.
        let node = |state: &State| {
            graph.add_node(Element::create(
                ShapeKind::new_box(""),
                look.clone(),
                Orientation::LeftToRight,
                state.size,
            ))
        };
        let nodes: Vec<_> = states.iter().map(node).collect();
        for (from, to, lines, class) in arrows {
            // A character is taken to be square, so a line of text needs two.
            let label = lines.into_iter().map(|line| line + "\n ").collect::<Vec<_>>().join("\n");
            let arrow = Arrow::simple_with_properties(&label, class);
            graph.add_edge(Arrow { look: look.clone(), ..arrow }, nodes[from], nodes[to]);
        }

        let mut picture = Self::default();
        graph.do_it(false, false, false, &mut picture);
        picture.place_labels();
        for (state, node) in states.iter_mut().zip(nodes) {
            (state.centre, state.size) = (graph.pos(node).center(), graph.pos(node).size(false));
        }
        Some(Self { states, ..picture })
    }

    /// Moves each label up to the arrow on its right, which the layout may have straightened away.
    fn place_labels(&mut self) {
        for (place, label) in &mut self.labels {
            let width = (label.chars().count() * UNIT) as f64;
            let is_beside =
                |joint: &&Point| joint.x > place.x && (joint.y - place.y).abs() < 3.0 * UNIT as f64;
            let joints = self.curves.iter().flat_map(|curve| &curve.joints).filter(is_beside);
            let arrow = joints.map(|joint| joint.x).fold(f64::INFINITY, f64::min);
            place.x += width / 2.0;
            if arrow - place.x < width {
                place.x = place.x.max(arrow - UNIT as f64);
            }
            self.extent
                .extend([place.add(Point::splat(UNIT as f64)), place.sub(Point::new(width, UNIT as f64))]);
        }
    }

    /// The top left corner of the picture, and its size.
    fn frame(&self) -> (Point, Point) {
        let corner = |pick: fn(f64, f64) -> f64| {
            let points = self.extent.iter().copied();
            points.reduce(|a, b| Point::new(pick(a.x, b.x), pick(a.y, b.y))).unwrap_or(Point::zero())
        };
        let origin = corner(f64::min).sub(Point::splat(MARGIN));
        (origin, corner(f64::max).add(Point::splat(MARGIN)).sub(origin))
    }
}

/// The cells by source and target. One that stays in its state is drawn only if it fails.
fn arrows<'a>(states: &[Hits], cells: &'a [Cell]) -> BTreeMap<(usize, usize), Vec<&'a Cell<'a>>> {
    let index = |name: &String| states.iter().position(|state| state.name == *name);
    let mut arrows = BTreeMap::<_, Vec<_>>::new();
    for cell in cells {
        let ends = cell.transition.to.iter().filter_map(|to| index(&cell.transition.from).zip(index(to)));
        for ends in ends.filter(|(from, to)| from != to || !cell.findings.is_empty()) {
            arrows.entry(ends).or_default().push(cell);
        }
    }
    arrows
}

fn label(Cell { transition, hits, findings }: &Cell) -> String {
    let name = transition.cell.strip_prefix(&format!("{}: ", transition.from)).unwrap_or(&transition.cell);
    let mark = if findings.is_empty() { String::new() } else { format!("{CROSS} ") };
    format!("{mark}{} ×{}", printable(name), grouped(*hits))
}

fn class<'a>(mut cells: impl Iterator<Item = &'a Cell<'a>> + Clone) -> &'static str {
    if cells.clone().any(|cell| !cell.findings.is_empty()) {
        "failing"
    } else if cells.any(|cell| cell.hits > 0) {
        "reached"
    } else {
        "unreached"
    }
}

/// Collects the places of the arrows and their labels.
impl RenderBackend for Automaton {
    fn draw_rect(
        &mut self,
        corner: Point,
        size: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
        self.extent.extend([corner, corner.add(size)]);
    }

    fn draw_text(&mut self, centre: Point, text: &str, _: &StyleAttr) {
        let top = centre.y - (text.lines().count() * UNIT) as f64 / 2.0;
        for (index, line) in text.lines().enumerate().step_by(2) {
            let place = Point::new(centre.x, top + ((index + 1) * UNIT) as f64);
            self.labels.push((place, line.into()));
        }
    }

    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _dashed: bool,
        (reversed, _): (bool, bool),
        _: &StyleAttr,
        class: Option<String>,
        _: &str,
    ) {
        // The first pair is a point and its control point; the others have the control point first.
        let segment = |(index, (a, b)): (usize, &(Point, Point))| {
            let (before, between) = [("M", " C"), ("", " ")].get(index).copied().unwrap_or(("S", " "));
            format!("{before}{:.0},{:.0}{between}{:.0},{:.0}", a.x, a.y, b.x, b.y)
        };
        self.extent.extend(path.iter().flat_map(|&(a, b)| [a, b]));
        let joints = path.iter().skip(1).map(|&(_, joint)| joint).collect();
        let path = path.iter().enumerate().map(segment).collect::<Vec<_>>().join(" ");
        self.curves.push(Curve { path, class: class.unwrap_or_default(), reversed, joints });
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
