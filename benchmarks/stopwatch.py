"""Run a command as `mdlshape` does, and add a line with the seconds that it spent in its core.

The core is the compiled module, and for tests also the permutations, which are NumPy's products.
"""

import atexit
import sys
import time
from importlib import import_module

seconds = [0.0]


def counted(function):
    def timed(*arguments, **options):
        before, start = seconds[0], time.process_time()
        try:
            return function(*arguments, **options)
        finally:
            seconds[0] = before + time.process_time() - start

    return timed


def count_calls(owner):
    for name, member in list(vars(owner).items()):
        if isinstance(member, type) and not hasattr(member, "__members__"):
            count_calls(member)
        elif (
            type(member).__name__ in ("builtin_function_or_method", "instancemethod") and "pybind" not in name
        ):
            setattr(owner, name, counted(member))


if __name__ == "__main__":
    from mdlshape import _core, cli

    for module in vars(_core._module).values():
        if isinstance(module, type(sys)):
            count_calls(module)
    if sys.argv[1] == "test":
        linear = import_module("mdlshape.population.linear.model")
        linear.linear_model = import_module("mdlshape.population").linear_model = counted(linear.linear_model)
    atexit.register(lambda: print(seconds[0]))
    cli.main()
