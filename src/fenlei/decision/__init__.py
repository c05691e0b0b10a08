"""From scores to answers: calibration, thresholds and the three decision rules."""
