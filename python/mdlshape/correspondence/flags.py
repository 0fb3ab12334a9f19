"""What may be said of a specimen, as the bits of one number."""

from enum import IntFlag

from .. import _core


class Flag(IntFlag):
    """The bits of `Configurations.flags`."""

    REVERSED = _core.mdl.FLAGS["REVERSED"]
    FLIPPED = _core.mdl.FLAGS["FLIPPED"]
    MIRRORED = _core.mdl.FLAGS["MIRRORED"]
    AMBIGUOUS = _core.mdl.FLAGS["AMBIGUOUS"]
    OUTLIER = _core.mdl.FLAGS["OUTLIER"]
    DISORDERED = _core.mdl.FLAGS["DISORDERED"]
    LEFT_OUT = _core.mdl.FLAGS["LEFT_OUT"]
    TYPICAL = 2 * LEFT_OUT  # it is among those that the others are judged by
    DOMINATING = 2 * TYPICAL  # it was left out for that
