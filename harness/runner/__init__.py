"""Measure cells, here or on a Dask cluster."""
