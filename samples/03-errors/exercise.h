// Marks the exercise of lesson 3 with a good launch, a refused one and one that fails on the way.
#include "../course.h"

#include <cassert>

__global__ void require_positive(int number) {
    assert(number > 0);
}

cudaError_t launch(int threads, int number);

int expect(const char *name, cudaError_t status, bool should_fail) {
    bool wrong = (status != cudaSuccess) != should_fail;
    printf("%s: %s, which is %s\n", name, cudaGetErrorName(status), wrong ? "wrong" : "correct");
    return wrong;
}

int main() {
    int wrong = expect("a good launch", launch(1, 7), false);
    wrong += expect("too many threads", launch(2048, 7), true);
    wrong += expect("a failed assertion", launch(1, -7), true);
    return wrong != 0;
}
