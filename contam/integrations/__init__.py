"""contam as a step of other libraries' pipelines."""
