"""Random C++ expressions without side effects or undefined behaviour.

Each value carries the range that it lies in. Where that shows an operation to be safe, it is
written as a person would, so the optimiser learns the same facts as from real code.
"""
import itertools
import operator
from dataclasses import dataclass, field, replace
from random import Random
from typing import Callable, Optional, Sequence, TypeVar

T = TypeVar("T")
TABLE = 64
FAR = [-2**31, 2**31 - TABLE, 2**31, 2**32 - TABLE]  # as in kernels.h


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    signed: bool = False
    real: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def low(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.bits) - 1

    @property
    def unsigned(self) -> "Type":
        return Type(f"u{self.bits}", self.bits)


BOOL = Type("bool", 1)
I8, U8, I16, U16, I32, U32, I64, U64, I128, U128 = (
    Type(f"{sign}{bits}", bits, sign == "i") for bits in (8, 16, 32, 64, 128) for sign in "iu")
F32, F64 = Type("f32", 32, real=True), Type("f64", 64, real=True)
INTEGERS = [I8, U8, I16, U16, I128, U128, *[I32, U32] * 3, *[I64, U64] * 2]
TYPES = [*INTEGERS, BOOL, F32, F32, F64, F64]

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul}
INTRINSICS = {
    I32: {"__popc": [U32], "__popcll": [U64], "__clz": [I32], "__clzll": [I64], "__ffs": [I32],
          "__ffsll": [I64], "__mulhi": [I32] * 2, "__mul24": [I32] * 2, "__hadd": [I32] * 2,
          "min": [I32] * 2, "max": [I32] * 2},
    U32: {"__brev": [U32], "__umulhi": [U32] * 2, "__urhadd": [U32] * 2, "__byte_perm": [U32] * 3,
          "__sad": [I32, I32, U32], "__funnelshift_l": [U32] * 3, "__funnelshift_rc": [U32] * 3,
          "__nv_bswap32": [U32], "min": [U32] * 2},
    I64: {"__mul64hi": [I64] * 2, "min": [I64] * 2, "max": [I64] * 2},
    U64: {"__brevll": [U64], "__umul64hi": [U64] * 2, "__nv_bswap64": [U64], "max": [U64] * 2},
}
EXACT_FUNCTIONS = {"sqrt": 1, "fabs": 1, "floor": 1, "ceil": 1, "trunc": 1, "rint": 1, "round": 1,
                   "fmod": 2, "fma": 3}


@dataclass(frozen=True)
class Value:
    text: str
    type: Type
    low: int
    high: int

    def __str__(self) -> str:
        return self.text

    def to(self, type: Type) -> "Value":
        """An integer, converted."""
        return self if type == self.type else value(f"{type}({self})", type, self.low, self.high)


def value(text: str, type: Type, *extremes: int) -> Value:
    """Extremes that the type cannot hold have wrapped, and so say nothing."""
    if extremes and type.low <= min(extremes) and max(extremes) <= type.high:
        return Value(text, type, min(extremes), max(extremes))
    return Value(text, type, type.low, type.high)


def literal(number: int, type: Type) -> Value:
    number = (number - type.low) % (1 << type.bits) + type.low
    if type == I32 and number != I32.low:
        text = f"({number})" if number < 0 else str(number)
    elif type.bits == 128:
        text = f"{type}(u128({number >> 64 & U64.high:#x}U) << 64 | {number & U64.high:#x}U)"
    else:
        text = f"{type}({number & type.unsigned.high:#x}U)"
    return value(text, type, number)


def arithmetic(a: Value, sign: str, b: Value) -> Value:
    """Of two values of one type. It goes through an unsigned type if a signed one may overflow."""
    extremes = [OPERATORS[sign](x, y) for x, y in itertools.product((a.low, a.high),
                                                                    (b.low, b.high))]
    promoted = a.type if a.type.bits >= 32 else I32
    if promoted.signed and not promoted.low <= min(extremes) <= max(extremes) <= promoted.high:
        return value(f"({a.to(promoted.unsigned)} {sign} {b.to(promoted.unsigned)})",
                     promoted.unsigned).to(a.type)
    return value(f"({a} {sign} {b})", promoted, *extremes).to(a.type)


@dataclass(frozen=True)
class Place:
    """A variable or a member. Each {} in its text stands for an index below `length`."""
    text: str
    type: Type
    length: int = 0


@dataclass
class Scope:
    """What an expression may use. `known` are the values that follow from a thread's place."""
    known: list[Value] = field(default_factory=list)
    readable: list[Place] = field(default_factory=list)
    writable: list[Place] = field(default_factory=list)
    calls: list[Callable[["Scope"], Value]] = field(default_factory=list)
    has_far: bool = False

    def inner(self) -> "Scope":
        return replace(self, known=[*self.known], readable=[*self.readable],
                       writable=[*self.writable])


