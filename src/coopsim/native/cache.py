"""Keep compiled code on disk. Whatever is wrong with the cache, the worst that follows is a compilation.

numba's own cache numbers a function's files in a shared index, so two machines that write at once can each
be pointed to the other's code. It also loads whatever bytes it finds. Here there is no index: a file is
named after all that its code depends on, and starts with a hash of that name and of its content.
"""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from coopsim.disk import replacing

_SEAL_BYTES = hashlib.sha256().digest_size


class CodeCache(FunctionCache):
    """It lies in the folder that numba chooses. Making one raises RuntimeError if none is writable."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own first imports all that it could compile, which would be a fifth of a tiny run's time.
        rtsys.initialize(context)
        path = self._path(signature, context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        seal, content = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        return self._impl.rebuild(context, pickle.loads(content)) if seal == _seal(path, content) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        path, content = self._path(signature, compiled.codegen), dumps(self._impl.reduce(compiled))
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(_seal(path, content) + content)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """numba's key holds the signature, the system, and the processor with its features."""
        libraries = numba.__version__, llvmlite.__version__, np.__version__, numba.config.USING_SVML
        key = hashlib.sha256(repr((self._index_key(signature, codegen), libraries)).encode()).hexdigest()
        return Path(self.cache_path, f"{self._impl.filename_base}.{key[:20]}.nbc")


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
