"""One module for each job: an input and checked options in, an outcome out."""
