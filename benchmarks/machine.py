"""What the figures were measured on."""

import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from datetime import date
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from coopsim.runner.planning.machine import available_cores, available_memory

PACKAGES = "coopsim numba numpy scipy pandas networkx distributed egttools mesa axelrod igraph"


def has_avx512() -> bool:
    from llvmlite import binding

    return "+avx512f" in binding.get_host_cpu_features().flatten()


def two_core_target(target: float) -> float | None:
    return target if available_cores() >= 2 else None


def describe() -> dict[str, str]:
    vectors = "with" if has_avx512() else "without"
    hardware = (
        f"{_processor()}, {vectors} AVX-512; {available_cores()} cores; "
        f"{available_memory() / 1e9:.0f} GB; {platform.system()}"
    )
    versions = [f"Python {platform.python_version()}"]
    for package in PACKAGES.split():
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    if shutil.which("cc"):
        versions += subprocess.run(["cc", "--version"], capture_output=True, text=True).stdout.splitlines()[
            :1
        ]
    return {"hardware": hardware, "software": ", ".join(versions), "date": date.today().isoformat()}


def _processor() -> str:
    listing = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = re.search(r"model name\s*: (.*)", listing)
    return name[1] if name else platform.machine()
