"""The UDFs: Arrow values in, a kernel or a refresh, and rows out."""
