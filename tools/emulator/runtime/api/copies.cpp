// Copies and memsets.
#include <algorithm>
#include <cstring>

#include "api/call.h"
#include "platform/heap.h"

using namespace cuda_emulator;

namespace {

// One end of a copy, or the target of a memset: `height` rows of `width` bytes, `pitch` apart.
struct Rows {
    End end;
    size_t pitch, width, height;
    bool is_symbol = false;
    Region* region = find_region(end.pointer);

    char* row(size_t y) const {
        return const_cast<char*>(static_cast<const char*>(end.pointer)) + y * pitch;
    }
    Span at(size_t y) const {
        return {region, region != nullptr ? region->offset(row(y)) : 0, width};
    }
    size_t span() const { return (height - 1) * pitch + width; }
    bool on_device() const { return region != nullptr && !region->host_can_touch(); }
};

const char* const direction_names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                       "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};

cudaError_t check_rows(const Call& call, const Rows& rows, const char* role) {
    const auto refuse = [&](const char* kind, const std::string& problem, const char* advice,
                            std::vector<Note> notes = {}) {
        return call.refuse(cudaErrorInvalidValue, kind, problem, advice, std::move(notes));
    };
    if (rows.end.pointer == nullptr)
        return refuse("bad-copy", text("was given a null pointer as its %s", role),
                      "check that the allocation set the pointer and succeeded @memory");
    const Region* region = rows.region;
    if (region == nullptr) {
        const size_t room = std::min(rows.end.room, heap_block_size(rows.end.pointer));
        if (rows.span() <= room) return cudaSuccess;
        return refuse("bad-copy",
                      text("was given %zu bytes, but its %s is %s of host memory", rows.span(),
                           role, plural(room, "byte").c_str()),
                      "sizes are in bytes, n * sizeof(float); and pass a pointer itself, not its "
                      "address @memory");
    }
    const Note allocated = allocation_note(*region);
    if (region->freed) {
        return refuse(
            "use-after-free", text("was given freed memory as its %s", role), "",
            {allocated,
             {region->freed_at, "it was freed here; free memory only after its last use @memory"}});
    }
    if (region->origin == Origin::Variable && rows.on_device() && !rows.is_symbol &&
        !region->address_given) {
        return refuse("bad-copy",
                      text("was given the device variable `%s` as its %s", region->name, role),
                      "use cudaMemcpyToSymbol or cudaMemcpyFromSymbol");
    }
    if (region->holds(rows.end.pointer, rows.span())) return cudaSuccess;
    return refuse("bad-copy",
                  text("was given %zu bytes from byte %td of its %s, which has only %zu",
                       rows.span(), rows.row(0) - region->base, role, region->size),
                  rows.row(0) == region->base
                      ? "the allocation and the copy both take bytes: n * sizeof(float) @memory"
                      : "sizes are in bytes, but an offset added to a pointer is in elements; a "
                        "last chunk may be shorter @streams",
                  {allocated});
}

// The runtime knows where each pointer lies, and refuses only if the device would have to use
// pageable memory. Calling device memory the host's is as much a mistake, but the copy goes ahead.
cudaError_t check_direction(const Call& call, const Rows& to, const Rows& from,
                            cudaMemcpyKind kind) {
    if (kind == cudaMemcpyDefault) return cudaSuccess;
    const bool to_device = (kind & 1) != 0, from_device = (kind & 2) != 0;
    const int actual = (to.on_device() ? 1 : 0) + (from.on_device() ? 2 : 0);
    const auto problem = [&](bool destination, const char* place) {
        return text("was told %s, but its %s is %s memory", direction_names[kind],
                    destination ? "destination" : "source", place);
    };
    const auto advice = [&] {
        return actual == 0 ? "neither pointer came from cudaMalloc @memory"
                           : text(
                                 "the destination comes first, then the source; these two make a "
                                 "%s @memory",
                                 direction_names[actual]);
    };
    if ((to_device && to.region == nullptr) || (from_device && from.region == nullptr)) {
        return call.refuse(cudaErrorInvalidValue, "bad-copy",
                           problem(to_device && to.region == nullptr, "host"), advice());
    }
    if ((actual & ~kind) != 0) {
        error({"bad-copy",
               here(),
               call.name() + (" " + problem(!to_device && to.on_device(), "device")),
               {{here(), advice()}}});
    }
    return cudaSuccess;
}

// Queued work finds its memory gone only after a cudaFreeAsync in another stream.
bool still_allocated(const Rows& rows, const Work& work) {
    if (rows.region == nullptr) return true;
    unseal(*rows.region);
    if (!rows.region->freed) return true;
    error({"use-after-free",
           work.site,
           work.what + " used memory that had been freed",
           {{rows.region->freed_at, "it was freed here"}}});
    return false;
}

void run_copy(const Rows& to, const Rows& from, const Work& work) {
    if (!still_allocated(to, work) || !still_allocated(from, work)) return;
    for (size_t y = 0; y < to.height; ++y) {
        std::memmove(to.row(y), from.row(y), to.width);
        announce(&Observer::transferred, work, to.at(y), from.at(y));
    }
}

Step transfer(Action action, const Call& call, const Rows& to, const void* from) {
    return {.action = action,
            .name = call.name(),
            .to = to.end.pointer,
            .from = from,
            .to_space = space_of(to.end.pointer),
            .from_space = space_of(from),
            .bytes = to.width * to.height};
}

cudaError_t copy_rows(const Call& call, const Rows& to, const Rows& from, cudaMemcpyKind kind,
                      bool async, cudaStream_t handle) {
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return call.refuse_stream();
    if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDefault)
        return call.refuse(cudaErrorInvalidMemcpyDirection, "bad-copy",
                           "was given an unknown direction");
    if (to.width == 0 || to.height == 0) return cudaSuccess;
    if (to.width > to.pitch || from.width > from.pitch)
        return call.refuse(cudaErrorInvalidPitchValue, "bad-copy",
                           "was given rows wider than their pitch", "both are in bytes");
    if (const cudaError_t status = check_rows(call, to, "destination")) return status;
    if (const cudaError_t status = check_rows(call, from, "source")) return status;
    if (const cudaError_t status = check_direction(call, to, from, kind)) return status;

