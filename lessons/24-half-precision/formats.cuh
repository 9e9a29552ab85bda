#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>

// What becomes of a few numbers in the type T. These types work on the host too.
template <class T>
void print_format(const char* name) {
    T sum = T(0.0F);
    for (int i = 0; i < 4096; i++) sum = T(float(sum) + 1);  // It is rounded after each addition.
    std::printf("%-6s", name);
    for (const float x : {1.0F / 3, 257.0F, 70000.0F, 1e-8F}) std::printf("%14.7g", float(T(x)));
    std::printf("%14.7g\n", float(sum));
}

inline void print_formats() {
    std::printf("%20s%14s%14s%14s%14s\n", "1/3", "257", "70000", "1e-8", "4096 ones");
    print_format<float>("float");
    print_format<__half>("half");
    print_format<__nv_bfloat16>("bf16");
}
