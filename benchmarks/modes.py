"""What each mode does to the master and to free ends, over several synthetic sets."""

import numpy as np

from mdlshape.studies import run_study

SEEDS = range(8)
QUESTIONS = {
    "metacarpal-mode1": ["master_bias"],
    "femur-free-mode2": ["master_bias", "mean_miss", "start_skip"],
}


def by_mode(name, quantities, seeds, **options):
    """Return the (quantities, modes, seeds) final values of a study that has one run."""

    def final_values(mode, seed):
        outcome = run_study(name, seed=seed, mode=mode, **options)
        return [after for quantity in quantities for _, after in outcome.values(quantity).values()]

    return np.moveaxis([[final_values(mode, seed) for seed in seeds] for mode in (1, 2, 3, 4)], 2, 0)


def main():
    print(f"Means over {len(SEEDS)} sets in modes 1 to 4, and on how many mode 1 is above modes 2, 3 and 4")
    for solver in ("probe", "gradient"):
        for name, quantities in QUESTIONS.items():
            for quantity, values in zip(
                quantities, by_mode(name, quantities, SEEDS, solver=solver), strict=True
            ):
                means = " ".join(f"{mean:.3f}" for mean in values.mean(1))
                print(f"{solver:<9}{name:<17}{quantity:<12}{means}  {(values[0] > values[1:]).sum(1)}")
