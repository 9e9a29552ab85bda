// Random inputs, poisoned outputs, and the comparison of results.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "harness.h"

namespace checker {
namespace {

// Nothing watches the edges of ordinary host memory, so it gets a margin on each side. That holds
// a number, since arithmetic on a NaN could leave it unchanged.
constexpr size_t margin = 8192;
constexpr float margin_value = -1.2345e30F;
// A NaN that no arithmetic on numbers makes.
constexpr std::uint32_t poison_bits = 0x7fc5a5a5;

std::uint64_t random_state = 0;
const Array* watched = nullptr;

bool is_poison(float value) { return std::bit_cast<std::uint32_t>(value) == poison_bits; }

double uniform() {
    random_state += 0x9e3779b97f4a7c15U;
    return (static_cast<double>(scramble(random_state) >> 12) + 0.5) / 0x1p52;
}

void require(cudaError_t status) {
    if (status != cudaSuccess) fail("cuda-error", "CUDA reports: %s.", cudaGetErrorString(status));
}

void transfer(float* to, const float* from, size_t count, Memory memory) {
    if (memory != Memory::Pageable)
        return require(cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyDefault));
    std::copy_n(from, count, to);
}

}  // namespace

void seed_inputs(std::uint64_t seed) { random_state = scramble(seed); }

float random_float() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return static_cast<float>(radius * std::cos(2 * M_PI * uniform()));
}

Array::Array(const char* name, Memory memory, std::vector<float> values, size_t offset)
    : name(name),
      memory(memory),
      initial(std::move(values)),
      before(offset + (memory == Memory::Pageable ? margin : 0)),
      after(memory == Memory::Pageable ? margin : 0) {
    std::vector<float> all(before + initial.size() + after, margin_value);
    std::copy(initial.begin(), initial.end(), all.data() + before);
    if (memory == Memory::Pageable) base = new float[all.size()];
    if (memory == Memory::Pinned) require(cudaMallocHost(&base, all.size() * sizeof(float)));
    if (memory == Memory::Device) require(cudaMalloc(&base, all.size() * sizeof(float)));
    transfer(base, all.data(), all.size(), memory);
    // On a GPU, the end of an upload may still be on its way when cudaMemcpy returns.
    if (memory == Memory::Device) require(cudaDeviceSynchronize());
}

Array::~Array() {
    if (watched == this) watched = nullptr;
    if (memory == Memory::Pageable) delete[] base;
    if (memory == Memory::Pageable) return;
    if ((memory == Memory::Pinned ? cudaFreeHost(base) : cudaFree(base)) != cudaSuccess)
        fail("freed-argument", "`%s` belongs to the caller, so it is not yours to free.", name);
}

std::vector<float> Array::read() const {
    std::vector<float> all(before + initial.size() + after);
    transfer(all.data(), base, all.size(), memory);
    for (size_t i = 0; i < all.size(); i++) {
        if ((i >= before && i < before + initial.size()) || all[i] == margin_value) continue;
        fail("out-of-bounds", "%s[%td] was written, but the last element is %s[%zu].", name,
             static_cast<std::ptrdiff_t>(i - before), name, initial.size() - 1);
    }
    return {all.data() + before, all.data() + before + initial.size()};
}

Array input(const char* name, Memory memory, size_t n, size_t offset) {
    std::vector<float> values(n);
    for (float& value : values) value = random_float();
    return {name, memory, std::move(values), offset};
}

Array output(const char* name, Memory memory, size_t n, size_t offset) {
    return {name, memory, std::vector<float>(n, std::bit_cast<float>(poison_bits)), offset};
}

void watch(const Array& output) { watched = &output; }

size_t count_watched() {
    if (watched == nullptr) return 0;
    const size_t n = watched->initial.size();
    return n - std::count_if(watched->data(), watched->data() + n, is_poison);
}

void expect_values(const Array& array, const std::vector<double>& expected, double tolerance) {
    const std::vector<float> actual = array.read();
    size_t wrong = 0, first = 0;
    for (size_t i = actual.size(); i-- > 0;) {
        // Written this way round, the comparison is false for NaN.
        if (std::fabs(actual[i] - expected[i]) <= tolerance * (1 + std::fabs(expected[i])))
            continue;
        wrong++;
        first = i;
    }
    if (wrong == 0) return;
    const bool was_output = is_poison(array.initial[first]);
    const bool untouched =
        was_output ? is_poison(actual[first]) : actual[first] == array.initial[first];
    const char* remark = !untouched   ? ""
                         : was_output ? ": nothing wrote it"
                                      : ": it has not changed";
    fail(untouched ? "unwritten" : "wrong-value",
         "%s[%zu] is %.7g, but should be %.7g%s. Wrong elements: %zu of %zu.", array.name, first,
         actual[first], expected[first] + 0.0, remark, wrong, actual.size());
}

}  // namespace checker
