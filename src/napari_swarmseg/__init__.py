"""The napari docks, reader and samples of swarmseg."""
