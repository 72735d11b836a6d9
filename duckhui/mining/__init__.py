"""Arrays in, arrays out: the searches, compiled with Numba. Nothing here knows about SQL."""
