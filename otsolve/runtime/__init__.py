"""How long work runs: time budgets, progress, threads and compiled kernels."""
