"""The parameters of `cluster`."""

from swarmseg.parameters import Parameters, parameter


class ClusterParameters(Parameters):
    """Where the tree is cut, and which channel it is about."""

    distance: float = parameter(
        0.15, "Cut at distance", "Groups that are nearer than this form one cluster.", gt=0, le=2
    )
    clusters: int | None = parameter(
        None, "Clusters", "Cut the tree into this many, instead of at a distance.", ge=1
    )
    channel: str | None = parameter(
        None,
        "Channel",
        "The one that shows the gene. Left out, grey in bright field, and each in fluorescence.",
    )
