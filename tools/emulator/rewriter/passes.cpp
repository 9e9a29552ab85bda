// nvcc compiles a file twice, and defines __CUDA_ARCH__ only for the device. Where that matters,
// the bodies of device functions are taken from a second preprocessing.
#include <tuple>

#include "editor.h"

namespace rewriter {
namespace {

// By file, line, and place among those on that line.
using Bodies = std::map<std::tuple<std::string_view, unsigned, int>, std::pair<size_t, bool>>;

// The `{` of each function that runs on the device, and whether it also runs on the host.
Bodies device_bodies(const Editor& code) {
    Bodies bodies;
    for (size_t i = 0; i < code.size(); ++i) {
        const size_t body =
            code.is_any(i, {"__global__", "__device__"}) ? function_body(code, i) : none;
        if (body == none) continue;
        const bool both = find(code, declaration_begin(code, i), body, {"__host__"}) != none;
        const Token& open = code.token(body);
        for (int k = 0; !bodies.try_emplace({open.file, open.line, k}, body, both).second;) ++k;
        i = code.partner(body);
    }
    return bodies;
}

}  // namespace

std::string merge_passes(std::string_view host_source, std::string_view device_source) {
    Editor host(host_source);
    const Editor device(device_source);
    const Bodies others = device_bodies(device);
    for (const auto& [place, found] : device_bodies(host)) {
        const auto [body, both] = found;
        if (!others.contains(place)) continue;
        const size_t end = host.partner(body), other = others.at(place).first;
        if (host.join(body, end) == device.join(other, device.partner(other))) continue;
        const std::string text(device[other].begin(), device[device.partner(other)].end());
        const char* test =
            "{ if (!__builtin_is_constant_evaluated() && ::cuda_emulator::in_kernel()) ";
        host.prepend(body, (both ? test : "") + text + line_marker(host.token(body)) +
                               (both ? "else " : ""));
        both ? host.append(end, "}") : host.erase(body, end + 1);
    }
    return host.finish().source;
}

}  // namespace rewriter
