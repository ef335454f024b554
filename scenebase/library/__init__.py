"""The public Python API and its jobs."""
