"""The widgets for one key of an experiment, made from its field's type, bounds and description."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args, get_origin

from bokeh.models import Checkbox, Column, Div, Select, Slider, TextInput
from pydantic.fields import FieldInfo

from coopsim.explorer.draft import Draft, Place, as_text, from_text
from coopsim.explorer.rendering import part
from coopsim.genes import span

_NO_REAL_BOUND = 1e6
_LONGEST_SHORT_TEXT = 11


class Control:
    """Widgets with a note under them, which a mistake replaces."""

    def __init__(self, place: Place, description: str, changed: Callable[[Place], None]) -> None:
        self.place, self._description, self._changed = place, description, changed
        self._note = Div(disable_math=True, css_classes=["note"])
        self._is_quiet = False
        self.box = Column(css_classes=["field"], html_attributes={"data-key": ".".join(place)})
        self.complain("")

    def complain(self, problem: str) -> None:
        self._note.text = part("note", self._description, problem)
        self.box.css_classes = ["field", "bad"] if problem else ["field"]

    def refresh(self) -> None:
        """Show what the draft holds, which a change to another key may have removed."""

    def _hold(self, *widgets: Any) -> None:
        self.box.children = [*widgets, self._note]

    def _watch(self, widget: Any, attribute: str, edit: Callable[[Any], None]) -> Any:
        def on_change(attr: str, old: Any, new: Any) -> None:
            if not self._is_quiet:
                edit(new)
                self._changed(self.place)

        widget.on_change(attribute, on_change)
        return widget

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._is_quiet = True
        yield
        self._is_quiet = False


class Choice(Control):
    def __init__(
        self,
        place: Place,
        description: str,
        changed: Callable[[Place], None],
        options: dict[str, Any],
        chosen: str,
        edit: Callable[[Any], None],
    ) -> None:
        super().__init__(place, description, changed)
        menu = Select(title=place[-1], options=list(options), value=chosen, css_classes=["beside", "menu"])
        self._hold(self._watch(menu, "value", lambda text: edit(options[text])))


class Switch(Control):
    def __init__(
        self, draft: Draft, place: Place, field: FieldInfo, changed: Callable[[Place], None]
    ) -> None:
        super().__init__(place, field.description or "", changed)
        box = Checkbox(label=place[-1], active=bool(draft.value(place)), css_classes=["switch"])
        self._hold(self._watch(box, "active", lambda active: draft.set(place, active)))


class Typed(Control):
    """A box to type in, with a slider for a real number. A heritable value can be turned into a gene."""

    def __init__(
        self, draft: Draft, place: Place, field: FieldInfo, changed: Callable[[Place], None]
    ) -> None:
        self._low, self._high = _bounds(field)
        super().__init__(place, f"{field.description or ''} {_in_words(self._low, self._high)}", changed)
        self._draft, self._field = draft, field
        self._is_heritable = "heritable" in (field.json_schema_extra or {})  # type: ignore[operator]
        self._number: Any = None
        self._build()

    def refresh(self) -> None:
        value = self._draft.value(self.place)
        if _is_gene(value) != self._shows_gene:
            self._build()
        elif not self._shows_gene:
            with self._quietly():
                self._input.value = as_text(value)
                if self._slider and _is_number(value) and self._low <= value <= self._high:
                    start, end = min(self._slider.start, value), max(self._slider.end, value)
                    self._slider.update(start=start, end=end, value=value)

    def _build(self) -> None:
        value = self._draft.value(self.place)
        self._shows_gene = _is_gene(value)
        widgets = self._gene_widgets(value) if self._shows_gene else self._value_widgets(value)
        if self._is_heritable:
            gene = Checkbox(label="gene", active=self._shows_gene, css_classes=["gene"])
            widgets.append(self._watch(gene, "active", self._make_gene))
        self._hold(*widgets)

    def _value_widgets(self, value: Any) -> list[Any]:
        is_text, text = self._field.annotation is str, as_text(value)
        is_wide = is_text or "tuple" in str(self._field.annotation) or isinstance(value, str | list)
        is_wide |= len(text) > _LONGEST_SHORT_TEXT
        self._input = TextInput(
            title=self.place[-1],
            value=text,
            placeholder="" if self._field.is_required() else "not set",
            css_classes=["wide" if is_wide else "beside"],
        )
        self._watch(
            self._input, "value", lambda text: self._set((text or None) if is_text else from_text(text))
        )
        self._slider = None
        if _is_number(value) and (self._is_heritable or _is_real(self._field.annotation)):
            start, end = self._slider_range(value)
            self._slider = Slider(
                start=start,
                end=end,
                value=min(max(value, start), end),
                step=10 ** math.floor(math.log10((end - start) / 100)),
                show_value=False,
                title=None,
                format="0[.]0000",
                css_classes=["slider", "short"] if self._is_heritable else ["slider"],
            )
            self._watch(self._slider, "value_throttled", lambda number: self._set(float(f"{number:.10g}")))
        return [self._input, *filter(None, [self._slider])]

    def _gene_widgets(self, value: dict[str, Any]) -> list[Any]:
        boxes = [
            TextInput(title=title, value=as_text(number), css_classes=["part"])
            for title, number in zip(
                ("low", "high", "bits"), [*value["gene"], value.get("bits")], strict=True
            )
        ]
        boxes[-1].placeholder = "real"

        def read(_: str) -> None:
            low, high, bits = (from_text(box.value) for box in boxes)
            self._set(value | {"gene": ["" if end is None else end for end in (low, high)], "bits": bits})

        name = Div(text=self.place[-1], render_as_text=True, disable_math=True, css_classes=["name"])
        return [name, *(self._watch(box, "value", read) for box in boxes)]

    def _make_gene(self, is_gene: bool) -> None:
        value = self._draft.value(self.place)
        if is_gene:
            self._number = value
            self._set({"gene": list(self._slider_range(value if _is_number(value) and value else 1))})
        elif self._number is None and all(map(_is_number, value["gene"])):
            self._set(sum(value["gene"]) / 2)
        else:
            self._set(self._number)

    def _set(self, value: Any) -> None:
        self._draft.set(self.place, value)

    def _slider_range(self, value: float) -> tuple[float, float]:
        """The bounds, or where there are none, a round number well past the value. Payoffs share a scale."""
        if self._high - self._low <= 1:
            return self._low, self._high
        table = self._draft.table(self.place[:-1]) or {}
        alike = [v for v in table.values() if isinstance(v, float)] if self.place[0] == "game" else []
        least, most = min([value, *alike]), max(map(abs, [value, *alike]))
        reach = next(
            r for power in range(32) for r in (3 * 10.0**power, 10.0 ** (power + 1)) if r >= 1.5 * most
        )
        return max(self._low, -reach if least < 0 else -1 if least == 0 else 0), min(self._high, reach)


def control_for(draft: Draft, place: Place, changed: Callable[[Place], None]) -> Control:
    field = draft.model(place[:-1]).model_fields[place[-1]]
    if field.annotation is bool:
        return Switch(draft, place, field, changed)
    if options := _literals(field.annotation):
        named = {as_text(option) or "not set": option for option in options}
        chosen = as_text(draft.value(place)) or "not set"
        return Choice(place, field.description or "", changed, named, chosen, lambda v: draft.set(place, v))
    return Typed(draft, place, field, changed)


def _literals(annotation: Any) -> list[Any]:
    """Every value of a type that has only a few."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    parts = [[None] if part is type(None) else _literals(part) for part in get_args(annotation)]
    return [value for part in parts for value in part] if all(parts) else []


def _is_real(annotation: Any) -> bool:
    return annotation is float or float in get_args(annotation)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= 1e30


def _is_gene(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("gene"), list) and len(value["gene"]) == 2


def _bounds(field: FieldInfo) -> tuple[float, float]:
    if isinstance(field.json_schema_extra, dict) and "heritable" in field.json_schema_extra:
        return span(field.json_schema_extra["heritable"])
    given = {
        name: getattr(i, name)
        for i in field.metadata
        for name in ("ge", "gt", "le", "lt")
        if hasattr(i, name)
    }
    return given.get("ge", given.get("gt", -math.inf)), given.get("le", given.get("lt", math.inf))


def _in_words(low: float, high: float) -> str:
    if abs(low) >= _NO_REAL_BOUND:
        return ""
    return (f"From {low:g} to {high:g}." if high < _NO_REAL_BOUND else f"At least {low:g}.").replace(
        " ", "\xa0"
    )
