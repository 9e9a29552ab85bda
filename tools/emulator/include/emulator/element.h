// What a program's types tell the emulator, so that a diagnosis can say "1000 floats".
#pragma once

#include <stddef.h>

#include <type_traits>

// With no lines of its own, its instructions count as the caller's.
#define CUDA_EMULATOR_INLINE __attribute__((device, always_inline, nodebug)) inline

// A template, so that a C library or a program that has its own function of the name wins.
#define CUDA_EMULATOR_FUNCTION(signature, result) \
    template <class = void>                       \
    signature {                                   \
        return result;                            \
    }

namespace cuda_emulator {

struct Element {
    const char* name;  // Or else a signature that holds it after "T = ".
    size_t size;       // 0 when unknown.
    size_t row;        // The last extent of an array of arrays.
};

template <class T, size_t size = sizeof(T)>
constexpr size_t known_size(T*) {
    return size;
}
constexpr size_t known_size(const volatile void*) { return 0; }

template <class T>
const char* signature_of() {
    return __PRETTY_FUNCTION__;
}

template <class T>
Element element_of() {
    using Item = typename std::remove_cv<typename std::remove_all_extents<T>::type>::type;
    return {signature_of<Item>(), known_size(static_cast<Item*>(nullptr)),
            std::rank<T>::value < 2 ? 0 : std::extent<T, unsigned(std::rank<T>::value - 1)>::value};
}

}  // namespace cuda_emulator
