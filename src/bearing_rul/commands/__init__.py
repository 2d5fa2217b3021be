"""One module for each command of `bearing-rul`, with `main(arguments)`."""
