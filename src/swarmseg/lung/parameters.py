"""The parameters of `find_nodules`."""

from pathlib import Path

from swarmseg.parameters import Parameters, parameter


class NoduleParameters(Parameters):
    least_probability: float = parameter(
        0.005,
        "Least probability",
        "Less likely candidates are not listed. The default lists about 14 false ones a scan.",
        ge=0,
        le=1,
    )
    most_findings: int = parameter(
        200, "Most findings", "Only so many of the likeliest are listed.", ge=1, le=10_000
    )
    classifier: Path | None = parameter(
        None,
        "Classifier",
        "A file of weights trained on your own scans. Left out, the packaged weights are used.",
    )