class Expressions:
    def __init__(self, random: Random) -> None:
        self.random = random

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def constant(self, type: Type) -> Value:
        if type.real:
            number = self.pick(0.0, 0.5, 1.0, 2.0, 3.0, 0.1, 1e-40, 1e38, 2.0**31, 2.0**63,
                               self.random.uniform(0, 300)) * self.pick(1, -1)
            return value(f"{type}({number.hex()})", type)
        edge = self.pick(0, 0, type.low, type.high, 1 << self.random.randrange(type.bits),
                         1 << self.pick(7, 8, 15, 16, 31, 32), self.random.getrandbits(type.bits))
        return literal(edge + self.pick(0, 0, -1, 1, self.random.randint(-40, 40)), type)

    def place(self, scope: Scope, places: Sequence[Place]) -> Value:
        place = self.pick(*places)
        return value(place.text.format(self.index(scope, place.length) if place.length else ""),
                     place.type)

    def variables(self, scope: Scope) -> list[Place]:
        return self.pick(scope.writable, scope.writable[-2:])

    def index(self, scope: Scope, length: int) -> Value:
        if self.chance(0.3):
            return literal(self.random.randrange(length), I32)
        return self.below(self.pick(*scope.known) if self.chance(0.4) else
                          self.affine(scope, self.pick(*INTEGERS)) if self.chance(0.6) else
                          self.any(scope, self.pick(*INTEGERS), 0), length)

    def below(self, a: Value, limit: int) -> Value:
        """An integer from 0 to `limit` - 1."""
        if 0 <= a.low and a.high < limit:
            return a
        if limit & limit - 1 == 0 and a.type.bits < 128:
            return value(f"i32({a} & {limit - 1})", I32, 0, limit - 1)
        return value(f"({a.to(U32)} % {limit})", U32, 0, limit - 1)

    def affine(self, scope: Scope, type: Type, near: Optional[int] = None) -> Value:
        """Linear in a thread's place, and often about to wrap."""
        result = self.pick(*scope.known).to(type)
        if self.chance(0.4):
            scale = self.pick(2, 3, 4, -1, -2) if near or self.chance(0.6) else None
            result = arithmetic(result, "*", literal(scale, type) if scale else self.constant(type))
        if self.chance(0.3):
            result = arithmetic(result, self.pick(*"+-"), self.pick(*scope.known).to(type))
        near = near or self.pick(0, 0, type.high, type.high // 2, type.low)
        return arithmetic(result, "+", literal(near - self.pick(0, 1, 2, 17, 33), type))

    def far_element(self, scope: Scope) -> Value:
        """A load whose index may have wrapped in some lanes."""
        n, element = self.random.randrange(len(FAR)), self.pick(I8, U32)
        first = FAR[n]
        index = self.affine(scope, self.pick(I32, U32), first + self.pick(0, TABLE))
        index = index.to(I32 if first < 2**31 else U32)
        inside = self.pick(f"{index} >= {first}LL && {index} < {first + TABLE}LL",
                           f"u64({index} - ({first}LL)) < {TABLE}")
        return value(f"({inside} ? far.{element}s[{n}][{index}] : {element}(1))", element)

    def leaf(self, scope: Scope) -> Value:
        kind = self.random.random()
        if kind < 0.15:
            return self.pick(*scope.known)
        if kind < 0.35:
            return self.affine(scope, self.pick(*INTEGERS))
        if kind < 0.38 and scope.has_far:
            return self.far_element(scope)
        found = self.place(scope, scope.readable if kind > 0.8 else self.variables(scope))
        return value(f"{found.type}({found})", found.type)  # a bit-field is promoted by its width

    def convert(self, a: Value, type: Type) -> Value:
        if type == a.type:
            return a
        if type == BOOL:
            return value(f"static_cast<bool>({a})", BOOL)
        if type.real:
            return value(f"converted<{type}>({a})", type)
        if not a.type.real:
            return a.to(type)
        if self.chance(0.3):
            return value(f"bits_of<{a.type.unsigned}>({a})", a.type.unsigned).to(type)
        above = float(min(type.high + 1, 2**127)).hex()
        below = f"-{above}" if type.signed else "-1"
        return value(f"truncated<{type}>({a}, {below}, {above})", type)

    def any(self, scope: Scope, type: Type, depth: int) -> Value:
        if depth <= 0 or self.chance(0.1):
            leaf = self.leaf(scope)
            if leaf.type != type and self.chance(0.25):
                leaf = self.place(scope, [place for place in scope.readable if place.type == type])
                leaf = value(f"{type}({leaf})", type)
            return self.convert(leaf, type)
        kind = self.random.random()
        if kind < 0.2:
            return self.convert(self.any(scope, self.pick(*TYPES), depth - 1), type)
        if kind < 0.27:
            a, b = self.any(scope, type, depth - 1), self.operand(scope, type, depth - 1)
            return value(f"({self.any(scope, BOOL, 1)} ? {a} : {b})", type,
                         a.low, a.high, b.low, b.high)
        if kind < 0.33 and scope.calls:
            return self.convert(self.pick(*scope.calls)(scope), type)
        make = self.real if type.real else self.condition if type == BOOL else self.integer
        return make(scope, type, depth - 1)

    def operand(self, scope: Scope, type: Type, depth: int) -> Value:
        return self.constant(type) if self.chance(0.4) else self.any(scope, type, depth)

    def condition(self, scope: Scope, _: Type, depth: int) -> Value:
        if self.chance(0.25):
            a, b = self.any(scope, BOOL, depth), self.any(scope, BOOL, depth)
            sign = self.pick("&&", "||", "^", "&")
            return value(f"bool({self.pick('', '!')}{a} {sign} {b})", BOOL)
        type = self.pick(*TYPES)
        sign = self.pick("<", "<", "<=", ">", ">=", "==", "!=")
        if type != BOOL and not type.real and self.chance(0.4):
            a = self.affine(scope, type)
            limit = self.pick(0, a.low + 9, a.high - 9, self.random.randint(a.low, a.high))
            b = literal(limit, type)
        else:
            a, b = self.any(scope, type, depth), self.operand(scope, type, depth)
        return value(f"({a} {sign} {b})", BOOL)

    def real(self, scope: Scope, type: Type, depth: int) -> Value:
        kind, suffix = self.random.random(), "f" if type == F32 else ""
        if kind < 0.55:
            a, b = self.any(scope, type, depth), self.operand(scope, type, depth)
            return value(f"({a} {self.pick(*'+-*/')} {b})", type)
        if kind < 0.62:
            return value(f"(-{self.any(scope, type, depth)})", type)
        if kind < 0.7:
            return value(f"real_of<{type}>({self.any(scope, type.unsigned, depth)})", type)
        if kind < 0.8:  # C leaves the order of the two zeros open, so the sum makes both positive
            name = self.pick("fmin", "fmax") + suffix
            return value(f"({self.call(scope, name, [type] * 2, depth)} + 0)", type)
        name, count = self.pick(*EXACT_FUNCTIONS.items())
        return value(self.call(scope, name + suffix, [type] * count, depth), type)

    def call(self, scope: Scope, name: str, types: list[Type], depth: int) -> str:
        arguments = [self.any(scope, types[0], depth),
                     *(self.operand(scope, type, depth) for type in types[1:])]
        return f"{name}({', '.join(map(str, arguments))})"

    def integer(self, scope: Scope, type: Type, depth: int) -> Value:
        kind = self.random.random()
        if kind < 0.12 and type in INTRINSICS:
            name, types = self.pick(*INTRINSICS[type].items())
            return value(f"{type}({self.call(scope, name, types, depth)})", type)
        narrow = self.pick(type, type, *(each for each in INTEGERS[::2] + [U8, U16, U32]
                                         if each.bits * 2 == type.bits))
        a = self.any(scope, narrow, depth).to(type)
        if kind < 0.35:
            return self.shift(scope, a, depth)
        if kind < 0.4:
            return self.pick(value(f"{type}(~{a})", type), arithmetic(literal(0, type), "-", a))
        b = self.operand(scope, self.pick(narrow, type), depth).to(type)
        if kind < 0.55:
            return self.division(a, b)
        if kind < 0.7:
            sign = self.pick(*"&|^")
            extremes = (0, b.high) if sign == "&" and b.low >= 0 else ()
            return value(f"{type}({a} {sign} {b})", type, *extremes)
        return arithmetic(a, self.pick(*OPERATORS), b)

    def shift(self, scope: Scope, a: Value, depth: int) -> Value:
        """Shifting a signed value left wraps, in C++20 and in every compiler before it."""
        type, bits = a.type, max(a.type.bits, 32)
        count = self.below(self.any(scope, I32, depth), bits) if self.chance(0.3) else literal(
            self.pick(1, bits // 2 - 1, bits // 2, bits - 1, self.random.randrange(bits)), I32)
        corners = list(itertools.product((a.low, a.high), (count.low, count.high)))
        kind = self.random.random()
        if kind < 0.1 and not type.signed and type.bits >= 32:
            return value(f"({a} << {count} | {a} >> ({bits} - {count}) % {bits})", type)
        if kind < 0.6:
            return value(f"{type}({a} << {count})", type, *(x << n for x, n in corners))
        return value(f"{type}({a} >> {count})", type, *(x >> n for x, n in corners))

    def division(self, a: Value, b: Value) -> Value:
        type = a.type
        if self.chance(0.3):
            b = literal(self.pick(2, 3, 7, 10, 16, 32, 127, -2, -3), type)
        if b.low > 0 or b.high < -1:
            return value(f"{type}({a} {self.pick(*'/%')} {b})", type)
        least = literal(type.low, type)
        return value(f"{self.pick('quotient', 'modulo')}<{type}>({a}, {b}, {least})", type)
