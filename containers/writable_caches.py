"""Run as Python starts in an image. Numba and Matplotlib read no cache that they cannot write to, and a task
may have no home. So each gets a scratch folder of links to what the image has ready."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

READY = Path("/opt/txinfer/cache")
_SCRATCH = "TXINFER_CACHES"


def use(folder: Path) -> None:
    names = {"NUMBA_CACHE_DIR": "numba", "MPLCONFIGDIR": "matplotlib", "KERAS_HOME": "keras"}
    os.environ.update({variable: str(folder / name) for variable, name in names.items()})
    os.environ["XDG_CACHE_HOME"] = os.environ[_SCRATCH] = str(folder)


# A worker process inherits its parent's folder.
if READY.exists() and _SCRATCH not in os.environ:
    scratch = Path(tempfile.mkdtemp(prefix="txinfer-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    shutil.copytree(READY, scratch / "cache", copy_function=os.symlink)
    use(scratch / "cache")
