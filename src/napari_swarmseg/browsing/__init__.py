"""What the Grade and Measure docks share: one fit of a study at a time, on the canvas."""
