"""How much one piece of code may use."""

from dataclasses import dataclass

MIB = 1024 * 1024


@dataclass(frozen=True, kw_only=True)
class Limits:
    memory_bytes: int = 1024 * MIB
    processes: int = 128
    """Threads count too."""
    file_bytes: int = 1024 * MIB
    """The largest file that it can write."""
    scratch_bytes: int = 256 * MIB
    """The size of /tmp, and of /dev/shm. Both are held in RAM."""
