"""Plots as SVG that is legible on light and dark pages and without colour."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hlbench.reports.markup import escape_html

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 640, 380, 52, 16, 30, 44
_LETTER_WIDTH, _LINE_HEIGHT, _LONGEST_LABEL = 6.6, 14, 30
# Okabe and Ito's colours, each with its own shape.
_MARKERS = (
    ("#0072b2", "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"),
    ("#d55e00", "M-4-4h8v8h-8z"),
    ("#009e73", "M0-5.5 5.5 4h-11z"),
)
_STYLE = (
    ".plot{font:12px system-ui,sans-serif;color:#1f2328;background:#fff}"
    "@media(prefers-color-scheme:dark){.plot{color:#e6edf3;background:#0d1117}}"
    ".plot text{fill:currentColor}.plot line{stroke:currentColor;opacity:.18}"
)


class Point(NamedTuple):
    """One system in a scatter plot."""

    name: str
    group: str
    x: float
    y: float


@dataclass(frozen=True)
class Axis:
    """Maps values to pixels, over a range that ends on round numbers."""

    ticks: Sequence[float]
    start: float
    end: float

    @classmethod
    def covering(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        """An axis for the values, from pixel `start` to pixel `end`."""
        low, high = min(values), max(values)
        margin = (high - low) * 0.04 or 1
        rough = (high - low + 2 * margin) / 6
        magnitude = 10 ** math.floor(math.log10(rough))
        step = next(m * magnitude for m in (1, 2, 5, 10) if m * magnitude >= rough)
        first, last = math.floor((low - margin) / step), math.ceil((high + margin) / step)
        return cls([index * step for index in range(first, last + 1)], start, end)

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def scatter(points: Sequence[Point], x_title: str, y_title: str) -> str:
    """A labelled scatter plot, with a marker for each group of points."""
    x = Axis.covering([point.x for point in points], _LEFT, _WIDTH - _RIGHT)
    y = Axis.covering([point.y for point in points], _HEIGHT - _BOTTOM, _TOP)
    groups = list(dict.fromkeys(point.group for point in points))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="plot" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'role="img"><title>{escape_html(y_title)} against {escape_html(x_title)}</title>',
        f"<style>{_STYLE}</style>",
        *_grid(x, y, x_title, y_title),
    ]
    for index, group in enumerate(groups):
        left = _LEFT + 6 + 190 * index
        parts += [
            _marker(index, left, 12, group),
            f'<text x="{left + 10}" y="16">{escape_html(group)}</text>',
        ]
    taken = [(x(point.x) - 5, x(point.x) + 5, y(point.y) + 4) for point in points]
    for point in points:
        parts.append(_marker(groups.index(point.group), x(point.x), y(point.y), point.name))
        parts += _label(point.name, x(point.x), y(point.y), taken)
    return "\n".join([*parts, "</svg>"]) + "\n"


def _grid(x: Axis, y: Axis, x_title: str, y_title: str) -> Iterator[str]:
    for tick in x.ticks:
        yield f'<line x1="{x(tick)}" x2="{x(tick)}" y1="{y.start}" y2="{y.end}"/>'
        yield f'<text x="{x(tick)}" y="{y.start + 16}" text-anchor="middle">{tick:g}</text>'
    for tick in y.ticks:
        yield f'<line x1="{x.start}" x2="{x.end}" y1="{y(tick)}" y2="{y(tick)}"/>'
        yield f'<text x="{x.start - 6}" y="{y(tick) + 4:.1f}" text-anchor="end">{tick:g}</text>'
    below = f'x="{_WIDTH / 2}" y="{_HEIGHT - 8}"'
    yield f'<text {below} text-anchor="middle">{escape_html(x_title)}</text>'
    turned = f'transform="translate(14 {_HEIGHT / 2}) rotate(-90)"'
    yield f'<text {turned} text-anchor="middle">{escape_html(y_title)}</text>'


def _marker(group: int, x: float, y: float, title: str) -> str:
    colour, shape = _MARKERS[group % len(_MARKERS)]
    place = f'transform="translate({x} {y})"'
    return f'<path d="{shape}" fill="{colour}" {place}><title>{escape_html(title)}</title></path>'


def _label(name: str, x: float, y: float, taken: list[tuple[float, float, float]]) -> Iterator[str]:
    """The name in the nearest free place, with a line to its point if that is not beside it."""
    shown = name if len(name) <= _LONGEST_LABEL else f"{name[:10]}…{name[11 - _LONGEST_LABEL :]}"
    width = len(shown) * _LETTER_WIDTH
    for shift in sorted(range(-6 * _LINE_HEIGHT, 6 * _LINE_HEIGHT, _LINE_HEIGHT // 2), key=abs):
        for left, anchor in ((x + 9, "start"), (x - 9 - width, "end")):
            base = y + 4 + shift
            inside = _LEFT <= left <= _WIDTH - width and _TOP + 10 < base < _HEIGHT - _BOTTOM
            if inside and not any(
                left < end and start < left + width and abs(base - line) < _LINE_HEIGHT - 1
                for start, end, line in taken
            ):
                taken.append((left, left + width, base))
                edge = x + 9 if anchor == "start" else x - 9
                if shift:
                    yield f'<path d="M{x} {y}L{edge:.1f} {base - 4:.1f}" stroke="#888"/>'
                place = f'x="{edge:.1f}" y="{base:.1f}" text-anchor="{anchor}"'
                yield f"<text {place}>{escape_html(shown)}</text>"
                return
