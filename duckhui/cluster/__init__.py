"""Running the pipeline on Dask, for Parquet that the workers read. It needs the extra `dask`."""
