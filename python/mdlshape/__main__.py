"""`python -m mdlshape` is the `mdlshape` command."""

from .cli import main

main(prog_name="mdlshape")
