"""Random host programs: one of Csmith's, run on the host and as a kernel, among pieces of C++."""
import functools
import re
import tempfile
from pathlib import Path
from random import Random
from typing import Sequence

from .building import build_for_host, output_of
from .expressions import I8, I16, I32, I64, U8, U16, U32, U64, Expressions

HERE = Path(__file__).parent
CSMITH = ["csmith", "--lang-cpp", "--cpp11", "--concise", "--no-argc", "--no-packed-struct",
          "--max-funcs", "3", "--max-block-depth", "3", "--max-expr-complexity", "6",
          "--max-array-dim", "2", "--max-array-len-per-dim", "4", "--max-struct-fields", "5"]
FUEL = 5000  # turns of loops, past which a program counts as endless and another is drawn
ATTEMPTS = 100

# Among them are the strings that the compiler also makes, to register kernels and variables.
TEXTS = ['""', '""', '"\\n"', '"\\0"', '"\\0\\0\\0"', '"a\\0b"', '"run"', '"kernel"', '"counter"',
         '"_Z5scaleIiEvPT_S0_i"', '"cusim"', '"<<<1, 1>>>"', '"\\"\\\\"', '"\\xc3\\xa9\\xff"',
         'R"(\\n "<<< )"', '"__shared__ int x;"', '"/* */ //"', '"g_2"', "__func__"]

# In these, T is an integer type, N a count, K a constant, S a string, and ID a fresh name.
PIECES = [
    "say_text(S); say_text(S);",
    'say("[%s]", std::string(seed % 2 ? "x" : "").append(N % 3, \'y\').c_str());',
    "static const char *const ID[] = {S, S, S}; "
    'for (const char *each : ID) say("%llx", digest(each, strlen(each)));',
    "say_text(L\"\"); say_text(u\"\"); say_text(L\"wide\");",
    'static Witness ID(seed, "local static"); static thread_local T n = K; say("%llx", u64(n));',
    'try { Witness ID(seed, ""); T *p; cudaMalloc(&p, N * sizeof(T)); cudaFree(p); '
    'if (seed) throw std::runtime_error(S); } '
    'catch (const std::exception &e) { say("%zu", strlen(e.what())); }',
    'try { std::vector<int>(N).at(seed + N); } catch (const std::out_of_range &) { say("at"); }',
    "std::vector<T> v; for (int i = 0; i < N; i++) v.push_back(mix(i + u64(K))); T *p; "
    "cudaMalloc(&p, N * sizeof(T)); cudaMemcpy(p, v.data(), N * sizeof(T), cudaMemcpyDefault); "
    "scale_and_wait<T>(p, K, N); cudaMemcpy(v.data(), p, N * sizeof(T), cudaMemcpyDefault); "
    'cudaFree(p); say("%llx", digest(v.data(), N));',
    "std::map<std::string, int> m = {{S, 1}, {S, 2}}; m[S] += N; "
    'for (auto &[text, n] : m) say("%zu %d", text.size(), n);',
    "T *p; ALLOCATE(&p, N * sizeof(T)); for (int i = 0; i < N; i++) p[i] = mix(i); "
    "scale_and_wait<T>(p, K, N); std::reverse(p, p + N); memmove(p, p + N / 3, N / 2 * sizeof(T)); "
    'std::fill_n(p, N / 4, K); scale_and_wait<T>(p, K, N); say("%llx", digest(p, N)); RELEASE(p);',
    "int *p; ALLOCATE(&p, N * sizeof(int)); memset(p, 90, N * sizeof(int)); "
    'scale_and_wait<int>(p, K, N); std::sort(p, p + N); say("%llx", digest(p, N)); RELEASE(p);',
    "T *p; ALLOCATE(&p, sizeof(T)); *p = K; std::thread workers[2]; for (auto &each : workers) "
    "each = std::thread(add_many<T>, p, N); for (auto &each : workers) each.join(); "
    'scale_and_wait<T>(p, K, 1); say("%llx", u64(*p)); RELEASE(p);',
    "std::thread(scale_and_wait<int>, managed, K, 3).join(); "
    'managed[N % 3] ^= K; say("%llx", digest(managed, 3));',
    "int n = K; cudaMemcpyToSymbol(counter, &n, sizeof n); LAUNCH(halve, 1, 1, N); "
    'cudaMemcpyFromSymbol(&n, counter, sizeof n); say("%d", n);',
    'volatile double x = K; say("%a %La %a", x / N + 0.1, x / 3.0L, sqrt(fabs(x)) * float(x));',
]
GLOBALS = """
static Witness witness(SEED, "global");
__device__ int counter;
__managed__ int managed[3] = {1, 2, 3};
__global__ void halve(int more) { counter = counter / 2 + more; }
"""


