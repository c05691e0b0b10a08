"""The linear SVM and its two solvers."""
