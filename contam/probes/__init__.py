"""The probes. Each has a module of its name with a `run_` function; the other modules are their parts."""
