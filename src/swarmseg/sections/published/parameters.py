"""The expert parameters of the published method."""

from swarmseg.optimize.choice import OPTIMIZER_HELP, OptimizerName
from swarmseg.parameters import Parameters, parameter


class PublishedParameters(Parameters):
    """The defaults are the paper's, except for the two stiffnesses, which it does not give."""

    optimizer: OptimizerName = parameter("modified-swarm", "Optimizer", OPTIMIZER_HELP)
    particles: int = parameter(80, "Particles", "The size of each swarm.", ge=5, le=500)
    iterations: int = parameter(300, "Iterations", "How long each swarm flies.", ge=5, le=5000)
    plates: int = parameter(
        3, "Plates tried", "How many of the best-ranked plates are fitted.", ge=1, le=21
    )
    punctual_weight: float = parameter(
        5.0, "Punctual weight", "γP: the weight of the model's points.", ge=0, le=100
    )
    continuous_weight: float = parameter(
        1.0, "Continuous weight", "γC: the weight of the segments between them.", ge=0.01, le=100
    )
    length_stiffness: float = parameter(
        0.5, "Length stiffness", "ξρ: the cost of stretching, for each pixel.", ge=0, le=100
    )
    angle_stiffness: float = parameter(
        10.0, "Angle stiffness", "ξθ: the cost of bending, for each radian.", ge=0, le=1000
    )
    sp_contraction: float = parameter(
        0.12, "SP contraction", "ξc: how strongly the ends of SP attract each other.", ge=-5, le=5
    )
    sg_contraction: float = parameter(
        -0.07, "SG contraction", "ξc for SG. Below zero, the ends repel each other.", ge=-5, le=5
    )
