from . import cluster as cluster
from . import find as find
from . import geometry as geometry
from . import match as match
from . import mdl as mdl
from . import photo as photo
from . import phylogeny as phylogeny
from . import published as published
from . import slide as slide
from . import trees as trees
from . import warp as warp

__version__: str
build: str
