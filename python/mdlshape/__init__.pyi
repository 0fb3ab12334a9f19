from ._core import __version__ as __version__
from .errors import InputError as InputError
from .errors import Notice as Notice
from .outlines import Outlines as Outlines
