// printf in a kernel, which knows fewer formats than the host's, and has a buffer of a fixed size.
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "core/block.h"

namespace cuda_emulator {
namespace {

// Turns each conversion that a GPU lacks into its own text. Returns the number of arguments.
int adapt(std::string& format) {
    int arguments = 0;
    for (size_t at = 0; (at = format.find('%', at)) != std::string::npos;) {
        const size_t length = std::strspn(&format[at + 1], "#+- .*0123456789hlzjt") + 2;
        const std::string conversion = format.substr(at, length);
        at += length;
        if (conversion == "%%") continue;
        arguments += 1 + int(std::count(conversion.begin(), conversion.end(), '*'));
        const size_t size = conversion.find_first_of("zjt");
        if (size == std::string::npos || at > format.size()) continue;
        warning(Report("bad-printf", "a kernel's printf does not know " + conversion +
                                         ", so a GPU prints that text or a wrong number")
                    .advise("write " + std::string(conversion).replace(size, 1, "ll") +
                            ", and cast the value to " +
                            (conversion.back() == 'd' ? "" : "unsigned ") + "long long"));
        format.replace(at - length, length, "%" + conversion + "%.0s");
        at += 5;
    }
    return arguments;
}

int print_from_kernel(const char* given, va_list arguments) {
    const InMode runtime(Mode::Runtime);
    if (given == nullptr) return -1;
    std::string format = given;
    const int count = adapt(format);
    size_t& printed = running_launch().printed_bytes;
    if (program_ended || printed > limits.printed) return ++printed, count;
    printed += std::max(std::vprintf(format.c_str(), arguments), 0);
    if (printed > limits.printed) {
        remark(
            {here(), text("`%s` has printed %zu KiB, which is the limit, so the rest is dropped; "
                          "cudaDeviceSetLimit with cudaLimitPrintfFifoSize sets it",
                          running_launch().name, limits.printed >> 10)});
    }
    return count;
}

}  // namespace
}  // namespace cuda_emulator

extern "C" int __wrap_printf(const char* format, ...) {
    using namespace cuda_emulator;
    va_list arguments;
    va_start(arguments, format);
    const int result =
        in_kernel() ? print_from_kernel(format, arguments) : std::vprintf(format, arguments);
    va_end(arguments);
    return result;
}
