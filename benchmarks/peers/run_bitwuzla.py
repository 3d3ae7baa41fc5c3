"""Bitwuzla as a command, which its Python package lacks: `run_bitwuzla.py [OPTION=VALUE]... FILE`."""

import sys

import bitwuzla
from bitwuzla_parser import new_parser

*settings, path = sys.argv[1:]
try:
    new_parser(settings).parse(path)
except bitwuzla.BitwuzlaException as error:
    sys.exit(str(error))
