"""The pages on which somebody sets things up."""