class Pieces(Expressions):
    def piece(self) -> str:
        type = self.pick(I8, U8, I16, U16, I32, U32, I64, U64)
        allocate, release = self.pick(("cudaMallocHost", "cudaFreeHost"),
                                      ("cudaMallocManaged", "cudaFree"))
        words = {"T": type, "N": self.pick(1, 3, 8, 33, 200), "ID": "object",
                 "ALLOCATE": allocate, "RELEASE": release}

        def fill(match: re.Match) -> str:
            word = match[0]
            return str(self.pick(*TEXTS) if word == "S" else
                       self.constant(type) if word == "K" else words.get(word, word))

        return re.sub(r"\b[A-Z]+\b", fill, self.pick(*PIECES))


@functools.lru_cache(maxsize=1000)
def csmith(number: int) -> str:
    """Its main() becomes `u64 checksum_of()`."""
    with tempfile.TemporaryDirectory() as folder:  # it leaves a file where it runs
        text = "\n".join(output_of(*CSMITH, "--seed", number, cwd=Path(folder)))
    text = re.sub(r"#include.*|static long __undefined;|(\w+_main_begin|crc32_gentab).*", "", text)
    text = text.replace("int main (void)\n{", "static u64 checksum_of()\n{ u64 checksum = 0;")
    return re.sub(r"platform_main_end\(.*", "return checksum;", text)


def on_device(text: str) -> str:
    text = re.sub(r"^static const (?=[^*(=]*=)", "__constant__ const ", text, flags=re.M)
    return re.sub(r"^(?=static |.*& operator=)", "__device__ ", text, flags=re.M)


def with_fuel(text: str) -> str:
    text = re.sub(r"(for \([^;]*;)", r"\1 spend_fuel() &&", text)
    return re.sub(r"(goto \w+;)", r"{ spend_fuel(); \1 }", text)


def whole(parts: list[str], calls: list[str]) -> str:
    headers = [(HERE / name).read_text() for name in ("host_gpu.h", "csmith_support.h")]
    return "\n".join([*headers, *parts, "int main() {", *calls, "}\n"])


def ending(numbers: Sequence[int]) -> list[int]:
    """Those of Csmith's programs that end soon."""
    source = whole([f"namespace p{n} {{{with_fuel(csmith(n))}}}" for n in numbers],
                   [f'try {{ fuel = {FUEL}; p{n}::checksum_of(); puts("{n}"); }} '
                    "catch (Endless) {}" for n in numbers])
    with tempfile.TemporaryDirectory() as folder:
        return list(map(int, output_of(build_for_host(source, Path(folder)))))


def program(seed: int, text: str) -> str:
    pieces = Pieces(Random(seed))
    steps = [pieces.piece() for _ in range(5)]
    steps += ['say("host %llx", host::checksum_of());',
              "LAUNCH(kernel, 1, 1); cudaDeviceSynchronize();"]
    pieces.random.shuffle(steps)
    return "\n".join([
        f"namespace program{seed} {{", GLOBALS.replace("SEED", str(seed)),
        f"namespace host {{{text}}}", f"namespace device {{{on_device(text)}}}",
        f'__global__ void kernel() {{ printf("{seed} device %llx\\n", device::checksum_of()); }}',
        "void run() {", f"    seed = {seed};", *(f"    {{ {step} }}" for step in steps), "}}"])


def source(seeds: Sequence[int]) -> str:
    texts: dict[int, str] = {}
    for attempt in range(ATTEMPTS):
        if wanted := [seed * ATTEMPTS + attempt for seed in seeds if seed not in texts]:
            texts |= {number // ATTEMPTS: csmith(number) for number in ending(wanted)}
    parts = [(HERE / "programs.h").read_text(), *(program(seed, texts[seed]) for seed in seeds)]
    return whole(parts, [f"    program{seed}::run();" for seed in seeds])


def flags(seed: int) -> list[str]:
    return Random(seed).choice([[], [], ["-O0"], ["-O3"], ["-g"], ["-O1", "-rdc=true"]])
