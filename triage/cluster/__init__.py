"""Probes on the workers of a Dask cluster."""
