"""CSV that a spreadsheet shows as it is."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def to_csv(table: "pd.DataFrame") -> str:
    """The table without its index, with an apostrophe before any text that could be taken for a formula."""
    safe = table.copy()
    for name, dtype in table.dtypes.items():
        if dtype.kind == "O":
            safe[name] = table[name].map(_as_text)
    # With this line ending a carriage return inside a name is quoted too.
    return safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")


def _as_text(value: Any) -> Any:
    return (
        f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
    )
