#include "platform/sites.h"

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/context.h"

namespace cuda_emulator {

struct CallStack {
    std::vector<std::uintptr_t> frames;
    int own_frames_to_skip = 0;
    mutable std::string place = {};
    mutable bool resolved = false;

    bool operator<(const CallStack& other) const {
        return std::tie(frames, own_frames_to_skip) <
               std::tie(other.frames, other.own_frames_to_skip);
    }
};

namespace {

EMULATOR_STATE std::set<CallStack> call_stacks;

Site intern(CallStack stack) { return &*call_stacks.insert(std::move(stack)).first; }

// A return address lies after its call, perhaps on the next line, so each is moved back by one.
// The frame below a signal handler's holds the interrupted instruction itself.
std::vector<std::uintptr_t> capture(const void* handler_return = nullptr) {
    void* addresses[32];
    std::vector<std::uintptr_t> frames(backtrace(addresses, 32));
    for (size_t i = 0; i < frames.size(); ++i) {
        frames[i] =
            address_of(addresses[i]) - (i > 0 && addresses[i - 1] == handler_return ? 0 : 1);
    }
    return frames;
}

bool is_programs_own(std::string_view path) {
    for (const char* other : {"tools/emulator/include/", "tools/emulator/runtime/", "/include/c++/",
                              "/lib/gcc/", "/usr/include/", "sysdeps/", "<built-in>"}) {
        if (path.find(other) != std::string_view::npos) return false;
    }
    return !path.starts_with('?') && !path.ends_with('?');
}

// Relative to the current folder where the file is inside it.
std::string shorten(std::string path) {
    char buffer[PATH_MAX];
    if (realpath(path.c_str(), buffer) != nullptr) path = buffer;
    if (getcwd(buffer, sizeof buffer) == nullptr) return path;
    const std::string folder = std::string(buffer) + "/";
    return path.starts_with(folder) ? path.substr(folder.size()) : path;
}

std::string resolve(const std::vector<std::uintptr_t>& frames, int skip) {
    // Under qemu, only this process can open its own program by that name.
    const int program = open("/proc/self/exe", O_RDONLY);
    std::string command = text("addr2line -i -e /proc/self/fd/%d", program);
    for (const std::uintptr_t frame : frames)
        command += text(" %lx", frame - _r_debug.r_map->l_addr);
    // NOLINTNEXTLINE(bugprone-command-processor): only numbers are put into the command.
    FILE* lines = popen((command + " 2>/dev/null").c_str(), "r");
    close(program);
    if (lines == nullptr) return "";
    std::string found;
    char buffer[PATH_MAX + 64];
    while (std::fgets(buffer, sizeof buffer, lines) != nullptr) {
        std::string line = buffer;
        line = line.substr(0, std::min(line.rfind(" (discriminator"), line.rfind('\n')));
        const size_t colon = line.rfind(':');
        if (found.empty() && colon != std::string::npos && is_programs_own(line) && skip-- == 0) {
            found = shorten(line.substr(0, colon)) + line.substr(colon);
        }
    }
    pclose(lines);
    return found;
}

}  // namespace

Site here() { return intern({capture()}); }
Site caller_site() { return intern({capture(), 1}); }
Site interrupted_site(const void* handler_return) { return intern({capture(handler_return)}); }
Site site_of(const void* return_address) { return intern({{address_of(return_address) - 1}}); }

const std::string& place(Site site) {
    static const std::string& nowhere = *new std::string;
    if (site == nullptr) return nowhere;
    if (!site->resolved) site->place = resolve(site->frames, site->own_frames_to_skip);
    site->resolved = true;
    return site->place;
}

}  // namespace cuda_emulator
