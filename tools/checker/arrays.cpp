// Random inputs, poisoned outputs, and the comparison of results.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "harness.h"

namespace checker {
namespace {

// Nothing watches the edges of ordinary host memory, so it gets a margin on each side. As floats
// that holds a number, since arithmetic on a NaN could leave it unchanged.
constexpr size_t margin_bytes = 32768;
constexpr auto margin_bits = std::bit_cast<std::uint32_t>(-1.2345e30F);
// A NaN that no arithmetic on numbers makes, as a float and twice over as a double.
constexpr std::uint32_t blank_bits = 0x7ffda5a5;

char byte_of(std::uint32_t bits, size_t i) { return static_cast<char>(bits >> 8 * (i % 4)); }

std::uint64_t random_state = 0;
const Array* watched = nullptr;

double uniform() {
    random_state += 0x9e3779b97f4a7c15U;
    return (static_cast<double>(scramble(random_state) >> 12) + 0.5) / 0x1p52;
}

void require(cudaError_t status) {
    if (status != cudaSuccess) fail("cuda-error", "CUDA reports: %s.", cudaGetErrorString(status));
}

void transfer(void* to, const void* from, size_t bytes, Memory memory) {
    if (memory != Memory::Pageable) return require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    std::memcpy(to, from, bytes);
}

// A copy keeps a blank's bits, and so does arithmetic on the CPU.
const char* why_blank(const Storage& array) {
    const bool has_other = std::ranges::any_of(live_arrays(), [&](const Storage* one) {
        return one != &array && one->shape.length() != 0 &&
               one->is_blank(one->bytes_at_first.data());
    });
    return has_other ? ": nothing wrote it, or it comes from an array that nothing wrote"
                     : ": nothing wrote it";
}

}  // namespace

void seed_inputs(std::uint64_t seed) { random_state = scramble(seed); }

std::vector<const Storage*>& live_arrays() {
    static std::vector<const Storage*> all;
    return all;
}

float random_float() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return static_cast<float>(radius * std::cos(2 * M_PI * uniform()));
}

Storage::Storage(const char* name, Memory memory, Shape shape, size_t element_bytes,
                 const void* values, size_t offset)
    : name(name),
      memory(memory),
      shape(shape),
      element_bytes(element_bytes),
      bytes_at_first(static_cast<const char*>(values), shape.length() * element_bytes),
      before(offset * element_bytes + (memory == Memory::Pageable ? margin_bytes : 0)),
      after(memory == Memory::Pageable ? margin_bytes : 0) {
    const size_t bytes = shape.length() * element_bytes;
    std::vector<char> all(before + bytes + after);
    for (size_t i = 0; i < all.size(); i = i + 1 == before ? before + bytes : i + 1)
        all[i] = byte_of(margin_bits, i);
    std::memcpy(all.data() + before, values, bytes);
    void* base = memory == Memory::Pageable ? new char[all.size()] : nullptr;
    if (memory == Memory::Pinned) require(cudaMallocHost(&base, all.size()));
    if (memory == Memory::Device) require(cudaMalloc(&base, all.size()));
    transfer(base, all.data(), all.size(), memory);
    start = base != nullptr ? static_cast<char*>(base) + before : nullptr;
    // On a GPU, the end of an upload may still be on its way when cudaMemcpy returns.
    if (memory == Memory::Device) require(cudaDeviceSynchronize());
    live_arrays().push_back(this);
}

Storage::~Storage() {
    std::erase(live_arrays(), this);
    if (watched == this) watched = nullptr;
    char* base = start - before;
    if (memory == Memory::Pageable) delete[] base;
    if (memory == Memory::Pageable) return;
    if ((memory == Memory::Pinned ? cudaFreeHost(base) : cudaFree(base)) != cudaSuccess)
        fail("freed-argument", "`%s` belongs to the caller, so it is not yours to free.", name);
}

void Storage::fetch(void* values) const {
    const size_t bytes = shape.length() * element_bytes;
    std::vector<char> all(before + bytes + after);
    transfer(all.data(), start - before, all.size(), memory);
    for (size_t i = 0; i < all.size(); i++) {
        if (i == before) i += bytes;
        if (i == all.size() || all[i] == byte_of(margin_bits, i)) continue;
        const auto at =
            std::ptrdiff_t(std::floor((double(i) - double(before)) / double(element_bytes)));
        fail("out-of-bounds", "%s[%td] was written, but the last element is %s[%zu].", name, at,
             name, shape.length() - 1);
    }
    std::memcpy(values, all.data() + before, bytes);
}

std::string Storage::bytes_now() const {
    std::string bytes = bytes_at_first;
    fetch(bytes.data());
    return bytes;
}

void fill_blank(void* values, size_t count, size_t element_bytes) {
    for (size_t i = 0; i < count * element_bytes; i++)
        static_cast<char*>(values)[i] = byte_of(blank_bits, i % element_bytes);
}

bool Storage::is_blank(const void* element) const {
    for (size_t i = 0; i < element_bytes; i++) {
        if (static_cast<const char*>(element)[i] != byte_of(blank_bits, i)) return false;
    }
    return true;
}

bool Storage::holds(const void* address) const {
    return std::uintptr_t(address) - std::uintptr_t(start) < shape.length() * element_bytes;
}

std::string Storage::element_name(size_t i) const {
    const auto index = [](size_t value) { return "[" + std::to_string(value) + "]"; };
    if (shape.is_single) return std::string("*") + name;
    return name +
           (shape.is_matrix ? index(i / shape.columns) + index(i % shape.columns) : index(i));
}

void watch(const Array& output) { watched = &output; }

size_t count_watched() {
    if (watched == nullptr) return 0;
    return std::count_if(watched->data(), watched->data() + watched->initial.size(),
                         [](const float& value) { return !watched->is_blank(&value); });
}

void expect_elements(const Storage& array, const std::vector<Compared>& elements,
                     double tolerance) {
    // Written this way round, the comparison is false for NaN. A blank of 16 bits is a tiny number.
    const auto is_wrong = [&](const Compared& one) {
        if (one.blank && tolerance != 0 && std::fabs(one.actual) < 0.1) return true;
        return !(std::fabs(one.actual - one.expected) <= tolerance * (1 + std::fabs(one.expected)));
    };
    const auto first = std::ranges::find_if(elements, is_wrong);
    if (first == elements.end()) return;
    const int digits = std::floor(first->expected) == first->expected &&
                               std::fabs(first->expected) < 1e19L &&
                               std::floor(first->actual) == first->actual
                           ? 20
                           : 7;
    const std::string count =
        array.shape.is_single
            ? ""
            : " Wrong elements: " + std::to_string(std::ranges::count_if(elements, is_wrong)) +
                  " of " + std::to_string(elements.size()) + ".";
    fail(first->blank || first->unchanged ? "unwritten" : "wrong-value",
         "%s is %.*Lg, but should be %.*Lg%s.%s",
         array.element_name(first - elements.begin()).c_str(), digits, first->actual, digits,
         first->expected + 0,
         first->blank       ? why_blank(array)
         : first->unchanged ? ": it has not changed"
                            : "",
         count.c_str());
}

}  // namespace checker
