"""Device code that spans files and libraries."""
from support import CommandTest

COMMON = """
    static __device__ __noinline__ int own() { return OWN; }
    static __device__ int mine = OWN;
    namespace { __constant__ int hidden = OWN; }
    static __global__ void report() { printf("%d %d %d\\n", own(), mine, hidden); }
    template <class T> __global__ void show() { printf("%d\\n", mine); }
    template <class T> __device__ T tally;
    inline __device__ int &counter() { static int n; return n; }
    static void set_and_report(int value) {
        cudaMemcpyToSymbol(mine, &value, sizeof value);
        report<<<1, 1>>>();
    }
    """


class Linking(CommandTest):
    def test_functions_and_variables_in_libraries(self):
        self.write("common.cuh", COMMON)
        self.write("main.cu", """
            #define OWN 1
            #include "common.cuh"
            template <class T> __device__ T doubled(T);
            __device__ int (*choose())(int);
            extern "C" __device__ int from_shared();
            extern __constant__ int table[2];
            extern __managed__ int result;
            __device__ int nowhere();
            __device__ int never_called() { return nowhere(); }
            __global__ void k() {
                tally<int>++, counter()++;
                result = doubled(choose()(table[1])) + from_shared();
                printf("%d %d\\n", tally<int>, counter());
            }
            void other();
            int main() {
                k<<<1, 1>>>();
                set_and_report(10);
                other();
                cudaDeviceSynchronize();
                printf("%d\\n", result);
            }""")
        self.write("other.cu", """
            #define OWN 2
            #include "common.cuh"
            __device__ int deepest(int);
            __device__ int (*choose())(int) { tally<int>++, counter()++; return deepest; }
            void other() { set_and_report(20); }""")
        self.write("functions.cu", """
            template <class T> __device__ T doubled(T x) { return 2 * x; }
            template __device__ int doubled(int);
            __device__ int deepest(int x) { return x + 100; }""")
        self.write("variables.cu", "__constant__ int table[2] = {3, 4};\n__managed__ int result;\n")
        self.write("shared.cu", 'extern "C" __device__ int from_shared() { return 1000; }\n')
        self.execute("cusim-cc", "-rdc=true", "-lib", "functions.cu", "variables.cu")
        self.execute("cusim-cc", "-rdc=true", "-shared", "shared.cu", "-o", "libs.so")
        self.execute("cusim-cc", "-rdc=true", "a.a", "main.cu", "other.cu", "-L.", "-ls",
                     "-Xlinker", "--gc-sections,-rpath,.")
        for mode in ("--check", "--no-check"):
            self.assertEqual(self.cusim("run", mode, "./a.out").stdout,
                             "2 2\n1 10 1\n2 20 2\n1208\n")

    def test_each_file_is_a_program_of_its_own_without_rdc(self):
        self.write("common.cuh", COMMON + """
            __device__ int same_name() { return OWN; }
            static __global__ void count() { printf("%d\\n", ++tally<int> + ++counter()); }
            static void launch() { show<int><<<1, 1>>>(); count<<<1, 1>>>(); }
            """)
        self.write("a.cu", '#define OWN 1\n#include "common.cuh"\nvoid b();\n'
                           "int main() { launch(); b(); cudaDeviceSynchronize(); }\n")
        self.write("b.cu", '#define OWN 2\n#include "common.cuh"\nvoid b() { launch(); }\n')
        self.assertEqual(self.cusim("run", "a.cu", "b.cu").stdout, "1\n2\n2\n2\n")

    def test_missing_and_repeated_definitions_do_not_link(self):
        self.write("a.cu", """
            __device__ int twice(int);
            __device__ int through(int x) { return twice(x); }
            __global__ void k(int *p) { *p = through(*p); }
            int main() {}""")
        self.write("b.cu", "__device__ int twice(int x) { return 2 * x; }\n")
        self.execute("cusim-cc", "-dc", "a.cu", "b.cu")
        self.assertIn("undefined reference to `twice(int)' in device code",
                      self.execute("cusim-cc", "a.o", status=2).stderr)
        self.assertIn("multiple definition of `twice(int)' in device code",
                      self.execute("cusim-cc", "a.o", "b.o", "b.o", status=2).stderr)
