"""Bitwuzla as a command, which its Python package lacks: `run_bitwuzla.py [OPTION=VALUE]... FILE`."""

import sys

import bitwuzla

*settings, path = sys.argv[1:]
try:
    options = bitwuzla.Options()
    for setting in settings:
        name, _, value = setting.partition("=")
        options.set(name, int(value) if value.isdecimal() else value)
    bitwuzla.Parser(bitwuzla.TermManager(), options).parse(path)
except bitwuzla.BitwuzlaException as error:
    sys.exit(str(error))
