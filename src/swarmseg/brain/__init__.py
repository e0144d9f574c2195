"""The shares of CSF, grey and white matter in each voxel of a T1-weighted brain scan."""
