"""Import every file of a package, so that adding a rule or a feature takes no line elsewhere."""

import pkgutil
from importlib import import_module
from types import ModuleType


def modules_of(package: str) -> list[ModuleType]:
    """Those of its subpackages too, in the order of their names."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return [import_module(name) for name in sorted(module.name for module in found)]
