"""Random kernels without races or undefined behaviour. Each thread hashes the values it sees."""
import itertools
import math
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Callable, Sequence

from .expressions import (BOOL, F32, F64, I8, I16, I32, I64, INTEGERS, TABLE, TYPES, U8, U16, U32,
                          U64, Expressions, Place, Scope, Type, Value, arithmetic, literal, value)

HERE = Path(__file__).parent
MAX_THREADS, SLOTS, TOTALS = 1024, 4, 8  # as in kernels.h
BLOCKS = [(1, 1, 1), (7, 1, 1), (31, 1, 1), (32, 1, 1), (33, 1, 1), (64, 1, 1), (96, 1, 1),
          (100, 1, 1), (256, 1, 1), (300, 1, 1), (8, 8, 1), (16, 4, 1), (32, 3, 1), (5, 9, 1),
          (1, 40, 1), (48, 2, 1), (4, 4, 4), (3, 5, 7), (2, 1, 33), (17, 17, 1)]
GRIDS = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (5, 1, 1), (1, 3, 1), (2, 2, 1), (1, 1, 2), (2, 1, 3)]
PIECES = [Place(f".{type}s[{{}}]", type, 64 // type.bits) for type in (U64, I32, U16, I8)]

Lines = list[str]


@dataclass(frozen=True)
class Context:
    """Where a statement stands."""
    depth: int
    jumps: tuple[str, ...] = ()  # the statements that may leave it
    together: bool = False  # every thread of the block gets here, so there may be barriers
    in_kernel: bool = False

    def nested(self, *jumps: str) -> "Context":
        return replace(self, depth=self.depth - 1, jumps=self.jumps + jumps, together=False)


def block(head: str, body: Lines, tail: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *(f"    {line}" for line in body), f"}}{tail}"]


def members(text: str, fields: Sequence[Place]) -> list[Place]:
    return [replace(place, text=text + place.text) for place in fields]


def tables(text: str) -> list[Place]:
    return [Place(f"{text}{type}s[{{}}]", type, TABLE) for type in dict.fromkeys(TYPES)]


def see(a: Value) -> str:
    if a.type.real:
        return f"SEE(bits_of<{a.type.unsigned}>({a}));"
    return f"SEE(folded<u64>({a}));" if a.type.bits == 128 else f"SEE({a});"


class Kernel(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(Random(seed))
        self.seed = seed
        self.numbers = itertools.count()
        self.block = self.pick(*BLOCKS)
        self.size = math.prod(self.block)
        self.grid = self.pick(*(grid for grid in GRIDS if math.prod(grid) * self.size <= 640))
        self.threads = self.size * math.prod(self.grid)
        self.fields: list[Place] = []
        self.records: list[str] = []  # the kernel's variables of the type Record
        self.tile = self.pick(*TYPES)

    def name(self, stem: str) -> str:
        return f"{stem}_{next(self.numbers)}"

    def coordinates(self) -> list[Value]:
        found = [value(f"{name}.{axis}", U32, *((0, size - 1) if "Idx" in name else (size,)))
                 for name, shape in (("threadIdx", self.block), ("blockIdx", self.grid),
                                     ("blockDim", self.block), ("gridDim", self.grid))
                 for axis, size in zip("xyz", shape) if size > 1 or axis == "x"]
        return found + [each for each in found if each.text.startswith("thread")] * 2

    def expression(self, scope: Scope, type: Type) -> Value:
        return self.any(scope, type, self.pick(0, 1, 1, 2, 2, 3))

    def test(self, scope: Scope) -> Value:
        return self.any(scope, BOOL, self.pick(1, 1, 2))

    # Statements that any thread may run by itself.

    def observation(self, scope: Scope, _: Context) -> Lines:
        return [see(self.any(scope, self.pick(*TYPES), self.pick(1, 2, 3)))]

    def assignment(self, scope: Scope, _: Context) -> Lines:
        target = self.place(scope, self.variables(scope))
        sign = self.pick("", "", "", *("+*" if target.type.real else "^|&"))
        lines = [f"{target} {sign}= {self.expression(scope, target.type)};"]
        return lines + [see(target)] * self.chance(0.5)

    def declaration(self, scope: Scope, _: Context) -> Lines:
        name, type = self.name("v"), self.pick(*TYPES)
        first = self.expression(scope, type)
        lines = [f"{type} {name} = {first};"]
        if self.chance(0.25):
            lines = [f"{type} {name};", f"if ({self.test(scope)}) {name} = {first};",
                     f"else {name} = {self.operand(scope, type, 1)};"]
        scope.writable.append(Place(name, type))
        return lines

    def coordinate(self, scope: Scope, _: Context) -> Lines:
        first = self.affine(scope, self.pick(*INTEGERS)).to(self.pick(I32, U32, I64, *INTEGERS))
        scope.known.append(replace(first, text=self.name("c")))
        return [f"const {first.type} {scope.known[-1]} = {first};"]

    def array(self, scope: Scope, _: Context) -> Lines:
        name, type, length = self.name("a"), self.pick(*TYPES), self.pick(2, 3, 4, 7)
        items = ", ".join(str(self.operand(scope, type, 0)) for _ in range(self.pick(1, 2)))
        scope.writable.append(Place(f"{name}[{{}}]", type, length))
        return [f"{type} {name}[{length}] = {{{items}}};"]

    def union(self, scope: Scope, _: Context) -> Lines:
        name, first = self.name("u"), self.expression(scope, U64)
        scope.writable += self.random.sample(members(name, PIECES), 2)
        return [f"Pieces {name} = {{{{{first}}}}};"]

    def pointer(self, scope: Scope, _: Context) -> Lines:
        """To one of two variables, which may lie in different spaces."""
        if self.records and self.chance(0.6):
            name, test = self.name("p"), self.test(scope)
            scope.writable += members(f"(*{name})", [self.pick(*self.fields)])
            return [f"Record *{name} = {test} ? &{self.pick(*self.records)} : "
                    f"&{self.pick(*self.records)};"]
        name, type, test = self.name("p"), self.pick(*TYPES), self.test(scope)
        lines = [f"{type} {name}{side} = {self.operand(scope, type, 1)};" for side in "ab"]
        scope.writable += [Place(f"(*{name})", type), Place(f"{name}a", type)]
        return [*lines, f"{type} *{name} = {test} ? &{name}a : &{name}b;"]

    def branch(self, scope: Scope, context: Context) -> Lines:
        lines = block(f"if ({self.test(scope)})", self.statements(scope, context.nested()))
        if self.chance(0.4):
            lines += block("else", self.statements(scope, context.nested()))
        return lines

    def jump(self, scope: Scope, context: Context) -> Lines:
        return [f"if ({self.test(scope)}) {self.pick(*context.jumps)}"]

    def loop(self, scope: Scope, context: Context) -> Lines:
        """A few turns, with a second counter that may wrap."""
        inner, turn, type = scope.inner(), self.name("i"), self.pick(*INTEGERS)
        turns = self.index(scope, self.pick(3, 4, 6))
        other = value(self.name("j"), type)
        step = f"{other} = {arithmetic(other, '+', self.operand(scope, type, 0))}"
        inner.known += [value(turn, I32, 0, turns.high + 1), other] * 2
        body = self.statements(inner, context.nested("break;", "continue;"))
        head = f"{type} {other} = {self.affine(scope, type)};"
        if self.chance(0.3):
            return [head, f"int {turn} = 0;",
                    *block("do", body, f" while ({step}, {turn}++ < {turns});")]
        return [self.pick(head, head, head + "\n#pragma unroll 2", head + "\n#pragma unroll 1"),
                *block(f"for (int {turn} = 0; {turn} < {turns}; {turn}++, {step})", body)]

    def strided_loop(self, scope: Scope, context: Context) -> Lines:
        inner, name, type = scope.inner(), self.name("i"), self.pick(I32, U32, I64, U64)
        end = self.random.randint(1, 3 * self.threads)
        inner.known += [value(name, type, 0, end)] * 3
        return block(f"for ({type} {name} = id; {name} < {end}; {name} += {self.threads})",
                     self.statements(inner, context.nested("break;", "continue;")))

    def switch(self, scope: Scope, context: Context) -> Lines:
        first, body = self.pick(0, 0, -2, 1000), []
        selector = arithmetic(self.index(scope, 6).to(I32), "+", literal(first, I32))
        labels = [f"case {first + n}:" for n in range(6)] + ["default:"]
        for label in self.random.sample(labels, self.pick(2, 4, 5)):
            inner = replace(context.nested("break;"), depth=0)
            body += block(label, self.statements(scope, inner, 1), self.pick(" break;", ""))
        return block(f"switch ({selector})", body)

    def forward_goto(self, scope: Scope, context: Context) -> Lines:
        label = self.name("out")
        inner = replace(context.nested(*[f"goto {label};"] * 2), depth=context.depth)
        inner_lines = self.pick(self.loop, self.branch)(scope.inner(), inner)
        return [*block("", inner_lines + self.observation(scope, inner)), f"{label}:;"]

    def tangle(self, scope: Scope, context: Context) -> Lines:
        """A loop with two ways in."""
        top, middle, turn = self.name("top"), self.name("middle"), self.name("i")
        return [f"int {turn} = 0;", f"if ({self.test(scope)}) goto {middle};",
                *block(f"{top}:", self.statements(scope, context.nested(), 1)),
                *block(f"{middle}:", self.statements(scope, context.nested(), 1)),
                f"if (++{turn} < {self.index(scope, 4)}) goto {top};"]

    def store(self, scope: Scope, _: Context) -> Lines:
        name, type = self.pick(("bytes", U8), ("halves", U16), ("words", U32))
        slot = self.index(scope, SLOTS)
        index = f"id * {SLOTS} + {slot}" if name == "bytes" else \
            f"{slot} * {MAX_THREADS} + {'id' if name == 'words' else f'{self.threads - 1} - id'}"
        return [f"out->{name}[{index}] {self.pick('', '+')}= {self.expression(scope, type)};"]

    def atomic(self, scope: Scope, _: Context) -> Lines:
        function, name, type = self.pick(("Add", "sums", U64), ("Xor", "flips", U32),
                                         ("Max", "highs", I32), ("Min", "lows", I32))
        return [f"atomic{function}(&out->{name}[{self.index(scope, TOTALS)}], "
                f"{self.expression(scope, type)});"]

    def copy(self, scope: Scope, _: Context) -> Lines:
        source = self.pick(*self.records, f"fixed[{self.index(scope, 2)}]", "given")
        if self.chance(0.5):
            source = f"changed({source}, {self.expression(scope, I32)})"
        return [f"{self.pick(*self.records)} = {source};"]

    # Statements that the threads of a block run together.

    def exchange(self, scope: Scope, _: Context) -> Lines:
        name = self.name("v")
        slot = self.pick("rank", f"{self.size - 1} - rank", f"(rank + 5) % {self.size}")
        vote = self.pick("_count", "_or", "_and")
        return [f"const {self.tile} {name} = {self.expression(scope, self.tile)};",
                self.pick("__syncthreads();", f"SEE(__syncthreads{vote}({self.test(scope)}));"),
                f"tile[{slot}] = {name};", "__syncthreads();",
                see(value(f"tile[{self.index(scope, self.size)}]", self.tile))]

    def shuffle(self, scope: Scope, _: Context) -> Lines:
        type, mask = self.pick(I32, U32, I64, U64, F32, F64), self.name("m")
        offered, width = self.expression(scope, type), self.pick(2, 8, 32, 32)
        if self.size % 32 == 0 and self.chance(0.6):
            kind = self.pick("", "_up", "_down", "_xor")
            return [see(value(f"__shfl{kind}_sync(~0U, {offered}, {self.index(scope, width)}, "
                              f"{width})", type))]
        lanes = f"rank / 32 < {self.size // 32} ? ~0U : {(1 << self.size % 32) - 1}U"
        leader = self.pick(f"__ffs({mask}) - 1", f"31 - __clz({mask})")
        return [f"const u32 {mask} = __ballot_sync({lanes}, {self.test(scope)});", f"SEE({mask});",
                f"if ({mask} >> rank % 32 & 1) "
                + see(value(f"__shfl_sync({mask}, {offered}, {leader})", type))]

    def common_loop(self, scope: Scope, context: Context) -> Lines:
        inner, turn = scope.inner(), self.name("i")
        inner.known += [value(turn, I32, 0, 3)] * 2
        turns = self.pick("2", "blockIdx.x % 3", "n0 & 3")
        return block(f"for (int {turn} = 0; {turn} < ({turns}); {turn}++)",
                     self.statements(inner, replace(context, depth=context.depth - 1)))

    def statements(self, scope: Scope, context: Context, count: int = 0) -> Lines:
        kinds: list[Callable[[Scope, Context], Lines]] = [
            *[self.observation, self.assignment] * 4, self.declaration, self.coordinate, self.array,
            self.union, self.pointer]
        kinds += [self.jump] * 4 * bool(context.jumps)
        kinds += [self.store, self.store, self.atomic] * context.in_kernel
        kinds += [self.copy] * 2 * bool(self.records)
        kinds += [self.exchange, self.shuffle] * 2 * context.together
        if context.depth > 0:
            kinds += [*[self.branch, self.loop] * 2, self.switch, self.forward_goto, self.tangle]
            kinds += [self.strided_loop] * context.in_kernel + [self.common_loop] * context.together
        inner, lines = scope.inner(), []
        for _ in range(count or self.pick(1, 2, 2, 3)):
            declared = len(inner.writable)
            lines += self.pick(*kinds)(inner, context)
            if len(inner.writable) > declared:
                lines += self.assignment(inner, context)
        fresh = [self.place(inner, [place]) for place in inner.writable[len(scope.writable):]]
        return lines + [see(each) for each in fresh + inner.known[len(scope.known):]]

    # Declarations.

    def record_type(self) -> Lines:
        lines, initial = [], []
        for name in "abcde"[:self.pick(1, 3, 5)]:
            type, kind = self.pick(*TYPES), self.random.random()
            if kind < 0.35:
                type = self.pick(U8, I16, I32, U32, I64, U64)
                bits = self.random.randint(2, type.bits)
                lines.append(f"{type} {name} : {bits};")
                self.fields.append(Place(f".{name}", type))
                initial.append(str(self.random.getrandbits(bits - 1)))
            elif kind < 0.5:
                lines.append(f"{type} {name}[3];")
                self.fields.append(Place(f".{name}[{{}}]", type, 3))
                initial.append(f"{{{self.constant(type)}, {self.constant(type)}}}")
            elif kind < 0.6:
                lines.append(f"Pieces {name};")
                self.fields += members(f".{name}", self.random.sample(PIECES, 2))
                initial.append(f"{{{{{self.constant(U64)}}}}}")
            else:
                lines.append(f"{type} {name};")
                self.fields.append(Place(f".{name}", type))
                initial.append(str(self.constant(type)))
        first = f"{{{', '.join(initial)}}}"
        return [*block("struct Record", lines, ";"), f"const Record FIRST = {first};",
                f"__constant__ Record fixed[2] = {{{first}, {{}}}};",
                f"__device__ Record stored[{self.threads}];"]

    def qualifier(self) -> str:
        return "static __device__ " + self.pick("__noinline__ ", "__forceinline__ ", "")

    def changer(self) -> Lines:
        scope = Scope([value("n", I32), *self.coordinates()], tables("constants."),
                      members("r", self.fields))
        return block(f"{self.qualifier()}Record changed(Record r, i32 n)",
                     ["u64 hash = 0;", *self.assignment(scope, Context(0)), "return r;"])

    def function(self, name: str, result: Type, types: Sequence[Type], recurses: bool) -> Lines:
        places = [Place(f"x{n}", type) for n, type in enumerate(types)]
        scope = Scope([value("n", I32, 0, 3), *self.coordinates()], tables("constants."), places)
        hashed = self.convert(value("hash", U64), result)
        body = ["u64 hash = n;",
                *self.statements(scope, Context(1, (f"return {hashed};",)), self.pick(1, 2))]
        if recurses:
            arguments = "".join(f", {self.any(scope, type, 1)}" for type in types)
            body.append(f"if (n) {see(value(f'{name}(n - 1{arguments})', result))}")
        body += [see(self.place(scope, [place])) for place in places]
        body.append(f"return hash & 1 ? {hashed} : {self.expression(scope, result)};")
        parameters = "".join(f", {place.type} {place.text}" for place in places)
        qualifier = "static __device__ " if recurses else self.qualifier()
        return block(f"{qualifier}{result} {name}(i32 n{parameters})", body)

    def functions(self, scope: Scope) -> Lines:
        """Of one signature, so that a pointer may choose between them."""
        result, types = self.pick(*TYPES), [self.pick(*TYPES) for _ in range(self.pick(1, 2, 3))]
        names = ["f", "g"][:self.pick(1, 2)]

        def call(scope: Scope) -> Value:
            callee = self.pick(*names)
            if len(names) > 1 and self.chance(0.6):
                callee = self.pick(f"({self.any(scope, BOOL, 0)} ? f : g)",
                                   f"callees[{self.index(scope, 2)}]")
            arguments = [self.index(scope, 4), *(self.operand(scope, type, 0) for type in types)]
            return value(f"{callee}({', '.join(map(str, arguments))})", result)

        scope.calls.append(call)
        lines = [line for name in names
                 for line in self.function(name, result, types, self.chance(0.15))]
        return lines + ["__device__ decltype(&f) callees[] = {f, g};"] * (len(names) > 1)

    def with_records(self, scope: Scope) -> Lines:
        """The kernel's own in each space that it can write, and two that it can only read."""
        self.records = ["mine", *self.pick(["stored[id]"], ["cells[rank]"],
                                           ["stored[id]", "cells[rank]"])]
        scope.readable += members("given", self.fields) + members("fixed[id & 1]", self.fields)
        for record in self.records:
            scope.writable += members(record, self.fields)
        return [f"__shared__ Record cells[{self.size}];", "Record mine = given;",
                *(f"{record} = fixed[id % 2];" for record in self.records[1:])]

    def with_tile(self, scope: Scope) -> Lines:
        first = self.expression(scope, self.tile)
        scope.readable += [Place("tile[{}]", self.tile, self.size)] * 8
        return [f"__shared__ {self.tile} tile[{self.size}];", f"tile[rank] = {first};",
                "__syncthreads();"]

    def body(self, scope: Scope) -> Lines:
        """A thread may return early only once the barriers are behind it."""
        lines = ["const u32 rank = RANK(threadIdx, blockDim);",
                 f"const i32 id = RANK(blockIdx, gridDim) * {self.size} + rank;", "u64 hash = 0;"]
        if self.fields:
            lines += self.with_records(scope)
        if together := self.chance(0.4):
            lines += self.with_tile(scope)
        lines += block("", self.statements(scope, Context(2, (), together, True), 3))
        leave = "{ out->hashes[id] = ~hash; return; }"
        lines += self.statements(scope, Context(1, (leave,), False, True), self.pick(1, 2))
        last = self.random.sample(scope.writable, min(5, len(scope.writable)))
        return [*lines, *(see(self.place(scope, [each])) for each in last),
                "out->hashes[id] = hash;"]

    def text(self) -> Lines:
        types = [self.pick(*INTEGERS), self.pick(*INTEGERS), self.pick(*TYPES)]
        known = [*self.coordinates(), value("n0", types[0]), value("n1", types[1]),
                 value("rank", U32, 0, self.size - 1), value("id", I32, 0, self.threads - 1)]
        scope = Scope(known, tables("in->") + tables("constants."), [Place("n2", types[2])],
                      has_far=True)
        arguments = {f"const Tables *{self.pick('', '__restrict__ ')}in": "device_tables",
                     "Results *out": "device_results", "Far far": "far",
                     **{f"{type} n{n}": str(self.constant(type)) for n, type in enumerate(types)}}
        lines = self.functions(scope) if self.chance(0.4) else []
        if self.chance(0.4):
            lines += self.record_type() + self.changer()
            arguments["Record given"] = "FIRST"
        lines += block(f"__global__ void kernel({', '.join(arguments)})", self.body(scope))
        lines += block("void run()", [f"LAUNCH(kernel, dim3{self.grid}, dim3{self.block}, "
                                      f"{', '.join(arguments.values())});",
                                      f"report({self.seed});"])
        return block(f"namespace kernel{self.seed}", lines)


def source(seeds: Sequence[int]) -> str:
    """A program that prints a line for each kernel: its seed and a digest of its results."""
    calls = [f"kernel{seed}::run();" for seed in seeds]
    return "\n".join([(HERE / "host_gpu.h").read_text(), (HERE / "kernels.h").read_text(),
                      *(line for seed in seeds for line in Kernel(seed).text()),
                      *block("static void run_all()", calls), ""])
