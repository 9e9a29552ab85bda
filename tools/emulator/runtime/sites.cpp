#include "sites.h"

#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>
#include <vector>

#include "context.h"

namespace cuda_emulator {

struct CallStack {
    const std::vector<std::uintptr_t>* frames = nullptr;
    mutable std::string place;
    mutable bool resolved = false;
};

namespace {

EMULATOR_STATE std::map<std::vector<std::uintptr_t>, CallStack> call_stacks;

Site intern(std::vector<std::uintptr_t> frames) {
    auto& [key, stack] = *call_stacks.try_emplace(std::move(frames)).first;
    stack.frames = &key;
    return &stack;
}

// A return address lies after its call, which may be on the next line; `back` undoes that.
Site capture(std::uintptr_t back) {
    void* addresses[32];
    std::vector<std::uintptr_t> frames(backtrace(addresses, 32));
    for (size_t i = 0; i < frames.size(); ++i) frames[i] = address_of(addresses[i]) - back;
    return intern(std::move(frames));
}

bool is_programs_own(std::string_view path) {
    for (const char* other :
         {"?", "tools/emulator/include/", "tools/emulator/runtime/", "/include/c++/", "/lib/gcc/",
          "/usr/include/", "sysdeps/", "<built-in>"}) {
        if (*other == '?' ? path.starts_with('?') || path.ends_with('?')
                          : path.find(other) != std::string_view::npos)
            return false;
    }
    return true;
}

// Relative to the current folder where the file is inside it.
std::string shorten(std::string path) {
    char buffer[PATH_MAX];
    if (realpath(path.c_str(), buffer) != nullptr) path = buffer;
    if (getcwd(buffer, sizeof buffer) == nullptr) return path;
    const std::string folder = std::string(buffer) + "/";
    return path.starts_with(folder) ? path.substr(folder.size()) : path;
}

std::string resolve(const std::vector<std::uintptr_t>& frames) {
    std::string command = text("addr2line -i -e /proc/%d/exe", getpid());
    for (const std::uintptr_t frame : frames)
        command += text(" %lx", frame - _r_debug.r_map->l_addr);
    FILE* lines = popen((command + " 2>/dev/null").c_str(), "r");
    if (lines == nullptr) return "";
    std::string found;
    char buffer[PATH_MAX + 64];
    while (std::fgets(buffer, sizeof buffer, lines) != nullptr) {
        std::string line = buffer;
        line = line.substr(0, std::min(line.rfind(" (discriminator"), line.rfind('\n')));
        const size_t colon = line.rfind(':');
        if (found.empty() && colon != std::string::npos && is_programs_own(line)) {
            found = shorten(line.substr(0, colon)) + line.substr(colon);
        }
    }
    pclose(lines);
    return found;
}

}  // namespace

Site here() { return capture(1); }
Site interrupted_site() { return capture(0); }
Site site_of(const void* return_address) { return intern({address_of(return_address) - 1}); }

const std::string& place(Site site) {
    static const std::string& nowhere = *new std::string;
    if (site == nullptr) return nowhere;
    if (!site->resolved) site->place = resolve(*site->frames);
    site->resolved = true;
    return site->place;
}

}  // namespace cuda_emulator
