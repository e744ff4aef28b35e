fits_sources = io/fits/export.c io/fits/image.c
