"""Statistical shape models of 2D outlines, with corresponding points found by minimum description length."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, to keep small jobs quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