    // A call is done with pageable memory when it returns.
    const bool waits = to.region == nullptr || (!async && !(to.on_device() && from.on_device()));
    std::vector<char> staged;
    if (!waits && from.region == nullptr) staged.assign(from.row(0), from.row(0) + from.span());
    auto run = [to, source = from, staged = std::move(staged)](const Work& self) mutable {
        if (!staged.empty()) source.end.pointer = staged.data();
        run_copy(to, source, self);
    };
    enqueue_work(*stream,
                 {transfer(Action::Copy, call, to, from.end.pointer), "the copy", std::move(run)});
    if (waits) host_wait({stream->last}, call.name());
    return cudaSuccess;
}

cudaError_t fill_rows(const Call& call, const Rows& to, int value, bool async,
                      cudaStream_t handle) {
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return call.refuse_stream();
    if (to.width == 0 || to.height == 0) return cudaSuccess;
    if (to.width > to.pitch)
        return call.refuse(cudaErrorInvalidValue, "bad-copy",
                           "was given rows wider than their pitch", "both are in bytes");
    if (to.region == nullptr && to.end.pointer != nullptr) {
        return call.refuse(
            cudaErrorInvalidValue, "bad-copy", "was given host memory",
            "pass the pointer that cudaMalloc set; host arrays take plain memset @memory");
    }
    if (const cudaError_t status = check_rows(call, to, "destination")) return status;
    const auto run = [to, value](const Work& self) {
        if (!still_allocated(to, self)) return;
        for (size_t y = 0; y < to.height; ++y) {
            std::memset(to.row(y), value, to.width);
            announce(&Observer::transferred, self, to.at(y), Span{});
        }
    };
    enqueue_work(*stream, {transfer(Action::Memset, call, to, nullptr), "the memset", run});
    if (!async && !to.on_device()) host_wait({stream->last}, call.name());
    return cudaSuccess;
}

