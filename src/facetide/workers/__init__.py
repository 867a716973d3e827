"""Calling one function on many items: in this process, on all cores, or on a Dask cluster."""
