// What kernels see, and what the rewriter turns launches, kernels and device variables into.
#pragma once

#include <new>

#include "element.h"
#include "marks.h"
#include "types.h"
#include "vectors.h"

// A thread never sees these change, and reads of constants need no check. The runtime defines
// them as variables under the same link names. g++ would not take a dim3 for a constant.
extern __thread const uint3 threadIdx __asm__("cuda_emulator_thread_index");
extern __thread const uint3 blockIdx __asm__("cuda_emulator_block_index");
extern __thread const uint3 blockDim __asm__("cuda_emulator_block_size");
extern __thread const uint3 gridDim __asm__("cuda_emulator_grid_size");
constexpr int warpSize = 32;

void __threadfence();
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
long long clock64();
void __nanosleep(unsigned nanoseconds);
[[noreturn]] void __trap();

// Each kernel declares a type of this name. Other code finds this one.
struct __kernel;

namespace cuda_emulator {

struct CallStack;
// Notes the line where a launch begins. g++ places a constructor's call where it ends.
void mark_launch();

// `k<<<g, b>>>(x)` becomes `(Configuration(g, b), k(x))`. The kernel's body picks it up.
struct Configuration {
    Configuration(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
    Configuration(const Configuration&) = delete;
    Configuration& operator=(const Configuration&) = delete;
    ~Configuration();

    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    const CallStack* site;
    Configuration* outer;
    bool used = false;
};

struct Parameter {
    const char* name = nullptr;
    const void* pointer = nullptr;
    Element element;
    bool restricted = false;
};

template <class T>
CUDA_EMULATOR_UNCHECKED Parameter parameter(const char* name, T* pointer, bool restricted = false) {
    return {name, (const void*)pointer, element_of<T>(), restricted};
}
inline Parameter parameter(const char*, ...) { return {}; }

// A struct, such as a matrix, names the array that its first member points to.
template <class T>
CUDA_EMULATOR_UNCHECKED Parameter holder(const char* name, const T& value) {
    Parameter found{name};
    if constexpr (std::is_class_v<T> && alignof(T) == alignof(void*))
        __builtin_memcpy(&found.pointer, __builtin_addressof(value), sizeof(void*));
    return found;
}

// What is known of a kernel before it runs.
struct Facts {
    size_t static_shared_bytes = 0;  // Those that its own body declares.
    size_t most_threads = 0;         // From __launch_bounds__; 0 without.
    bool has_guard = false;          // Its body compares an index with something.
};
template <class Tag>
inline Facts facts_of;
template <class Tag, class Declaration, size_t bytes>
inline const size_t counted = facts_of<Tag>.static_shared_bytes += bytes;
// Whether the kernel was called only to tell its facts. It then touches no argument.
bool tell_facts(Facts& facts, size_t most_threads, bool has_guard);

struct Kernel {
    const char* name;
    const Facts& facts;
    void (*run)(void* arguments);
    const void* arguments;
    size_t argument_bytes;
    const Parameter* parameters;
    size_t parameter_count;
};
void launch(const Kernel& kernel);

// A kernel's body becomes a lambda that holds the arguments. As on a GPU, each thread gets a copy
// of their bytes, and no thread constructs or destroys them.
template <class Tag, class MakeBody, class... Parameters>
void enqueue(const char* name, size_t most_threads, bool has_guard, MakeBody make_body,
             Parameters... described) {
    using Body = decltype(make_body());
    static_assert(sizeof(Body) <= 32764, "a kernel's parameters are too large");
    if (tell_facts(facts_of<Tag>, most_threads, has_guard)) return;
    alignas(Body) char arguments[sizeof(Body)];
    new (arguments) Body(make_body());
    const Parameter parameters[] = {described..., {}};
    launch({name, facts_of<Tag>, [](void* body) { (*static_cast<Body*>(body))(); }, arguments,
            sizeof arguments, parameters, sizeof...(described)});
}

// A kernel's `return;` calls this, unless it is the last statement.
void returning();
bool in_kernel();

void* make_symbol(const char* name, const void* initial, size_t bytes, Element element,
                  bool managed, bool constant);
// With no bytes, it is the launch's dynamic shared memory.
void* shared_memory(const void* declaration, const char* name, size_t bytes, Element element);

// A __device__, __constant__ or __managed__ variable becomes a reference to emulated memory.
// Each declaration passes a type of its own, and so gets its own memory.
template <class T, class Declaration>
CUDA_EMULATOR_UNCHECKED T& symbol(const char* name, T& initial, bool managed, bool constant,
                                  Declaration) {
    static void* memory = nullptr;
    if (memory == nullptr)
        memory =
            make_symbol(name, (const void*)&initial, sizeof(T), element_of<T>(), managed, constant);
    return *static_cast<T*>(memory);
}

// A __shared__ one becomes a reference to the running block's.
template <class T, class Tag, class Declaration>
CUDA_EMULATOR_UNCHECKED T& shared(const char* name, Declaration) {
    static char declaration;
    constexpr size_t bytes = [] {
        if constexpr (std::is_unbounded_array_v<T>)
            return 0;
        else
            return sizeof(T);
    }();
    (void)&counted<Tag, Declaration, bytes>;
    constexpr Element element = element_of<T>();
    return *static_cast<T*>(shared_memory(&declaration, name, bytes, element));
}

// Where two `extern __shared__` arrays are in scope, `name[i]` goes through this.
void used_by_name(const char* name, const void* address, size_t bytes, bool is_store);
template <class T>
[[gnu::always_inline]] inline T&& by_name(const char* name, bool is_store, T&& element) {
    used_by_name(name, (const void*)&element, sizeof element, is_store);
    return static_cast<T&&>(element);
}

}  // namespace cuda_emulator
