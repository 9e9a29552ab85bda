// out-of-range: a conversion or a shift for which a GPU gives another value than a CPU.
#pragma once

#include "machine/observer.h"

namespace cuda_emulator {

struct Arithmetic : Observer {
    void bad_conversion(double value, const char* type) override {
        if (is_new())
            warn(text(" converted %g to %s, which cannot hold it", value, type),
                 "keep the value in range first, with fminf and fmaxf");
    }

    void bad_shift(long count, int bits) override {
        if (is_new())
            warn(
                text(" shifted a value of %d bits by %ld", bits, count),
                text("keep the count from 0 to %d", bits - 1) +
                    (bits < 64 && count > 0 && count < 64 ? ", or shift a 64-bit value such as 1ull"
                                                          : ""));
    }

private:
    bool is_new() { return warned_.insert(running->instruction).second; }

    static void warn(const std::string& what, const std::string& advice) {
        warning(
            Report("out-of-range", describe_thread() + what)
                .advise("C++ leaves the result undefined, and a GPU's can differ from a CPU's; " +
                        advice));
    }

    std::set<const Instruction*> warned_;
};

}  // namespace cuda_emulator
