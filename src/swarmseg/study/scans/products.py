"""What each command writes for a scan."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    command: str
    volumes: tuple[str, ...]
    table: str
    columns: tuple[str, ...]
    bytes_a_scan: float
    """The memory that a worker may need for a large scan."""

    @property
    def files(self) -> tuple[str, ...]:
        return *self.volumes, self.table

    @property
    def record(self) -> str:
        return f"{self.command}.swarmseg.json"

    @property
    def overview(self) -> str:
        """The table over all scans."""
        return f"all_{self.table}"


PARTS = ("csf", "gm", "wm", "lesion", "brain")

NODULES = Product(
    "nodules",
    ("lungs.nii.gz", "vessels.nii.gz", "nodules.nii.gz"),
    "nodules.csv",
    (
        *("number", "x_mm", "y_mm", "z_mm", "diameter_mm", "probability"),
        *("volume_mm3", "mean_hu", "peak_hu", "solid_share", "voxel_z", "voxel_y", "voxel_x"),
        *("added_by", "review", "accepted_by", "rejected_by"),
    ),
    3e9,
)
TISSUES = Product(
    "tissues",
    ("csf.nii.gz", "gm.nii.gz", "wm.nii.gz"),
    "volumes.csv",
    (*(f"{part}_{unit}" for unit in ("ml", "voxels") for part in PARTS), "mask", "method"),
    1.5e9,
)
PRODUCTS = NODULES, TISSUES
