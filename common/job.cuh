// The arrays that lessons 01 to 05 set up by hand, and the proof that timed work was really done.
#pragma once

#include <algorithm>
#include <vector>

#include "common/arrays.h"
#include "common/check.cuh"

// The three arrays of one side: the host's, or the GPU's.
struct Arrays {
    float *a, *b, *c;
};

class Job {
public:
    // The host gets random inputs. Its c, and all three of the GPU's arrays, start as NaN.
    explicit Job(size_t n) : a(random_floats(n, 1)), b(random_floats(n, 2)), c(n, NAN) {
        host = {a.data(), b.data(), c.data()};
        for (float** array : {&gpu.a, &gpu.b, &gpu.c}) {
            CUDA_CHECK(cudaMalloc(array, bytes()));
            wipe(*array);
        }
    }
    ~Job() {
        for (float* array : {gpu.a, gpu.b, gpu.c}) CUDA_CHECK(cudaFree(array));
    }
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    // Puts the inputs on the GPU, for work that starts there.
    void upload() {
        CUDA_CHECK(cudaMemcpy(gpu.a, host.a, bytes(), cudaMemcpyHostToDevice));
        CUDA_CHECK(cudaMemcpy(gpu.b, host.b, bytes(), cudaMemcpyHostToDevice));
    }

    // Ends the program unless `result` is a with b added `adds` times. Then it wipes the result,
    // so that the next work cannot live off it. After a result on the host, the inputs on the GPU
    // go too: the next trip must bring its own.
    void verify(float* result, int adds = 1) {
        const bool on_gpu = result == gpu.c;
        if (on_gpu) CUDA_CHECK(cudaMemcpy(host.c, gpu.c, bytes(), cudaMemcpyDeviceToHost));
        float* values = on_gpu ? host.c : result;
        const auto expected = [&](size_t i) {
            float sum = host.a[i];
            for (int k = 0; k < adds; k++) sum += host.b[i];
            return sum;
        };
        if (!all_match({values, c.size()}, expected)) std::exit(1);
        std::fill_n(values, c.size(), NAN);
        wipe(gpu.c);
        if (on_gpu) return;
        wipe(gpu.a);
        wipe(gpu.b);
    }

    Arrays host{}, gpu{};

private:
    [[nodiscard]] size_t bytes() const { return c.size() * sizeof(float); }

    void wipe(float* on_gpu) {
        CUDA_CHECK(cudaMemset(on_gpu, 0xff, bytes()));
        CUDA_CHECK(cudaDeviceSynchronize());
    }

    std::vector<float> a, b, c;
};
