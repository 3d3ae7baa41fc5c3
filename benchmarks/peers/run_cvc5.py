"""cvc5 as a command, which its Python package lacks: `run_cvc5.py [OPTION=VALUE]... FILE`."""

import sys

import cvc5

*settings, path = sys.argv[1:]
try:
    solver = cvc5.Solver(cvc5.TermManager())
    for setting in settings:
        solver.setOption(*setting.split("=", 1))
    parser = cvc5.InputParser(solver)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, path)
    symbols = parser.getSymbolManager()
    while not (command := parser.nextCommand()).isNull() and command.getCommandName() != "exit":
        print(command.invoke(solver, symbols), end="", flush=True)
except RuntimeError as error:
    sys.exit(str(error))
