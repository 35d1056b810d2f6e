"""The decorator of hot loops: compiled by Numba once, cached, and run without the GIL."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first set up its whole compiler, which takes a third of a second.

        Cached machine code needs only the runtime. Compiling does the rest when it is needed.
        """
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Callable[..., Any]) -> Any:
    dispatcher = njit(nogil=True)(function)
    dispatcher._cache = _QuickCache(function)
    return dispatcher
