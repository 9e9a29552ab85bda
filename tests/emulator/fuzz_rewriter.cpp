// For libFuzzer. docs/contributing.md has the command.
#include <cstdint>
#include <cstdlib>

#include "rewriter_properties.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    if (!broken_property({reinterpret_cast<const char*>(data), size}).empty()) std::abort();
    return 0;
}
