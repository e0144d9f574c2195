"""Results folders of 3D scans, for `nodules` and `tissues`."""
