"""Keeps a long-running process small."""

import ctypes
import platform
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_SPARE_HEAP_BYTES = 8 * 1024 * 1024
_OWN_MAPPING_FROM_BYTES = 1024 * 1024
_OPTIONAL_MODULES = ("httpx._main", "mako.ext.pygmentplugin", "uvicorn.supervisors.watchfilesreload")
"""Libraries load these if they can: httpx's command line, a highlighter for Alembic, uvicorn's reloader."""


def spare_memory() -> None:
    """Call it before loading the app or starting threads."""
    for unused in _OPTIONAL_MODULES:
        sys.modules.setdefault(unused, None)  # type: ignore
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        # A heap for each thread keeps what that thread frees, and Python runs one thread at a time anyway.
        mallopt(_M_ARENA_MAX, 1)
        # Left alone, this rises to 32 MiB, and large replies then leave holes that are never given back.
        mallopt(_M_MMAP_THRESHOLD, _OWN_MAPPING_FROM_BYTES)
        # With less, each chunk of a file would give its pages back and fault them in again.
        mallopt(_M_TRIM_THRESHOLD, _SPARE_HEAP_BYTES)
