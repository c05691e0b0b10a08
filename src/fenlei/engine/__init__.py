"""Where shards run: on threads, or on a Dask cluster."""
