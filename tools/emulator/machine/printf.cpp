// printf in a kernel, which knows fewer formats than the host's, and has a buffer of a fixed size.
#include <cstdio>

#include "machine/block.h"
#include "machine/library.h"

namespace cuda_emulator {
namespace {

// The arguments lie one after another, each at a multiple of its size.
struct PackedArguments {
    const LibraryCall& call;
    std::uint64_t address;
    int count = 0;

    template <class T>
    T next() {
        T value{};
        address = (address + sizeof value - 1) / sizeof value * sizeof value + sizeof value;
        peek(call.warp, call.lane, address - sizeof value, &value, sizeof value);
        ++count;
        return value;
    }
};

std::string formatted(const std::string& conversion, auto value) {
    std::string result(std::clamp(std::snprintf(nullptr, 0, conversion.c_str(), value), 0, 1 << 20),
                       0);
    std::snprintf(result.data(), result.size() + 1, conversion.c_str(), value);
    return result;
}

// A conversion that a GPU lacks comes out as its own text.
std::string converted(std::string conversion, PackedArguments& arguments) {
    if (conversion == "%%") return "%";
    for (size_t star = 0; (star = conversion.find('*')) != std::string::npos;)
        conversion.replace(star, 1, std::to_string(arguments.next<int>()));
    const char letter = conversion.back();
    if (const size_t size = conversion.find_first_of("zjt"); size != std::string::npos) {
        warning(Report("bad-printf", "a kernel's printf does not know " + conversion +
                                         ", so a GPU prints that text or a wrong number")
                    .advise("write " + std::string(conversion).replace(size, 1, "ll") +
                            ", and cast the value to " + (letter == 'd' ? "" : "unsigned ") +
                            "long long"));
        return arguments.next<long>(), conversion;
    }
    const bool is_long = conversion.find('l') != std::string::npos;
    if (std::strchr("aAeEfFgG", letter) != nullptr)
        return formatted(conversion, arguments.next<double>());
    if (std::strchr("diouxXcp", letter) != nullptr)
        return is_long || letter == 'p' ? formatted(conversion, arguments.next<long>())
                                        : formatted(conversion, arguments.next<int>());
    if (letter != 's' || is_long) return conversion;
    const auto address = arguments.next<std::uint64_t>();
    return formatted(conversion,
                     address == 0 ? "(null)" : arguments.call.string_at(address).c_str());
}

}  // namespace

int print_from_kernel(const LibraryCall& call) {
    if (call.argument<std::uint64_t>(0) == 0) return -1;
    const std::string format = call.string_at(call.argument<std::uint64_t>(0));
    PackedArguments arguments{call, call.argument<std::uint64_t>(1)};
    std::string output;
    for (size_t at = 0, length = 0; at < format.size(); at += length) {
        length = format[at] == '%' ? std::strspn(&format[at + 1], "#+- .*0123456789hlzjt") + 2 : 1;
        output += length == 1 || at + length > format.size()
                      ? format.substr(at, length)
                      : converted(format.substr(at, length), arguments);
    }
    size_t& printed = running_launch().printed_bytes;
    if (program_ended || printed > limits.printed) return ++printed, arguments.count;
    printed += std::fwrite(output.data(), 1, output.size(), stdout);
    if (printed > limits.printed) {
        remark(
            {here(), text("`%s` has printed %zu KiB, which is the limit, so the rest is dropped; "
                          "cudaDeviceSetLimit with cudaLimitPrintfFifoSize sets it",
                          running_launch().name, limits.printed >> 10)});
    }
    return arguments.count;
}

}  // namespace cuda_emulator
