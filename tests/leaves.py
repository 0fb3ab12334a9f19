"""Synthetic specimens of several parts, for the tests of figures, measures, the report and the commands."""

import numpy as np
import pandas as pd

from mdlshape import Outlines

ENDS = {"blade": "closed", "tips": "points", "vein": "fixed"}
LACKS_VEIN, LACKS_TIP = 1, 2


def leaves(count=16):
    """Return leaves in any pose, with a table. The first tip lies on the blade. Wide leaves are `wet`."""
    random, specimens = np.random.default_rng(0), []
    turn, along = np.linspace(0, 2 * np.pi, 120, endpoint=False), np.linspace(-0.6, 0.6, 30)
    for i in range(count):
        width, bend = 0.5 + 0.15 * (i % 2) + 0.02 * random.normal(), 0.2 + 0.05 * random.normal()
        blade = np.cos(turn) + 1j * width * np.sin(turn) * (1 + 0.4 * np.cos(turn) + 0.2 * np.sin(turn))
        tips = np.array([blade[20], 1.4 + 0.3j, -1.3 - 0.4j]) + np.array([0, 0.02, 0.02j]) * random.normal(
            size=3
        )
        pose = random.uniform(1, 2) * np.exp(1j * random.normal(0, 0.3))
        parts = {"blade": blade, "tips": tips, "vein": along + 1j * bend * along**2}
        specimens.append({name: (pose * z).view(float).reshape(-1, 2) for name, z in parts.items()})
    del specimens[LACKS_VEIN]["vein"]
    specimens[LACKS_TIP]["tips"][2] = np.nan
    table = pd.DataFrame(
        {
            "site": [None, *(["dry", "wet"] * count)[1:count]],
            "mass": np.linspace(1, 2, count),
            "note": [f"<b>{i}</b>" for i in range(count)],
            "batch": np.arange(count) // 4 % 2,
        }
    )
    return Outlines.from_arrays(specimens, [f"leaf{i}" for i in range(count)], ends=ENDS, table=table)
