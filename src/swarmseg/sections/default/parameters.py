"""The expert parameters of the default method."""

from swarmseg.optimize.choice import OPTIMIZER_HELP, OptimizerName
from swarmseg.parameters import Parameters, parameter


class FitParameters(Parameters):
    optimizer: OptimizerName = parameter("ring-swarm", "Optimizer", OPTIMIZER_HELP)
    particles: int = parameter(24, "Particles", "The size of each swarm.", ge=5, le=500)
    iterations: int = parameter(
        80, "Iterations", "How long the swarms that deform the templates fly.", ge=5, le=5000
    )
