"""What the drivers of Bitwuzla share."""

import bitwuzla


def new_parser(settings: list[str]) -> bitwuzla.Parser:
    """A parser with a solver of its own. Each setting is `OPTION=VALUE`."""
    options = bitwuzla.Options()
    for setting in settings:
        name, _, value = setting.partition("=")
        options.set(name, int(value) if value.isdecimal() else value)
    return bitwuzla.Parser(bitwuzla.TermManager(), options)
