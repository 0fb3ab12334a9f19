"""Figures. Each function draws on the Axes that it is given, or on a new one, and returns it."""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
