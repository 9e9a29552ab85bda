// shared-overlap: one `extern __shared__` array reads what another wrote over its element.
#pragma once

#include <cstring>

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

class Overlap : public Observer {
public:
    void block_began(const Block&) override { bytes_.clear(); }

    void named(const char* name, const Access& access) override {
        bytes_.resize(dynamic_shared->size);
        for (Byte& byte :
             std::span(bytes_).subspan(dynamic_shared->offset(access.address), access.bytes)) {
            if (access.writes()) {
                byte = {name, same(byte.last, name) ? byte.lost : byte.last, access.caller};
            } else if (same(byte.lost, name)) {
                return found(name, byte, access);
            }
        }
    }

private:
    struct Byte {
        const char *last = "",
                   *lost = "";  // The array that wrote it last, and another before that.
        const void* caller = nullptr;
    };

    static bool same(const char* a, const char* b) { return std::strcmp(a, b) == 0; }

    static void found(const char* name, const Byte& byte, const Access& access) {
        announce(&Observer::explained, *dynamic_shared);
        if (faults.repeats("shared-overlap", nullptr)) return;
        faults.add(
            Report("shared-overlap",
                   text("`%s` shares its memory with `%s`, and wrote over it", byte.last, name),
                   declaration_of(byte.last))
                .note(declaration_of(name), text("`%s` is declared here", name))
                .note(site_of(byte.caller), text("`%s` is written here", byte.last))
                .note(site_of(access.caller),
                      describe_thread() + text(" then read that as `%s` here", name))
                .advise("all `extern __shared__` arrays start at the same address; declare one, "
                        "and let a "
                        "pointer into it stand for the other"));
    }

    std::vector<Byte> bytes_;
};

}  // namespace cuda_emulator
