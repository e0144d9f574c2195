"""The parameters of `grow`."""

from typing import Literal, Self

from pydantic import model_validator

from swarmseg.parameters import Parameters, parameter


class AntParameters(Parameters):
    """The constants of equations 2 to 6. The paper gives no values; see docs/colony-method.md."""

    beta: float = parameter(3.5, "β", "How strongly trails attract ants.", ge=0, le=10)
    delta: float = parameter(
        0.2, "δ", "How soon an ant's sense of smell saturates.", ge=0.01, le=10
    )
    eta: float = parameter(0.01, "η", "The pheromone that marks any visit.", gt=0, le=1)
    alpha: float = parameter(0.2, "α", "How fast an ant gains or loses energy.", gt=0, le=10)
    death_energy: float = parameter(1.0, "Energy of death", "An ant below this dies.", ge=0)
    breeding_energy: float = parameter(
        1.3, "Energy of reproduction", "An ant that reaches this breeds.", gt=0
    )
    visits: int | None = parameter(
        None,
        "Visits",
        "How many visits fill the best voxel up to the pheromone ceiling. "
        "Left out, the preset decides.",
        ge=1,
        le=200,
    )

    @model_validator(mode="after")
    def _is_born_alive(self) -> Self:
        if not self.death_energy <= 1 + self.alpha < self.breeding_energy:
            raise ValueError("an ant is born with 1 + α, which must lie between the two energies")
        return self


class GrowParameters(Parameters):
    """What can be said about an object. Whatever is left out is found from the image."""

    preset: Literal["default", "nodule", "vessel", "tissue", "published"] = parameter(
        "default",
        "Preset",
        "default: any object with an edge. nodule: a lung nodule in CT. vessel: a branching tree. "
        "tissue: one tissue in MRI. published: the model of Fiorina et al. 2011.",
    )
    rule: Literal["auto", "linear", "inverse", "gaussian"] = parameter(
        "auto",
        "Deposition rule",
        "Ants mark what is bright (linear), what is dark (inverse), "
        "or what is as bright as the anthill (gaussian).",
    )
    threshold: float = parameter(
        0.5,
        "Threshold",
        "The pheromone that puts a voxel into the mask, as a share of the ceiling.",
        gt=0,
        le=1,
    )
    largest_share: float = parameter(
        0.6,
        "Largest share",
        "A colony that fills more than this share of the image has run away, and is stopped.",
        gt=0,
        le=1,
    )
    largest_size: int = parameter(
        30_000_000,
        "Largest size",
        "A colony that fills more than this has run away, and is stopped.",
        unit="voxels",
        ge=1,
    )
    ants: AntParameters = parameter(AntParameters(), "Ants", "The constants of the ants' laws.")
