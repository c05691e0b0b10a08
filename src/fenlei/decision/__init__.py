"""From scores to answers: calibration, thresholds and class trees."""
