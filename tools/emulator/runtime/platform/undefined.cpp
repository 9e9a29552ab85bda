// The functions that g++ calls before a program does something that C++ leaves undefined.
#include <csignal>

#include "core/observer.h"

using namespace cuda_emulator;

namespace {

// These have g++'s layouts.
struct TypeOfValue {
    std::uint16_t kind, info;
    char quoted_name[1];

    int bits() const { return kind == 0 ? 1 << (info >> 1) : info; }
    long integer(std::uintptr_t value) const {
        const int spare = (info & 1) != 0 && bits() < 64 ? 64 - bits() : 0;
        return static_cast<long>(value << spare) >> spare;
    }
    std::string name() const {
        std::string plain = quoted_name + 1;
        plain.pop_back();
        for (const std::string word : {"const ", "volatile ", "struct "}) {
            if (plain.starts_with(word)) plain.erase(0, word.size());
        }
        return plain;
    }
};
struct Location {
    const char* file;
    std::uint32_t line, column;
};
struct TypeMismatch : Location {
    const TypeOfValue* type;
    unsigned char log_alignment;
};
struct TwoTypes : Location {
    const TypeOfValue *first, *second;

    bool is_new() { return in_kernel() && std::exchange(column, ~0U) != ~0U; }
};

}  // namespace

extern "C" {

void __ubsan_handle_type_mismatch_v1(const TypeMismatch* data, const void* address) {
    if (!in_kernel()) return;
    const InMode runtime(Mode::Runtime);
    const size_t alignment = size_t{1} << data->log_alignment;
    if (address_of(address) % alignment != 0) {
        announce(&Observer::misaligned, address, alignment, data->type->name().c_str());
    } else if (!in_arena(address)) {
        announce(&Observer::left_variable, address);
    }
}

void __ubsan_handle_out_of_bounds(const TwoTypes* data, std::uintptr_t index) {
    if (!in_kernel()) return;
    const InMode runtime(Mode::Runtime);
    announce(&Observer::index_passed_end, data->first->name().c_str(),
             data->second->integer(index));
}

void __ubsan_handle_shift_out_of_bounds(TwoTypes* data, std::uintptr_t, std::uintptr_t count) {
    if (!data->is_new()) return;
    const InMode runtime(Mode::Runtime);
    announce(&Observer::bad_shift, data->second->integer(count), data->first->bits());
}

void __ubsan_handle_float_cast_overflow(TwoTypes* data, std::uintptr_t bits) {
    if (data->first->bits() > 64 || !data->is_new()) return;
    const InMode runtime(Mode::Runtime);
    const double value = data->first->bits() == 32 ? __builtin_bit_cast(float, std::uint32_t(bits))
                                                   : __builtin_bit_cast(double, bits);
    announce(&Observer::bad_conversion, value, data->second->name().c_str());
}

void __ubsan_handle_divrem_overflow(const Location*, std::uintptr_t, std::uintptr_t) {
    std::raise(SIGFPE);
}

}  // extern "C"
