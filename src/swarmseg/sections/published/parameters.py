"""The expert parameters of the published method."""

from swarmseg.parameters import Parameters, parameter


class PublishedParameters(Parameters):
    particles: int = parameter(80, "Particles", "The size of each swarm.", ge=5, le=500)
    iterations: int = parameter(300, "Iterations", "How long each swarm flies.", ge=5, le=5000)
