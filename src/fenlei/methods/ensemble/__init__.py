"""Many trees that answer together: random forests and gradient boosting."""
