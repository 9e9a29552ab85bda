// Holds a launch's errors until it ends or has run for a while, so that each is printed with its
// count.
#pragma once

#include "machine/memory.h"

namespace cuda_emulator {

class Faults {
public:
    struct Fault {
        Report report;
        Access access;
        const Region* region;  // Faults on one line merge only if this is the same.
    };
    // Counts a fault and says whether it is already held. If not, call `add`.
    bool repeats(const char* kind, const void* code);
    void add(Report report, const Access& access = {}, const Region* region = nullptr);
    // Empties the list, and returns one fault for each kind and line.
    std::vector<Fault> take();

private:
    std::vector<Fault> faults_;
};

extern Faults faults;
void report_faults();

}  // namespace cuda_emulator
