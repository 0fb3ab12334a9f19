"""Reading outlines, landmarks, tables and images as users have them."""

import lazy_loader

# A format's library is imported only when a file of that format is met.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
