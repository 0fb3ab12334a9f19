"""Run the named benchmarks, or all: python -m benchmarks [NAME ...]. Each is a module with a main()."""

import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

# Peers get one thread, as we do. This has to be set before NumPy is imported.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from .common import Unavailable

for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]:
    if name != "__main__" and (main := getattr(import_module(f"benchmarks.{name}"), "main", None)):
        print(f"\n== {name}", flush=True)
        try:
            main()
        except (Unavailable, ModuleNotFoundError) as reason:
            print(f"skipped: {reason}")
