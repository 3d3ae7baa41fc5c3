"""Small random SMT-LIB formulas on the standard sorts, each determined by its seed.

A formula has few sorts and few variables, and draws its operands from the terms that it already has. So
its comparisons are between related terms, and both answers are common.
"""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Float:
    exponent: int
    significand: int

    @property
    def width(self) -> int:
        return self.exponent + self.significand

    def __str__(self) -> str:
        return f"(_ FloatingPoint {self.exponent} {self.significand})"


@dataclass(frozen=True)
class Vector:
    width: int

    def __str__(self) -> str:
        return f"(_ BitVec {self.width})"


Sort = Float | Vector

HALF, SINGLE, DOUBLE, QUADRUPLE = Float(5, 11), Float(8, 24), Float(11, 53), Float(15, 113)
# An entry is repeated to make it likelier.
FORMATS = [HALF] * 10 + [SINGLE] * 8 + [DOUBLE] * 6 + [QUADRUPLE]
WIDTHS = [1, 2, 3, 7, 8, 8, 16, 16, 31, 32, 32, 33, 53, 54, 63, 64, 64, 64, 65, 128]
MODES = ["RNE"] * 5 + ["RNA", "RTP", "RTN", "RTZ", "mode"]
DECIMALS = ["0.1", "0.5", "1.0", "2.0", "3.0", "2.5", "65520.0", "16777217.0", "(/ 1 3)"]

FLOAT_TESTS = ["isNormal", "isSubnormal", "isZero", "isInfinite", "isNaN", "isNegative", "isPositive"]
FLOAT_RELATIONS = ["fp.lt", "fp.leq", "fp.gt", "fp.geq"] * 2 + ["fp.eq", "=", "distinct"]
VECTOR_ORDERS = [f"bv{view}{order}" for view in "us" for order in ("lt", "le", "gt", "ge")]
OVERFLOWS = ["bvuaddo", "bvsaddo", "bvusubo", "bvssubo", "bvumulo", "bvsmulo", "bvsdivo"]
VECTOR_OPERATORS = [
    *["add", "sub"] * 4,
    *["mul", "udiv", "urem", "sdiv", "srem", "smod", "shl", "lshr", "ashr"],
    *["and", "or", "xor", "nand", "nor", "xnor"],
]


def bits(value: int, width: int) -> str:
    return f"#b{value % (1 << width):0{width}b}"


