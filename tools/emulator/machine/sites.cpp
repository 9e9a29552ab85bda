#include "machine/sites.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "machine/block.h"
#include "machine/modules.h"

namespace cuda_emulator {

struct CallStack {
    std::vector<std::uintptr_t> frames;
    std::string line = {};
    mutable std::string place = {};
    mutable bool resolved = false;

    bool operator<(const CallStack& other) const {
        return std::tie(frames, line) < std::tie(other.frames, other.line);
    }
};

namespace {

EMULATOR_STATE std::set<CallStack> call_stacks;

Site intern(CallStack stack) { return &*call_stacks.insert(std::move(stack)).first; }

// A return address lies after its call, perhaps on the next line, so each is moved back by one.
// The frame below each signal handler's holds the interrupted instruction itself.
std::vector<std::uintptr_t> capture() {
    void* addresses[32];
    std::vector<std::uintptr_t> frames(backtrace(addresses, 32));
    void** const interrupted = std::find(addresses + 1, addresses + frames.size(), interrupted_at);
    const void* handler_return =
        interrupted < addresses + frames.size() ? interrupted[-1] : nullptr;
    for (size_t i = 0; i < frames.size(); ++i)
        frames[i] =
            address_of(addresses[i]) - (i > 0 && addresses[i - 1] == handler_return ? 0 : 1);
    return frames;
}

bool is_programs_own(std::string_view path) {
    for (const char* other : {"tools/emulator/include/", "/include/c++/", "/lib/gcc/",
                              "/usr/include/", "sysdeps/", "<built-in>"}) {
        if (path.find(other) != std::string_view::npos) return false;
    }
    return !path.starts_with('?') && !path.ends_with('?') && !path.empty();
}

// Relative to the current folder where the file is inside it.
std::string shorten(std::string path) {
    char buffer[PATH_MAX];
    if (realpath(path.c_str(), buffer) != nullptr) path = buffer;
    if (getcwd(buffer, sizeof buffer) == nullptr) return path;
    const std::string folder = std::string(buffer) + "/";
    return path.starts_with(folder) ? path.substr(folder.size()) : path;
}

std::string resolve_in(const Module& module, const std::vector<std::uintptr_t>& frames) {
    Dl_info symbol;
    link_map* loaded = nullptr;
    if (dladdr1(module.image.data(), &symbol, reinterpret_cast<void**>(&loaded), RTLD_DL_LINKMAP) ==
        0)
        return "";
    // Under qemu, only this process can open its own program by that name.
    const int program = open(*loaded->l_name != '\0' ? loaded->l_name : "/proc/self/exe", O_RDONLY);
    std::string command = text("addr2line -i -e /proc/self/fd/%d", program);
    for (const std::uintptr_t frame : frames) {
        if (module_at(reinterpret_cast<const void*>(frame)) == &module)
            command += text(" %lx", frame - loaded->l_addr);
    }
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
        if (found.empty() && colon != std::string::npos && is_programs_own(line) &&
            !line.ends_with(":0")) {
            found = shorten(line.substr(0, colon)) + line.substr(colon);
        }
    }
    pclose(lines);
    return found;
}

std::string resolve(const std::vector<std::uintptr_t>& frames) {
    const Module* last = nullptr;
    for (const std::uintptr_t frame : frames) {
        const Module* module = module_at(reinterpret_cast<const void*>(frame));
        if (module == nullptr || std::exchange(last, module) == module) continue;
        if (std::string found = resolve_in(*module, frames); !found.empty()) return found;
    }
    return "";
}

// Each "file:line:column" that is the program's own, from the innermost.
std::vector<std::string> own_places(const Instruction& instruction) {
    std::vector<std::string> places;
    for (std::string_view rest = instruction.text->location; !rest.empty();) {
        std::string_view one = rest.substr(0, rest.find(" @[ "));
        rest.remove_prefix(std::min(one.size() + 4, rest.size()));
        while (one.ends_with(" ]")) one.remove_suffix(2);
        if (is_programs_own(one)) places.emplace_back(one);
    }
    return places;
}

// These instructions have no C++ of their own, so a program wraps each one's `asm` in a function.
// If it keeps that in a header, then the call is what its author needs to see.
bool is_wrapped(const Instruction& instruction, const std::vector<std::string>& places) {
    static constexpr std::string_view wrapped[] = {"cp",  "ldmatrix", "mbarrier",
                                                   "mma", "stmatrix", "wgmma"};
    return places.size() > 1 && std::ranges::count(wrapped, instruction.text->name()) != 0 &&
           instruction.text->location.starts_with(places[0]) &&
           !places[1].starts_with(places[0].substr(0, places[0].find(':') + 1));
}

// The running thread's, through all its calls.
std::vector<std::pair<const Instruction*, std::string>> device_stack() {
    std::vector<std::pair<const Instruction*, std::string>> stack;
    const Instruction* at = running->instruction;
    for (const Frame* frame = running->warp->frame; at != nullptr && stack.size() < 2;
         frame = frame->caller) {
        for (const std::string& one : own_places(*at)) stack.emplace_back(at, one);
        at = frame->call;
    }
    return stack;
}

}  // namespace

constinit thread_local const void* interrupted_at = nullptr;

Site site_at(const std::string& file_and_line) { return intern({{}, file_and_line}); }

std::string exact_place(const Instruction& instruction) {
    const std::vector<std::string> places = own_places(instruction);
    return places.empty() ? "" : places[0];
}

Site site_of(const Instruction& instruction) {
    const std::vector<std::string> places = own_places(instruction);
    for (std::string line : std::span(places).subspan(is_wrapped(instruction, places) ? 1 : 0)) {
        const size_t last = line.rfind(':'), before = line.rfind(':', last - 1);
        if (before != std::string::npos && line.find_first_not_of("0123456789", before + 1) == last)
            line.resize(last);
        if (!line.ends_with(":0")) return site_in(*instruction.function->file, line);
    }
    return running != nullptr ? running_launch().site : nullptr;
}

bool in_device_function() { return device_stack().size() > 1; }

Site here() {
    if (running == nullptr) return intern({capture()});
    if (running->instruction == nullptr) return running_launch().site;
    const auto stack = device_stack();
    return stack.empty() ? running_launch().site : site_of(*stack[0].first);
}

const std::string& place(Site site) {
    static const std::string& nowhere = *new std::string;
    if (site == nullptr) return nowhere;
    if (std::exchange(site->resolved, true)) return site->place;
    const size_t colon = site->line.rfind(':');
    return site->place = colon == std::string::npos
                             ? resolve(site->frames)
                             : shorten(site->line.substr(0, colon)) + site->line.substr(colon);
}

}  // namespace cuda_emulator
