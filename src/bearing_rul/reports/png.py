"""A figure as a PNG file."""

import io
import textwrap

import numpy as np
from matplotlib import get_data_path
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties, get_font
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image, ImageColor

from bearing_rul.reports.charts import GRID, INK, LETTER, MUTED, Figure, Label, Stroke

SCALE = 1.5
# matplotlib's own copies, so that the pixels do not depend on the machine's fonts.
FONTS = {
    False: f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf",
    True: f"{get_data_path()}/fonts/ttf/DejaVuSans-Bold.ttf",
}


def png(figure: Figure, *, source: str) -> bytes:
    """`source` names the data in the heading, as a picture travels without its page."""
    chart_width, chart_height = figure.charts[0].size
    columns = min(figure.columns, len(figure.charts))
    width = max(columns * chart_width, 680) + 16
    strokes, labels, top = _heading(figure, source, width)
    canvas = _Canvas(width, top + -(-len(figure.charts) // columns) * chart_height + 6)
    canvas.draw(strokes, labels, 0, 0)
    for index, chart in enumerate(figure.charts):
        row, column = divmod(index, columns)
        canvas.draw(*chart.layout(), 8 + column * chart_width, top + row * chart_height)
    file = io.BytesIO()
    image = Image.fromarray(np.asarray(canvas.renderer.buffer_rgba())).convert("RGB")
    image.quantize(palette=_palette(figure), dither=Image.Dither.NONE).save(file, "png")
    return file.getvalue()


def _palette(figure: Figure) -> Image.Image:
    """The figure's colours, and their tints for smooth edges: a quarter of the bytes of RGB."""
    used = {series.colour for chart in figure.charts for series in chart.series}
    colours = np.array([ImageColor.getrgb(colour) for colour in sorted({INK, MUTED, GRID, *used})])
    tints = 255 - np.linspace(0, 1, 5)[:, None, None] * (255 - colours)
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.unique(tints.reshape(-1, 3).round().astype(np.uint8), axis=0).tobytes())
    return palette


def _heading(figure: Figure, source: str, width: int) -> tuple[list[Stroke], list[Label], int]:
    labels = [Label(12, 20, f"{figure.title} ({source})", "start", INK, bold=True)]
    strokes, x, y = [], 12.0, 22
    for line in textwrap.wrap(figure.caption, int(width / LETTER)):
        y += 15
        labels.append(Label(12, y, line, "start"))
    y += 20 if figure.legend else 0
    for series in figure.legend:
        length = 42 + LETTER * len(series.label)
        x, y = (12, y + 16) if x + length > width else (x, y)
        ends = [x + 10] if series.style == "dots" else [x, x + 20]
        points = np.array([(end, y - 4) for end in ends])
        if series.style == "area":
            points = np.array([(x, y), (x + 20, y), (x + 20, y - 8), (x, y - 8)])
        strokes.append(Stroke(points, series.colour, series.style, max(series.width, 2)))
        labels.append(Label(x + 25, y, series.label, "start", INK))
        x += length
    return strokes, labels, y + 10


class _Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.height = height
        self.renderer = RendererAgg(round(width * SCALE), round(height * SCALE), 72 * SCALE)
        corners = np.array([(-1, -1), (width + 1, -1), (width + 1, height + 1), (-1, height + 1)])
        self.draw([Stroke(corners, "#ffffff", "area")], [], 0, 0)

    def draw(self, strokes: list[Stroke], labels: list[Label], left: float, top: float) -> None:
        to_pixels = Affine2D().translate(left, top - self.height).scale(SCALE, -SCALE)
        for stroke in strokes:
            self._stroke(stroke, to_pixels)
        for label in labels:
            self._label(label._replace(x=label.x + left, y=label.y + top))

    def _stroke(self, stroke: Stroke, to_pixels: Affine2D) -> None:
        pen = self.renderer.new_gc()
        pen.set_foreground(stroke.colour)
        pen.set_linewidth(0 if stroke.style in ("area", "dots") else stroke.width)
        if stroke.style == "dashed":
            pen.set_dashes(0, [5, 3])
        if stroke.style == "dots":
            for point in stroke.points:
                dot = Path.circle(tuple(point), stroke.width / 2)
                self.renderer.draw_path(pen, dot, to_pixels, pen.get_rgb())
        else:
            fill = pen.get_rgb() if stroke.style == "area" else None
            self.renderer.draw_path(pen, Path(stroke.points), to_pixels, fill)

    def _label(self, label: Label) -> None:
        font = FontProperties(fname=FONTS[label.bold], size=12 if label.bold else 11)
        glyphs = get_font(FONTS[label.bold])
        # Escapes keep two names apart, where the font would draw the same empty boxes.
        text = "".join(c if glyphs.get_char_index(ord(c)) else ascii(c)[1:-1] for c in label.text)
        x = label.x * SCALE
        if label.anchor != "start":
            width = self.renderer.get_text_width_height_descent(text, font, ismath=False)[0]
            x -= width / 2 if label.anchor == "middle" else width
        pen = self.renderer.new_gc()
        pen.set_foreground(label.colour)
        self.renderer.draw_text(pen, x, label.y * SCALE, text, font, 0)