class Generator:
    """One formula under construction. Every term is named, so the text is linear in their number."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.pick = self.rng.choice
        floats, vectors = self.pick([(1, 0), (1, 0), (2, 0), (0, 1), (0, 2), (1, 1), (1, 1)])
        self.sorts: list[Sort] = [self.pick(FORMATS) for _ in range(floats)]
        self.sorts += [Vector(self.pick(WIDTHS)) for _ in range(vectors)]
        self.terms: dict[Sort, list[str]] = {sort: [] for sort in self.sorts}
        self.lines = ["(set-logic ALL)", "(declare-const mode RoundingMode)"]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def declare(self, signature: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"(declare-fun {name} {signature})")
        return name

    def define(self, sort: Sort, body: str) -> None:
        name = f"t{len(self.lines)}"
        if self.chance(0.2):
            self.lines.append(f"(declare-const {name} {sort}) (assert (= {name} {body}))")
        else:
            self.lines.append(f"(define-fun {name} () {sort} {body})")
        self.terms[sort].append(name)

    def corner(self, width: int) -> int:
        """A value near zero, a power of two, the width, or the middle of the range; or any value."""
        anchors = [0, 0, 1 << self.rng.randrange(width), width, 1 << width - 1, self.rng.getrandbits(width)]
        return self.pick(anchors) + self.pick([-2, -1, -1, 0, 0, 0, 1, 2])

    def constant(self, sort: Sort) -> str:
        if isinstance(sort, Vector):
            return bits(self.corner(sort.width), sort.width)
        if self.chance(0.15):
            return f"((_ to_fp {sort.exponent} {sort.significand}) {self.pick(MODES)} {self.pick(DECIMALS)})"
        bias = (1 << sort.exponent - 1) - 1
        powers = [0, 0, 1, -1, sort.significand, -sort.significand, self.corner(3), bias // 2, -bias // 2]
        powers += [other.width - 1 for other in self.sorts if isinstance(other, Vector)]
        exponent = self.pick([0, 0, 1, 2 * bias, 2 * bias + 1, *(bias + power for power in powers)])
        fraction = self.pick([0, self.corner(sort.significand - 1)])
        fields = (
            bits(self.chance(0.35), 1),
            bits(exponent, sort.exponent),
            bits(fraction, sort.significand - 1),
        )
        return f"(fp {' '.join(fields)})"

    def term(self, sort: Sort) -> str:
        """An existing term, more often a young one."""
        return self.pick(self.terms[sort] + self.terms[sort][-2:])

    def operand(self, sort: Sort) -> str:
        return self.constant(sort) if self.chance(0.3) else self.term(sort)

    def pair(self, sort: Sort) -> str:
        return " ".join(self.rng.sample([self.term(sort), self.operand(sort)], 2))

    def float_operation(self, sort: Float) -> str:
        mode, x, pair = self.pick(MODES), self.term(sort), self.pair(sort)
        choices = [f"(fp.{name} {mode} {pair})" for name in ["add", "sub"] * 4 + ["mul"] * 3]
        choices += [f"(fp.neg {x})", f"(fp.abs {x})", f"(fp.min {pair})", f"(fp.max {pair})"]
        choices.append(f"(fp.roundToIntegral {mode} {x})")
        # A peer needs seconds just to build these circuits in wider formats.
        if sort != QUADRUPLE:
            choices += [f"(fp.div {mode} {pair})", f"(fp.fma {mode} {pair} {self.operand(sort)})"]
        if sort in (HALF, SINGLE):
            choices.append(f"(fp.sqrt {mode} {x})")
        if sort == HALF:
            choices.append(f"(fp.rem {pair})")
        return self.pick(choices)

    def vector_operation(self, sort: Vector) -> str:
        if self.chance(0.7):
            return f"(bv{self.pick(VECTOR_OPERATORS)} {self.pair(sort)})"
        x, pair, low = self.term(sort), self.pair(sort), self.rng.randrange(sort.width + 1)
        bit = self.pick([f"(bvcomp {pair})", f"(bvredor {x})", f"(bvredand {x})"])
        choices = [f"(bvneg {x})", f"(bvnot {x})", f"((_ repeat {sort.width}) {bit})"]
        choices += [f"((_ rotate_{direction} {low}) {x})" for direction in ("left", "right")]
        choices.append(f"((_ extract {low + sort.width - 1} {low}) (concat {pair}))")
        return self.pick(choices)

    def conversion(self, sort: Sort, source: Sort) -> str:
        mode, x = self.pick(MODES), self.term(source)
        if isinstance(sort, Vector):
            if isinstance(source, Vector):
                return self.resized(x, source.width, sort.width)
            return f"((_ fp.to_{self.pick('us')}bv {sort.width}) {mode} {x})"
        indices = f"{sort.exponent} {sort.significand}"
        choices = [f"((_ to_fp {indices}) {mode} {x})"]
        if isinstance(source, Vector):
            choices.append(f"((_ to_fp_unsigned {indices}) {mode} {x})")
            choices.append(f"((_ to_fp {indices}) {self.resized(x, source.width, sort.width)})")
        return self.pick(choices)

    def resized(self, vector: str, old: int, new: int) -> str:
        if old < new:
            return f"((_ {self.pick(['zero', 'sign'])}_extend {new - old}) {vector})"
        low = self.pick([0, self.rng.randint(0, old - new)])
        return f"((_ extract {low + new - 1} {low}) {vector})"

    def add_lookups(self, sort: Sort, index: Sort) -> None:
        """Two applications of a new function, or two reads of a new array."""
        if self.chance(0.4):
            heads = [self.declare(f"({index}) {sort}")] * 2
        else:
            array = f"(Array {index} {sort})"
            base = self.declare(f"() {array}")
            if self.chance(0.2):
                base = f"((as const {array}) {self.constant(sort)})"
            stores = [f"(store {base} {self.operand(index)} {self.operand(sort)})" for _ in range(2)]
            if self.chance(0.3):
                self.lines.append(f"(assert ({self.pick(['=', 'distinct'])} {' '.join(stores)}))")
            heads = [f"select {self.pick([base, store])}" for store in stores]
        for head in heads:
            self.define(sort, f"({head} {self.operand(index)})")

    def add_terms(self) -> None:
        sort, other = self.pick(self.sorts), self.pick(self.sorts)
        if self.chance(0.08):
            self.add_lookups(sort, other)
            return
        if self.chance(0.1):
            body = f"(ite {self.atom()} {self.pair(sort)})"
        elif sort != other and self.chance(0.7):
            body = self.conversion(sort, other)
        else:
            body = self.float_operation(sort) if isinstance(sort, Float) else self.vector_operation(sort)
        self.define(sort, body)
        if self.chance(0.25):
            # A twin that differs in one operand, for congruence and monotonicity.
            self.define(sort, body.replace(f" {self.term(sort)})", f" {self.operand(sort)})", 1))

    def atom(self) -> str:
        sort = self.pick(self.sorts)
        operands = " ".join(self.rng.sample([*self.terms[sort][-4:], self.constant(sort)], 2))
        if isinstance(sort, Float):
            if self.chance(0.15):
                return f"(fp.{self.pick(FLOAT_TESTS)} {self.term(sort)})"
            return f"({self.pick(FLOAT_RELATIONS)} {operands})"
        if self.chance(0.02):
            return f"(bvnego {self.term(sort)})"
        relations = OVERFLOWS if self.chance(0.1) else [*VECTOR_ORDERS, "=", "=", "distinct"]
        return f"({self.pick(relations)} {operands})"

    def literal(self) -> str:
        return f"(not {self.atom()})" if self.chance(0.2) else self.atom()

    def formula(self) -> str:
        for sort in self.sorts:
            self.terms[sort] += [self.declare(f"() {sort}") for _ in range(self.rng.randint(1, 2))]
        for _ in range(self.rng.randint(1, 4)):
            self.add_terms()
        for _ in range(self.rng.randint(2, 4)):
            claim = self.literal()
            if self.chance(0.25):
                claim = f"({self.pick(['or', 'and', 'xor', '=>', '='])} {claim} {self.literal()})"
            self.lines.append(f"(assert {claim})")
        return "\n".join(self.lines) + "\n"


def formula(seed: int) -> str:
    """Declarations and assertions, without `check-sat`."""
    return Generator(seed).formula()
