//! Lets the plotting library draw into a [`Figure`](super::figure::Figure).

use super::figure::{Colour, Mark, Paint, Point, Text};
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind, FontTransform,
};
use std::convert::Infallible;

pub struct Canvas<'a> {
    pub size: [u32; 2],
    pub marks: &'a mut Vec<Mark>,
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

fn colour(BackendColor { alpha, rgb: (red, green, blue) }: BackendColor) -> Colour {
    Colour([red, green, blue], alpha)
}

impl Canvas<'_> {
    fn point(&self, (x, y): BackendCoord) -> Point {
        [x.into(), f64::from(self.size[1]) - f64::from(y)]
    }

    fn add(&mut self, style: &impl BackendStyle, is_filled: bool, mark: impl FnOnce(&Self, Paint) -> Mark) -> Drawn {
        let colour = colour(style.color());
        if colour.1 > 0.0 {
            self.marks.push(mark(
                self,
                if is_filled { Paint::Fill(colour) } else { Paint::Stroke(colour, style.stroke_width().into()) },
            ));
        }
        Ok(())
    }
}

impl DrawingBackend for Canvas<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size.into()
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_rect<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S, fill: bool) -> Drawn {
        self.add(style, fill, |canvas, paint| Mark::Rectangle([from, to].map(|at| canvas.point(at)), paint))
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        self.add(style, false, |canvas, paint| Mark::Line(path.into_iter().map(|at| canvas.point(at)).collect(), paint))
    }

    fn draw_circle<S: BackendStyle>(&mut self, centre: BackendCoord, radius: u32, style: &S, fill: bool) -> Drawn {
        self.add(style, fill, |canvas, paint| Mark::Circle(canvas.point(centre), radius.into(), paint))
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, corners: I, style: &S) -> Drawn {
        self.add(style, true, |canvas, paint| {
            Mark::Polygon(corners.into_iter().map(|at| canvas.point(at)).collect(), paint)
        })
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let across = match style.anchor().h_pos {
            HPos::Left => -1,
            HPos::Center => 0,
            HPos::Right => 1,
        };
        let up = match style.anchor().v_pos {
            VPos::Bottom => -1,
            VPos::Center => 0,
            VPos::Top => 1,
        };
        // The library's sizes are of a whole line.
        let size = (style.size() / 1.24).round();
        let is_upright = !matches!(style.transform(), FontTransform::None);
        let text = Text {
            at: self.point(at),
            text: text.into(),
            size,
            colour: colour(style.color()),
            anchor: [across, up],
            is_upright,
        };
        self.marks.extend((!text.text.is_empty()).then_some(Mark::Text(text)));
        Ok(())
    }
}
