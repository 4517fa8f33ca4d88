"""The one-thread times as an SVG bar chart: a panel for each scene, each to its own scale."""

from collections.abc import Iterator
from html import escape

from suite import plan
from suite.plan import JUDGE, ORRERY, Case
from suite.results import Results
from suite.tables import number

COLUMNS, PANEL_WIDTH, MARGIN, HEADER = 2, 420, 24, 72
ROW, NAME_WIDTH, LONGEST_BAR = 22, 64, 205
INK, FAINT, OWN_BAR, PEER_BAR = "#1f2328", "#59636e", "#0969da", "#afb8c1"


def text(x: float, y: float, words: str, fill: str = INK, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{fill}" {style}>{escape(words)}</text>'


def times_of(results: Results, case: Case) -> dict[str, float]:
    """Quickest first."""
    figures = {engine: results.best(case, engine) for engine in results.engines(case) if engine != JUDGE}
    times = {engine: float(each["ms_mean"]) for engine, each in figures.items() if each}
    return {engine: times[engine] for engine in sorted(times, key=times.__getitem__)}


def panel(title: str, times: dict[str, float], x: float, y: float) -> Iterator[str]:
    yield text(x, y + 12, title, style='font-weight="bold"')
    for row, (engine, ms) in enumerate(times.items(), 1):
        own, top = engine == ORRERY, y + row * ROW
        left, width = x + NAME_WIDTH, LONGEST_BAR * ms / max(times.values())
        ink, bar = (INK, OWN_BAR) if own else (FAINT, PEER_BAR)
        label = f"{number(ms)} ms" + ("" if own else f" ({ms / times[ORRERY]:.1f}x)")
        yield text(x, top + 12, engine, ink)
        yield f'<rect x="{left}" y="{top}" width="{width:.1f}" height="15" rx="2" fill="{bar}"/>'
        yield text(left + width + 6, top + 12, label, ink)


def svg(results: Results) -> str:
    """Empty if Orrery has no time to show."""
    panels = [
        (f"{case.name}: {own['bodies']:,} bodies", times_of(results, case))
        for case in plan.SPEED
        if (own := results.best(case, ORRERY))
    ]
    if not panels:
        return ""
    shapes = [
        text(MARGIN, 32, "Time for one tick, on one thread", style='font-size="17" font-weight="bold"'),
        text(MARGIN, 52, "Shorter is better. In brackets, a peer's time over Orrery's.", FAINT),
    ]
    y = HEADER
    for first in range(0, len(panels), COLUMNS):
        row = panels[first : first + COLUMNS]
        for column, (title, times) in enumerate(row):
            shapes += panel(title, times, MARGIN + column * PANEL_WIDTH, y)
        y += (1 + max(len(times) for _, times in row)) * ROW + 16
    width = MARGIN + COLUMNS * PANEL_WIDTH
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" viewBox="0 0 {width} {y}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="13">'
    )
    # A background of its own keeps it legible on a dark page.
    return "\n".join([opening, '<rect width="100%" height="100%" rx="6" fill="white"/>', *shapes, "</svg>\n"])
