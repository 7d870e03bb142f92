"""One browser tab: its widgets, its playback, and what passes between them."""

import math
from functools import partial
from itertools import count
from typing import Any

from bokeh.document import Document
from bokeh.events import DocumentReady
from bokeh.models import Button, ColumnDataSource, CustomJS, Row, Select
from bokeh.themes import Theme

from coopsim.errors import ExperimentError
from coopsim.experiment import Experiment
from coopsim.explorer.curves import MOST_PANELS
from coopsim.explorer.draft import Draft
from coopsim.explorer.form import Form
from coopsim.explorer.frames import Frame, Scene
from coopsim.explorer.header import Header
from coopsim.explorer.playback import Accepted, Failed, News, Playback, Refused, Wishes
from coopsim.explorer.plots import Charts, Map
from coopsim.explorer.rendering import asset, part, templates
from coopsim.explorer.sources import Source

SPEEDS = {f"{speed:,} gen/s": speed for speed in (1, 3, 10, 30, 100, 1000)} | {"fastest": math.inf}
_COMPILING = "Compiling and setting up\N{HORIZONTAL ELLIPSIS}\nA new kind of model compiles only once."


class Page:
    """Every method but `_post` runs in the server's thread."""

    def __init__(self, source: Source, document: Document) -> None:
        self._document, self._wishes = document, Wishes()
        self._playback: Playback | None = None
        self._candidate: Playback | None = None  # the playback goes on until this one has passed its checks
        self._html: dict[str, str] = {}
        self._is_finished, self._serials = False, count()
        self._header = Header(source, self._open, self._refuse_file, lambda: self._running)
        self._running: Experiment | None = None
        self._form, self._map, self._charts = Form(self._restart), Map(self._select), Charts()

        # Text that changes in every frame goes round Bokeh's widgets, which would lay the page out again.
        self._texts, painted = ColumnDataSource(), ColumnDataSource()
        self._texts.js_on_change("data", CustomJS(args={"painted": painted}, code=asset("texts.js")))
        painted.on_change("data", lambda attr, old, new: self._playback.painted() if self._playback else None)
        document.js_on_event("connection_lost", CustomJS(code="document.body.classList.add('lost')"))
        document.on_event(DocumentReady, lambda event: self._header.open())
        document.on_session_destroyed(lambda context: self._close())

        document.template = templates.get_template("page.html")
        document.template_variables.update(panels=MOST_PANELS, compiling=_COMPILING)
        roots = [*self._header.widgets, self._form.tabs, self._form.box, *self._widgets()]
        self._form.box.tags = [
            self._texts,
            *self._header.models,
        ]  # a model reaches the browser only with a root
        document.theme = Theme(
            json={"attrs": {"LayoutDOM": {"margin": 0, "stylesheets": [asset("widgets.css")]}}}
        )
        for root in (*roots, self._map.plot, *self._charts.plots):
            document.add_root(root)

    def _widgets(self) -> list[Any]:
        self._play = Button(label="Play", button_type="primary", css_classes=["play"])
        step, reset = Button(label="Step"), Button(label="Reset")
        close = Button(label="Close", name="close", css_classes=["small"])
        self._play.on_click(self._toggle)
        step.on_click(self._step)
        reset.on_click(self._reset)
        close.on_click(lambda: self._select(None))
        usual = next(name for name, speed in SPEEDS.items() if speed == self._wishes.speed)
        speed = Select(title="Speed", options=list(SPEEDS), value=usual, name="speed", css_classes=["inline"])
        speed.on_change("value", lambda attr, old, name: self._wish(speed=SPEEDS[name]))
        self._column = Select(title="Colour by", name="column", css_classes=["inline"])
        self._column.on_change("value", lambda attr, old, name: self._wish(column=name))
        return [
            Row(self._play, step, reset, name="transport", css_classes=["buttons"]),
            speed,
            self._column,
            close,
        ]

    def _open(self, cell: Experiment) -> None:
        self._wishes.column = self._wishes.selected = None
        self._form.edit(Draft(cell))
        self._write(about=part("text", self._header.source.title))
        self._restart()

    def _restart(self) -> None:
        try:
            self._start(self._form.draft.experiment())
        except ExperimentError as error:
            self._drop_candidate()
            self._refuse(error)
        else:
            self._form.complain(None)
            self._write(problem="")

    def _start(self, experiment: Experiment) -> None:
        self._drop_candidate()
        self._candidate = Playback(experiment, self._wishes, self._post)
        self._write(busy=part("text", _COMPILING))
        self._candidate.start()

    def _drop_candidate(self) -> None:
        if self._candidate:
            self._candidate.close()
            self._write(busy="")
        self._candidate = None

    def _refuse(self, error: ExperimentError) -> None:
        self._form.complain(error)
        self._write(problem=part("problem", "Not applied", str(error)))

    def _refuse_file(self, error: ExperimentError) -> None:
        self._write(problem=part("problem", "Not opened", str(error)))

    def _post(self, playback: Playback, news: News) -> None:
        """From a playback's thread. The tab may be gone."""
        if playback in (self._playback, self._candidate):
            self._document.add_next_tick_callback(partial(self._hear, playback, news))

    def _hear(self, playback: Playback, news: News) -> None:
        if playback not in (self._playback, self._candidate):
            return
        match news:
            case Accepted():
                if self._playback:
                    self._playback.close()
                self._playback, self._candidate, self._running = playback, None, playback.experiment
            case Refused(error):
                self._drop_candidate()
                self._write(busy="")
                self._refuse(error)
            case Failed(message):
                self._is_finished = True
                self._set_playing(False)
                self._write(busy="", problem=part("problem", "The run stopped", message))
            case Scene():
                self._set_scene(news)
            case Frame():
                self._show(news)

    def _set_scene(self, scene: Scene) -> None:
        self._map.set_scene(scene)
        self._charts.set_scene(scene)
        self._column.options = list(scene.columns)
        assert self._running is not None
        unused = {f"key{number}": "" for number in range(len(scene.panels), MOST_PANELS)}
        self._write(size=part("size", self._running.population.describe()[0]), **unused)

    def _show(self, frame: Frame) -> None:
        self._map.show(frame)
        self._charts.show(frame)
        if self._wishes.column not in self._column.options:
            chosen = self._wishes.column
            self._column.value = frame.column
            self._wishes.column = chosen  # the usual colouring is not the user's choice
        self._is_finished = frame.finished
        self._set_playing(self._wishes.playing and not frame.finished)
        self._send(frame.html | ({} if self._candidate else {"busy": ""}), is_frame=True)

    def _write(self, **html: str) -> None:
        self._send(html, is_frame=False)

    def _send(self, html: dict[str, str], is_frame: bool) -> None:
        """Fill elements by id. The browser answers a frame once it has painted it."""
        changed = {name: text for name, text in html.items() if self._html.get(name) != text}
        self._html |= changed
        self._texts.data = {"html": [changed], "is_frame": [is_frame], "serial": [next(self._serials)]}

    def _wish(self, **wishes: Any) -> None:
        vars(self._wishes).update(wishes)
        if self._playback:
            self._playback.redraw()

    def _set_playing(self, is_playing: bool) -> None:
        self._play.label = "Pause" if is_playing else "Replay" if self._is_finished else "Play"
        if is_playing != self._wishes.playing:
            self._wish(playing=is_playing)

    def _toggle(self) -> None:
        is_playing = not self._wishes.playing
        if self._is_finished:
            self._reset()
        self._set_playing(is_playing)

    def _step(self) -> None:
        self._set_playing(False)
        if self._playback:
            self._playback.step()

    def _reset(self) -> None:
        if experiment := self._candidate.experiment if self._candidate else self._running:
            if self._playback:
                self._playback.close()
            self._playback, self._is_finished = None, False
            self._set_playing(False)
            self._start(experiment)

    def _select(self, node: int | None) -> None:
        self._wish(selected=node)

    def _close(self) -> None:
        playbacks, self._playback, self._candidate = (self._playback, self._candidate), None, None
        for playback in filter(None, playbacks):
            playback.close()
