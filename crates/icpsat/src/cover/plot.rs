//! A test as a picture: a strip for each input and each variable that changes, with the steps along it.

use std::fmt::Write;

use icpsat_c::Variable;
use icpsat_num::Value;

use super::escaped;
use super::suite::Test;
use crate::program::column;

/// The most strips of each kind. The test's table has all inputs.
const MAX_STRIPS: usize = 12;
/// The characters of a name that fit before its strip.
const MAX_NAME: usize = 24;
/// Where the strips start and end, the width of the picture, and the height of a strip and its margins.
const LEFT: f64 = 190.0;
const RIGHT: f64 = 690.0;
const WIDTH: f64 = 880.0;
const STRIP: f64 = 38.0;
const MARGIN: f64 = 7.0;

pub(super) struct Plot {
    id: String,
    steps: usize,
    height: f64,
    drawing: String,
}

struct Signal<'a> {
    variable: &'a Variable,
    class: &'static str,
    values: Vec<Option<&'a Value>>,
}

impl Signal<'_> {
    fn changes(&self) -> bool {
        let mut values = self.values.iter().flatten();
        values.next().is_some_and(|first| values.any(|value| value != first))
    }

    fn number(&self, value: &Value) -> f64 {
        match value {
            Value::Float(float) => {
                float.convert(icpsat_num::Format::DOUBLE, icpsat_num::RoundingMode::NearestEven).to_f64()
            }
            Value::BitVec(bits) => bits.integer(self.variable.signedness).to_f64().value(),
            _ => f64::from(u8::from(value.is_true())),
        }
    }
}

impl Plot {
    pub(super) fn new(test: &Test<'_>) -> Self {
        let input = |input: usize| Signal {
            variable: &test.translation.inputs[input].variable,
            class: "input",
            values: test.steps.iter().map(|step| step.inputs[input].as_ref()).collect(),
        };
        let state = |(index, variable)| Signal {
            variable,
            class: "state",
            values: test.steps.iter().map(|step| step.states.get::<usize>(index)).collect(),
        };
        let mut inputs = Vec::from_iter(test.inputs().map(input));
        if inputs.len() > MAX_STRIPS {
            inputs.sort_by_key(|signal| !signal.changes());
        }
        let states = test.translation.states.iter().enumerate().map(state).filter(Signal::changes);
        let mut plot = Self {
            id: format!("plot-{}", test.name),
            steps: test.steps.len(),
            height: 0.0,
            drawing: String::new(),
        };
        inputs
            .into_iter()
            .take(MAX_STRIPS)
            .chain(states.take(MAX_STRIPS))
            .for_each(|signal| plot.add_strip(&signal));
        plot.height += STRIP / 2.0;
        for step in (0..plot.steps).step_by(plot.steps.div_ceil(10)) {
            let x = (plot.x(step) + plot.x(step + 1)) / 2.0;
            let _ = write!(
                plot.drawing,
                r#"<text class="tick" x="{x:.1}" y="{}">{step}</text>"#,
                plot.height - 4.0
            );
        }
        let _ = write!(
            plot.drawing,
            r#"<text class="name" x="{}" y="{}">step</text>"#,
            LEFT - MARGIN,
            plot.height - 4.0
        );
        plot
    }

    fn x(&self, step: usize) -> f64 {
        LEFT + (RIGHT - LEFT) * step as f64 / self.steps as f64
    }

    /// An infinity lies on the edge of its strip, and NaN leaves a gap.
    fn add_strip(&mut self, signal: &Signal<'_>) {
        let order = |a: &&&Value, b: &&&Value| signal.number(a).total_cmp(&signal.number(b));
        let finite = signal
            .values
            .iter()
            .flatten()
            .map(|value| signal.number(value))
            .filter(|number| number.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (top, mut path, mut step, mut pen) = (self.height, String::new(), 0, 'M');
        for stretch in signal.values.chunk_by(PartialEq::eq) {
            let (start, number) =
                (self.x(step), stretch[0].map(|value| signal.number(value)).filter(|it| !it.is_nan()));
            step += stretch.len();
            if let Some(number) = number {
                let share = if low < high || number.is_infinite() {
                    (number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0).abs()
                } else {
                    0.5
                };
                let y = top + STRIP - MARGIN - (STRIP - 2.0 * MARGIN) * share.clamp(0.0, 1.0);
                let _ = write!(path, "{pen}{start:.1} {y:.1}H{:.1}", self.x(step));
            }
            pen = if number.is_some() { 'L' } else { 'M' };
        }
        let (column, values) = (column(signal.variable), signal.values.iter().flatten());
        let mut limits = Vec::from_iter(
            [values.clone().max_by(order), values.min_by(order)]
                .into_iter()
                .flatten()
                .map(|it| column.text(it, false)),
        );
        limits.dedup();
        let skipped = column.name.chars().count().saturating_sub(MAX_NAME);
        let name = escaped(&String::from_iter(
            (skipped > 0).then_some('…').into_iter().chain(column.name.chars().skip(skipped)),
        ));
        let _ = write!(
            self.drawing,
            r#"<rect class="strip" x="{LEFT}" y="{}" width="{}" height="{}"/><path class="{}" d="{path}"/><text class="name" x="{}" y="{}">{name}</text>"#,
            top + 2.0,
            RIGHT - LEFT,
            STRIP - 4.0,
            signal.class,
            LEFT - MARGIN,
            top + STRIP / 2.0 + 4.0,
        );
        for (limit, row) in limits.iter().zip(1..) {
            let y = top + STRIP * f64::from(row) / (limits.len() + 1) as f64 + 4.0;
            let _ = write!(
                self.drawing,
                r#"<text class="limit" x="{}" y="{y:.1}">{limit}</text>"#,
                RIGHT + MARGIN
            );
        }
        self.height += STRIP;
    }

    /// The drawing, for the page's hidden store of them.
    pub(super) fn definition(&self) -> String {
        format!(r#"<g id="{}">{}</g>"#, self.id, self.drawing)
    }

    /// A picture that shows the drawing, perhaps with one step marked.
    pub(super) fn picture(&self, step: Option<usize>) -> String {
        let Self { id, height, .. } = self;
        let mark = step.map(|step| {
            let width = (self.x(step + 1) - self.x(step)).max(2.0);
            format!(
                r#"<rect class="mark" x="{:.1}" y="0" width="{width:.1}" height="{height}"/>"#,
                self.x(step)
            )
        });
        let mark = mark.unwrap_or_default();
        format!(
            r##"<svg class="plot" role="img" aria-label="values by step" viewBox="0 0 {WIDTH} {height}"><use href="#{id}"/>{mark}</svg>"##
        )
    }
}
