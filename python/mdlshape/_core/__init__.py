"""The compiled core: the fastest build at hand that this processor runs, unless MDLSHAPE_BUILD=baseline."""

import os
from importlib import import_module
from importlib.util import find_spec

from .processor import best_build

_is_built = find_spec(f".{best_build}", __name__)
build = best_build if _is_built and os.environ.get("MDLSHAPE_BUILD") != "baseline" else "baseline"
_module = import_module(f".{build}", __name__)

__version__ = _module.version
cluster = _module.cluster
find = _module.find
geometry = _module.geometry
match = _module.match
mdl = _module.mdl
photo = _module.photo
phylogeny = _module.phylogeny
published = _module.published
slide = _module.slide
trees = _module.trees
warp = _module.warp
