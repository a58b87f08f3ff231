"""The worker's entry point, run as a script: a plain Python cannot import an installed extension by its name."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(sys.argv[1])  # Where the parent found NumPy, which isolated mode may have dropped
    spec = importlib.util.spec_from_file_location("supple", Path(__file__).parents[1] / "__init__.py")
    assert spec
    assert spec.loader
    sys.modules["supple"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["supple"])
    # Every file is closed by now, and a tidy exit would keep the artist waiting for nothing.
    os._exit(importlib.import_module("supple.worker.main").main(sys.argv[2:]))
