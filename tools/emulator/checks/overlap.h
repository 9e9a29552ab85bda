// shared-overlap: one `extern __shared__` array reads what another wrote over its element.
#pragma once

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

class Overlap : public Observer {
public:
    void block_began(const Block&) override { bytes_.clear(); }

    void named(const std::string& symbol, const Access& access) override {
        if (!dynamic_shared->holds(access.address, 1)) return;
        const Array* array = running->instruction->function->file->declared("variable", symbol);
        const size_t first = dynamic_shared->offset(access.address),
                     size = std::max<size_t>(std::stoul(array->at(3)), 1);
        bytes_.resize(dynamic_shared->size + 8);
        for (Byte& byte : std::span(bytes_).subspan(first, size)) {
            if (access.writes()) {
                byte = {array, byte.last == array ? byte.lost : byte.last, running->instruction};
            } else if (byte.lost == array) {
                return found(*array, byte);
            }
        }
    }

private:
    using Array =
        std::vector<std::string>;  // As the driver declares it: its name, its place, and more.
    struct Byte {
        const Array *last = nullptr,
                    *lost = nullptr;  // The array that wrote it last, and another before that.
        const Instruction* writer = nullptr;
    };

    static void found(const Array& array, const Byte& byte) {
        const SourceFile& file = *byte.writer->function->file;
        const char *name = array[0].c_str(), *other = byte.last->at(0).c_str();
        announce(&Observer::explained, *dynamic_shared);
        if (faults.repeats("shared-overlap", nullptr)) return;
        faults.add(
            Report("shared-overlap",
                   text("`%s` shares its memory with `%s`, and wrote over it", other, name),
                   site_in(file, byte.last->at(1)))
                .note(site_in(file, array[1]), text("`%s` is declared here", name))
                .note(site_of(*byte.writer), text("`%s` is written here", other))
                .note(here(), describe_thread() + text(" then read that as `%s` here", name))
                .advise("all `extern __shared__` arrays start at the same address; declare one, "
                        "and let a pointer into it stand for the other"));
    }

    std::vector<Byte> bytes_;
};

}  // namespace cuda_emulator
