"""Taking a command's inputs and options from a settings file."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from ..._support.atomic import user_path
from ...errors import InputError
from ..common import ByPartOption
from .keys import INPUTS, SCHEDULER, decision_mark, parameters_of, path_from, takes_paths

_SETTINGS = "mdlshape.settings"


@dataclass(frozen=True)
class SettingsFile:
    """A settings file that the user passed back.

    Attributes:
        values: All that it holds, by key.
        decided: Those that an earlier run decided and the user left alone. This run decides them again,
            since stating them would change what the results say of how they came about.
    """

    path: Path
    values: dict[str, Any]
    decided: dict[str, Any]


def given_settings() -> SettingsFile | None:
    """Return the settings file among the inputs of the running command, if there is one."""
    return click.get_current_context().meta.get(_SETTINGS)


def inputs_with_settings(ctx: click.Context, _: click.Parameter, inputs: tuple[str, ...]) -> tuple[str, ...]:
    """Return the inputs proper. As an eager callback, this takes the options' defaults from a TOML file."""
    files = [each for each in inputs if each.lower().endswith(".toml")]
    if not files:
        return inputs
    if len(files) > 1:
        raise click.UsageError(f"Give one settings file, not {len(files)}.", ctx)
    ctx.meta[_SETTINGS] = settings = _read(user_path(files[0]))
    ctx.default_map = defaults = _defaults(settings, ctx)
    if chosen := tuple(each for each in inputs if each not in files) or tuple(defaults.get(INPUTS, ())):
        return chosen
    raise InputError(f'{settings.path} names no inputs; add a line such as {INPUTS} = ["outlines.csv"]')


def _read(path: Path) -> SettingsFile:
    import tomllib

    try:
        text = path.read_text("utf-8-sig")
        values = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read {path}: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        advice = "Text goes in quotes, and a path with backslashes in single ones"
        raise InputError(f"{path} is not valid TOML: {error}. {advice}") from None
    decided = {key: value for key, value in values.items() if decision_mark(key, value) in text}
    return SettingsFile(path, values, decided)


def _defaults(settings: SettingsFile, ctx: click.Context) -> dict[str, Any]:
    """Return the stated values as click takes them. One error lists all that is wrong with them."""
    parameters, folder = parameters_of(ctx.command), settings.path.absolute().parent
    defaults, faults = {}, []
    for key, value in settings.values.items():
        if key not in parameters:
            close = "".join(f" (is {like!r} meant?)" for like in get_close_matches(key, parameters, 1))
            faults.append(f"there is no setting {key!r}{close}")
        elif key == SCHEDULER:
            faults.append(f"{key} can be given only on the command line")
        elif key not in settings.decided:
            try:
                defaults[str(parameters[key].name)] = _as_default(value, parameters[key], folder, ctx)
            except click.BadParameter as error:
                faults.append(f"{key}: {error.message.rstrip('.')}")
    if faults:
        raise InputError(f"{settings.path}: {'; '.join(faults)}")
    return defaults


def _as_default(value: Any, parameter: click.Parameter, folder: Path, ctx: click.Context) -> Any:
    """Return a setting as if it had been typed, or raise `BadParameter`."""
    if isinstance(parameter, ByPartOption):
        if isinstance(value, dict):
            return [f"{part}={_checked(own, parameter.kind, ctx)}" for part, own in value.items()]
        return [str(_checked(value, parameter.kind, ctx))]

    def one(item: Any) -> Any:
        item = _checked(item, parameter.type, ctx)
        return path_from(folder, item) if takes_paths(parameter) else item

    def one_use(items: Any) -> Any:
        if parameter.nargs in (1, -1):
            return one(items)
        if not isinstance(items, list) or len(items) != parameter.nargs:
            raise click.BadParameter(f"it must be a list of {parameter.nargs}, not {items!r}")
        return [one(item) for item in items]

    if parameter.multiple or parameter.nargs == -1:
        return [one_use(items) for items in (value if isinstance(value, list) else [value])]
    return one_use(value)


def _checked(value: Any, kind: click.ParamType, ctx: click.Context) -> Any:
    """Return one value if it is of this kind. Click alone would take 2.5 for 2, and true for 1."""
    allowed: tuple[type, ...]
    if isinstance(kind, click.types.BoolParamType):
        allowed, words = (bool,), "true or false"
    elif isinstance(kind, click.types.IntParamType):
        allowed, words = (int,), "a whole number"
    elif isinstance(kind, click.types.FloatParamType):
        allowed, words = (int, float), "a number"
    else:  # Columns, slices and sizes may be given by number.
        allowed, words = (str, int, float), "text in quotes"
        value = str(value) if type(value) in allowed else value
    if type(value) not in allowed:
        raise click.BadParameter(f"it must be {words}, not {value!r}")
    return kind.convert(value, None, ctx)