Region* variable_at(const void* symbol) {
    Region* region = arena_region(symbol);
    return region != nullptr && region->origin == Origin::Variable && region->base == symbol
               ? region
               : nullptr;
}

cudaError_t refuse_symbol(const Call& call, const char* kind) {
    return call.refuse(cudaErrorInvalidSymbol, kind,
                       "was given something that is not a __device__ or __constant__ variable",
                       "pass the variable itself, with no `&` and no quotes");
}

}  // namespace

cudaError_t cuda_emulator::copy(End to, End from, size_t bytes, cudaMemcpyKind kind, bool async,
                                cudaStream_t stream) {
    return runtime_call(async ? "cudaMemcpyAsync" : "cudaMemcpy", [&](const Call& call) {
        return copy_rows(call, {to, bytes, bytes, 1}, {from, bytes, bytes, 1}, kind, async, stream);
    });
}

cudaError_t cuda_emulator::copy_symbol(bool upload, const void* symbol, const void* other,
                                       size_t bytes, size_t offset, cudaMemcpyKind kind, bool async,
                                       cudaStream_t stream) {
    return runtime_call(
        upload ? "cudaMemcpyToSymbol" : "cudaMemcpyFromSymbol", [&](const Call& call) {
            const Region* variable = variable_at(symbol);
            if (variable == nullptr) return refuse_symbol(call, "bad-copy");
            if (kind == cudaMemcpyHostToHost ||
                kind == (upload ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice)) {
                return call.refuse(cudaErrorInvalidMemcpyDirection, "bad-copy",
                                   text("was told %s", direction_names[kind]),
                                   "leave the direction out");
            }
            const Rows inside{{variable->base + offset}, bytes, bytes, 1, true},
                outside{{other}, bytes, bytes, 1};
            return copy_rows(call, upload ? inside : outside, upload ? outside : inside, kind,
                             async, stream);
        });
}

cudaError_t cuda_emulator::find_symbol(const void* symbol, void** address, size_t* bytes) {
    return runtime_call(bytes != nullptr ? "cudaGetSymbolSize" : "cudaGetSymbolAddress",
                        [&](const Call& call) {
                            Region* variable = variable_at(symbol);
                            if (variable == nullptr) return refuse_symbol(call, "bad-argument");
                            if (bytes != nullptr) return call.answer(bytes, variable->size);
                            variable->address_given = true;
                            return call.answer(address, variable->base);
                        });
}

void cuda_emulator::check_memset_value(double value) {
    if (value == 0) return;
    const Locked locked;
    const Site site = here();
    warning(
        {"memset-float",
         site,
         text("cudaMemset sets each byte, not each element, so the elements will not be %g", value),
         {{site, "fill a host array and cudaMemcpy it @memory, or write the value in a kernel"}}});
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
    return runtime_call(__func__, [&](const Call& call) {
        return copy_rows(call, {{to}, to_pitch, width, height}, {{from}, from_pitch, width, height},
                         kind, false, nullptr);
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    return runtime_call(__func__, [&](const Call& call) {
        return copy_rows(call, {{to}, to_pitch, width, height}, {{from}, from_pitch, width, height},
                         kind, true, stream);
    });
}

cudaError_t cudaMemset(void* pointer, int value, size_t bytes) {
    return runtime_call(__func__, [&](const Call& call) {
        return fill_rows(call, {{pointer}, bytes, bytes, 1}, value, false, nullptr);
    });
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t bytes, cudaStream_t stream) {
    return runtime_call(__func__, [&](const Call& call) {
        return fill_rows(call, {{pointer}, bytes, bytes, 1}, value, true, stream);
    });
}

cudaError_t cudaMemset2D(void* pointer, size_t pitch, int value, size_t width, size_t height) {
    return runtime_call(__func__, [&](const Call& call) {
        return fill_rows(call, {{pointer}, pitch, width, height}, value, false, nullptr);
    });
}
