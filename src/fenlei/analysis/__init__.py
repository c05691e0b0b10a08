"""What the data says beyond a model's answers: doubtful labels."""
