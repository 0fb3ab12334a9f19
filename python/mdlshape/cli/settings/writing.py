"""Writing the settings with which the running command can be repeated."""

import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from ..._support.atomic import inputs_among
from ...errors import notify
from .keys import SCHEDULER, argument_of, decision_mark, parameters_of, path_from, takes_paths
from .reading import given_settings

_NAMES = ("settings.toml", "settings.latest.toml")
_NOT_WRITTEN = ("output", "threads", SCHEDULER)  # These say where a run works, and not what it does.
_WIDTH = 108  # of comments
_HEADING = (
    "The settings of a run of mdlshape {version}. To repeat it: mdlshape {command} settings.toml -o DIR",
    "You may edit this file. Its keys are the options that mdlshape {command} --help explains, and the"
    " command line overrides them. A relative path starts from the folder of this file.",
    "A value that is marked as decided was worked out from the inputs. It is worked out again, unless you"
    " change it or delete the mark.",
)


def settings_names(output: Path) -> tuple[str, list[str]]:
    """Return the name for this run's settings, and that of any which it reads from the output folder."""
    given = given_settings()
    read = inputs_among([output / name for name in _NAMES], [given.path] if given else [])
    return _NAMES[1] if output / _NAMES[0] in read else _NAMES[0], [path.name for path in read]


def write_settings(
    scratch: Path,
    output: Path,
    defaults: Mapping[str, Any],
    decided: Mapping[str, Any],
    remarks: Iterable[str],
) -> str:
    """Write the running command's settings among its unfinished results, and return the name that has them.

    Args:
        scratch: Where the results are being written.
        output: The folder that they are for. If it holds the settings that were passed back, that file is
            not touched, and another is written only if it would differ.
        defaults: The values of options that were not given, by the names of the library's arguments.
        decided: Likewise, those that were worked out from the inputs.
        remarks: Sentences to end the file with, as comments.
    """
    text, (name, passed_back) = _text(defaults, decided, remarks), settings_names(output)
    if given := given_settings():
        import tomllib

        values = tomllib.loads(text)
        for key, earlier in given.decided.items():
            if values.get(key) != earlier and decision_mark(key, values.get(key)) in text:
                notify(f"{key} was decided as {values[key]!r} this time, where the settings have {earlier!r}")
        if passed_back and values == given.values:
            return passed_back[0]
    (scratch / name).write_text(text, "utf-8")
    return name


def _text(defaults: Mapping[str, Any], decided: Mapping[str, Any], remarks: Iterable[str]) -> str:
    import tomlkit

    from ..._core import __version__

    ctx, document, unset = click.get_current_context(), tomlkit.document(), []

    def add_comment(text: str) -> None:
        for line in textwrap.wrap("".join(c if c.isprintable() else " " for c in text), _WIDTH):
            document.add(tomlkit.comment(line))

    for paragraph in _HEADING:
        add_comment(paragraph.format(version=__version__, command=ctx.command.name))
    document.add(tomlkit.nl())
    for key, parameter in parameters_of(ctx.command).items():
        if key in _NOT_WRITTEN:
            continue
        stated, argument = ctx.params[str(parameter.name)], argument_of(parameter)
        is_stated = stated not in (None, ())
        value = stated if is_stated else decided.get(argument, defaults.get(argument))
        if value in (None, ()):
            unset.append(key)
            continue
        value = _plain(value, takes_paths(parameter))
        item = _item(value)
        if not is_stated and argument in decided:
            item.comment(decision_mark(key, value))
        document.add(key, item)
    document.add(tomlkit.nl())
    add_comment(f"Not set: {', '.join(unset)}.")
    document.add(tomlkit.nl())
    for remark in remarks:
        add_comment(remark)
    return tomlkit.dumps(document)


def _plain(value: Any, is_path: bool) -> Any:
    """Return a value in the types that TOML has, with its paths made absolute."""
    if isinstance(value, list | tuple):
        return [_plain(item, is_path) for item in value]
    if isinstance(value, Mapping):
        return {_plain(key, False): _plain(item, is_path) for key, item in value.items()}
    if is_path:
        value = path_from(Path.cwd(), value)
    # A file's name can hold bytes that are no character, which TOML cannot.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _item(value: Any) -> Any:
    """Return a value as tomlkit's. A [table] would capture the lines that a user adds below it."""
    import tomlkit

    if isinstance(value, dict):
        (table := tomlkit.inline_table()).update(value)
        return table
    item = tomlkit.item(value)
    return (
        item.multiline(True)
        if isinstance(value, list) and len(value) > 1 and len(str(value)) > _WIDTH
        else item
    )
