"""Statistics, and the calibrate, review, freeze procedure."""
