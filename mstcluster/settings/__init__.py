"""What a user can ask for. Each option is declared once, here, for the shell and for Python.

Importing this package loads no heavy library, so help and usage errors are instant.
"""
