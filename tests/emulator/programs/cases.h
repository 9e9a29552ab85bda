// Many small programs in one file: the first argument names the CASE to run.
//
// A line marked `// <- LEVEL KIND` must get that diagnosis first. Words after the kind must be in
// its text, and words after a "!" must not. A case, or a file without cases, that has no mark must
// print "ok" and nothing else may be said of it. The marks are model-labelled.
#pragma once
#include <cstdio>
#include <map>
#include <string>
#include <vector>

inline std::map<std::string, bool (*)()> cases;
#define CASE(name) \
    static bool name(); \
    static const bool name##_listed = (cases[#name] = name); \
    static bool name()

// A device array that holds `value` everywhere.
template <class T>
struct Array {
    T* p = nullptr;
    size_t n;
    explicit Array(size_t n, T value = T()) : n(n) {
        cudaMalloc(&p, n * sizeof(T));
        cudaMemcpy(p, std::vector<T>(n, value).data(), n * sizeof(T), cudaMemcpyHostToDevice);
    }
    Array(const Array&) = delete;
    ~Array() { cudaFree(p); }
    std::vector<T> fetch() const {
        std::vector<T> host(n);
        cudaMemcpy(host.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost);
        return host;
    }
    bool all(T value) const { return fetch() == std::vector<T>(n, value); }
};

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

static __global__ void plus_one(int* v, int n) {
    if (INDEX < n) v[INDEX] += 1;
}

int main(int, char** argv) {
    const bool good = cases.at(argv[1])();
    std::puts(good ? "ok" : "wrong");
    return good ? 0 : 1;
}
