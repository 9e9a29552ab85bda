// What a program's types tell the emulator, so that a diagnosis can say "1000 floats".
#pragma once

#include <stddef.h>

#include <type_traits>

// The emulator's own inline code is not the program's, so its loads and stores go unchecked.
#define CUDA_EMULATOR_UNCHECKED __attribute__((no_sanitize("thread"), noinline))

// A template, so that a C library or a program that has its own function of the name wins.
#define CUDA_EMULATOR_FUNCTION(signature, result) \
    template <class = void>                       \
    signature {                                   \
        return result;                            \
    }

namespace cuda_emulator {

struct Element {
    const char* signature = nullptr;  // Holds the type's name after "T = ".
    size_t size = 0;                  // 0 when unknown.
    size_t alignment = 1;
    bool is_floating = false;
    size_t row = 0;  // The last extent of an array of arrays.
};

template <class T>
constexpr const char* signature_of() {
    return __PRETTY_FUNCTION__;
}

template <class T>
constexpr Element element_of() {
    using Item = std::remove_cv_t<std::remove_all_extents_t<T>>;
    if constexpr (std::is_object_v<Item> && requires { sizeof(Item); }) {
        return {signature_of<Item>(), sizeof(Item), alignof(Item), std::is_floating_point_v<Item>,
                std::rank_v<T> < 2 ? 0 : std::extent_v<T, std::rank_v<T> - 1>};
    } else {
        return {};
    }
}

}  // namespace cuda_emulator
