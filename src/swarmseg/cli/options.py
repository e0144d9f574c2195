"""Command-line options that derive from a set of parameters."""

import inspect
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from swarmseg.errors import InputError
from swarmseg.parameters import Parameters, bounds_of, unit_of


def with_options_of[Command: Callable[..., None]](
    model: type[Parameters],
) -> Callable[[Command], Command]:
    """Give a command an option for each parameter. They arrive in its `**options`."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        derived = list(_options(model, prefix="", panel="Parameters"))
        command.__dict__["__signature__"] = signature.replace(parameters=own + derived)
        command.__annotations__ |= {option.name: option.annotation for option in derived}
        return command

    return decorate


def parameters_from[Model: Parameters](model: type[Model], options: dict[str, Any]) -> Model:
    """The checked parameters, or a usage error that names each bad one."""
    try:
        return model.checked(**_values(model, options, prefix=""))
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


def numbers_in(text: str, option: str, *forms: str) -> tuple[float, ...]:
    """They may be pasted with brackets and spaces, as viewers show them."""
    cells = text.replace("−", "-").strip("()[] ").replace(",", " ").split()
    try:
        numbers = tuple(map(float, cells))
    except ValueError:
        numbers = ()
    counts = [len(form.split(",")) for form in forms]
    if len(numbers) not in counts or not all(map(math.isfinite, numbers)):
        raise typer.BadParameter(f"{text!r} is not {' or '.join(forms)}", param_hint=option)
    return numbers


def _options(model: type[Parameters], prefix: str, panel: str) -> Iterator[inspect.Parameter]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, Parameters):
            yield from _options(type(field.default), f"{prefix}{name}_", f"{field.title} (expert)")
            continue
        is_list = _is_list(field)
        metavar = "A,B,..." if is_list else "FILE" if Path in get_args(field.annotation) else None
        option = typer.Option(help=_help(field), rich_help_panel=panel, metavar=metavar)
        yield inspect.Parameter(
            prefix + name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[str | None if is_list else field.annotation, option],
        )


def _values(model: type[Parameters], options: dict[str, Any], prefix: str) -> dict[str, Any]:
    values = {}
    for name, field in model.model_fields.items():
        if isinstance(field.default, Parameters):
            values[name] = _values(type(field.default), options, f"{prefix}{name}_")
        else:
            value = options[prefix + name]
            values[name] = value.split(",") if _is_list(field) and value else value
    return values


def _is_list(field: FieldInfo) -> bool:
    """Whether it is an optional tuple, which is typed with commas."""
    return any(get_origin(choice) is tuple for choice in get_args(field.annotation))


def _help(field: FieldInfo) -> str:
    remark = f"{bounds_of(field)} {unit_of(field)}".strip()
    return f"{field.description} ({remark})" if remark else str(field.description)
