"""The cache never serves a stale or damaged program."""
import os
import time

from support import CommandTest


class CacheTest(CommandTest):
    def check(self, output, compiles=True, **options):
        done = self.cusim("run", "-v", *self.words, **options)
        self.assertEqual((done.stdout, "-emit-llvm" in done.stderr), (output, compiles))


class Stale(CacheTest):
    """The sources are C, which takes the same way through the cache in a tenth of the time."""

    def program(self, text, *flags):
        self.write("src/a.c", f'int printf(const char *, ...);\n{text}\n'
                              'int main(void) { printf("%d", N); }\n')
        self.words = [*flags, "src/a.c"]

    def test_a_header_that_hides_another(self):
        self.program('#include "sub/n.h"', "-Iabsent", "-Inear", "-isystem", "far",
                     "-Xcompiler", "-iquote,quoted")
        self.write("near/other.h", "")
        for value, folder in enumerate(["far", "near", "absent", "quoted", "src"]):
            self.write(f"{folder}/sub/n.h", f"#define N {value}\n")
            self.check(str(value))
        self.write("src/unrelated.h", "")
        self.check("4", compiles=False)
        (self.folder / "src/sub/n.h").unlink()
        self.check("3")

    def test_files_and_folders_old_enough_to_be_known_by_their_times(self):
        changes = ["edited/far/n.h", "hidden/near/n.h", "linked/target/n.h"]
        for change in changes:
            top = change.split("/")[0]
            self.write(f"{top}/far/n.h", "#define N 1\n")
            self.write(f"{top}/near/other.h", "")
        (self.folder / "linked/near/n.h").symlink_to("../target/n.h")
        time.sleep(3)
        for change in changes:
            top = change.split("/")[0]
            self.program("#include <n.h>", f"-I{top}/near,{top}/far")
            self.check("1")
            self.check("1", compiles=False)
            before = (self.folder / top / "far/n.h").stat()
            os.utime(self.write(change, "#define N 2\n"),
                     ns=(before.st_atime_ns, before.st_mtime_ns))
            self.check("2")

    def test_other_ways_to_seek_a_header(self):
        self.program("""
            #define NAME "computed.h"
            #include NAME
            #include <next.h>
            #if __has_include(<optional.h>)
            #define OPTIONAL 100
            #else
            #define OPTIONAL 0
            #endif
            #define N (FIRST + OPTIONAL + NEXT + COMPUTED)""", "-Ia,b,c", "-include", "first.h")
        self.write("a/next.h", "#include_next <next.h>\n")
        for name in ("next", "computed", "first"):
            self.write(f"c/{name}.h", f"#define {name.upper()} 0\n")
        self.check("0")
        for path, text, output in [("src/computed.h", "#define COMPUTED 1\n", "1"),
                                   ("b/next.h", "#define NEXT 10\n", "11"),
                                   ("b/optional.h", "", "111"),
                                   ("first.h", "#define FIRST 1000\n", "1111")]:
            self.write(path, text)
            self.check(output)
        self.check("1111", compiles=False)

    def test_libraries(self):
        self.program("int n(void);\n#define N n()", "-Lnear", "-Lfar", "-ln",
                     "-Xlinker", "-rpath,near")
        for value, kind, path in [(1, "-lib", "far/libn.a"), (2, "-lib", "far/libn.a"),
                                  (3, "-lib", "near/libn.a"), (4, "-shared", "near/libn.so")]:
            self.write("n.c", f"int n(void) {{ return {value}; }}\n")
            self.write(path, "")
            self.execute("cusim-cc", kind, "n.c", "-o", path)
            self.check(str(value))
        self.check("4", compiles=False)

    def test_links_variables_and_options_files(self):
        self.program("#include <n.h>\n#define N (H + M)", "-optf", "flags")
        self.write("flags", "-DM=10")
        for value in "12":
            self.write(f"v{value}/n.h", f"#define H {value}\n")
        link = self.folder / "current"
        link.symlink_to("v1")
        self.check("11", env={"CPATH": "current"})
        link.unlink()
        link.symlink_to("v2")
        self.check("12", env={"CPATH": "current"})
        self.check("11", env={"CPATH": "v1"})
        self.write("flags", "-DM=20")
        self.check("21", env={"CPATH": "v1"})
        self.check("31", env={"CPATH": "v1", "NVCC_APPEND_FLAGS": "-UM -DM=30"})

    def test_what_cannot_be_traced_is_built_each_time(self):
        for text in ["#define N (int)sizeof __TIME__",
                     "#define H <h.h>\n#if !__has_include(H)\n#define N 9\n#endif"]:
            self.program(text)
            self.check("9")
            self.check("9")


class Damaged(CacheTest):
    def entries(self):
        return sorted((self.folder / "cache").iterdir(), key=lambda path: path.stat().st_size)

    def check_in_own_cache(self, output, compiles=True):
        self.check(output, compiles, env={"CUSIM_CACHE": self.folder / "cache"})

    @staticmethod
    def flip(path):
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)

    def test_each_entry_of_a_program(self):
        self.write("a.c", 'int puts(const char *);\nint main(void) { puts("fine"); }\n')
        self.words = ["a.c"]
        self.check_in_own_cache("fine\n")
        entries = self.entries()
        self.assertEqual(len(entries), 3)
        for damage in (self.flip, lambda path: os.truncate(path, path.stat().st_size // 2),
                       lambda path: path.chmod(0o600)):
            for entry in entries:
                damage(entry)
                done = self.cusim("run", "a.c", env={"CUSIM_CACHE": self.folder / "cache"})
                self.assertEqual(done.stdout, "fine\n")
        self.check_in_own_cache("fine\n", compiles=False)

    def test_precompiled_headers(self):
        self.write("a.cu", 'int main() { printf("%d", N); }\n')
        self.words = ["-DN=1", "a.cu"]
        self.check_in_own_cache("1")
        *_, first, second = self.entries()
        self.flip(first)
        os.truncate(second, 4096)
        done = self.cusim("run", "-v", "-DN=2", "a.cu", env={"CUSIM_CACHE": self.folder / "cache"})
        self.assertEqual((done.stdout, done.stderr.count("-emit-pch")), ("2", 2))
