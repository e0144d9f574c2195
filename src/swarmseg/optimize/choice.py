"""The optimizers by name. Each is imported when it is chosen, so that `--help` stays quick."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from swarmseg.errors import InputError

if TYPE_CHECKING:
    from swarmseg.optimize.search import Optimizer

# Not a `type` statement, which would hide the choices from the forms and the options.
OptimizerName = Literal[
    "ring-swarm",
    "modified-swarm",
    "inertia-swarm",
    "genetic",
    "scatter-search",
    "differential-evolution",
]
OPTIMIZER_HELP = (
    "What fits the templates: our ring swarm, the paper's modified swarm, or one of their rivals. "
    "Each evaluates the fitness particles × iterations times."
)

_HOMES: dict[OptimizerName, str] = {
    "ring-swarm": "ring:ring_swarm",
    "modified-swarm": "modified:modified_swarm",
    "inertia-swarm": "inertia:inertia_swarm",
    "genetic": "genetic:genetic_algorithm",
    "scatter-search": "scatter:scatter_search",
    "differential-evolution": "differential:differential_evolution",
}


def optimizer_named(name: OptimizerName) -> Optimizer:
    if name not in _HOMES:
        raise InputError(f"there is no optimizer {name!r}: choose from {', '.join(_HOMES)}")
    return resolve_name(f"swarmseg.optimize.{_HOMES[name]}")
