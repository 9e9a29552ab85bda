// Allocating and freeing.
#include "api/call.h"

using namespace cuda_emulator;

namespace {

void host_did_with(Action action, const Call& call, const Region& region) {
    host_did({.action = action,
              .name = call.name(),
              .to = region.base,
              .to_space = region.space,
              .bytes = region.size});
}

cudaError_t allocate_into(const Call& call, void** pointer, size_t bytes, Space space) {
    if (pointer == nullptr) return call.refuse_null();
    const Access store{static_cast<void*>(pointer), sizeof(void*), Access::Write};
    if (Region* holder = find_region(store.address); holder != nullptr && !holder->host_can_touch())
        announce(&Observer::host_strayed, *holder, store, here());
    *pointer = nullptr;
    if (bytes == 0) return cudaSuccess;
    const Region* region = allocate(bytes, space, Origin::Runtime);
    if (region == nullptr) {
        // Asking for too much and handling the answer is no mistake.
        const size_t limit = settings().memory_bytes;
        if (space != Space::Pinned && bytes > limit - device_bytes_in_use()) {
            remark({here(), text("%s of %zu bytes failed: the emulated device has %zu MiB, of "
                                 "which %zu are in use; CUDA_EMULATOR_MEMORY_MIB sets its size",
                                 call.name(), bytes, limit >> 20, device_bytes_in_use() >> 20)});
        }
        return cudaErrorMemoryAllocation;
    }
    if (queued_work == 0) seal_all();
    *pointer = region->base;
    host_did_with(Action::Allocate, call, *region);
    return cudaSuccess;
}

cudaError_t check_free(const Call& call, const Region* region, const void* pointer, bool pinned) {
    const auto refuse = [&](const std::string& what, const char* advice,
                            std::vector<Note> notes = {}) {
        return call.refuse(cudaErrorInvalidValue, "bad-free", "was given " + what, advice,
                           std::move(notes));
    };
    if (region == nullptr || region->origin == Origin::Registered) {
        return refuse("a pointer that CUDA did not allocate",
                      "host memory from malloc goes to free, and from new to delete @memory");
    }
    const Note allocated = allocation_note(*region);
    if (region->freed)
        return refuse(
            describe(*region) + " that was already freed", "",
            {allocated,
             {region->freed_at, "it was first freed here; free each allocation once @memory"}});
    if (region->origin != Origin::Runtime)
        return refuse("memory that no runtime call allocated", "", {allocated});
    if (region->base != pointer)
        return refuse("a pointer into the middle of " + describe(*region),
                      "free the pointer that the allocation returned @memory", {allocated});
    if (pinned != (region->space == Space::Pinned)) {
        return refuse(describe(*region) + (pinned ? " in device memory" : ""),
                      pinned ? "release device memory with cudaFree @memory"
                             : "release pinned memory with cudaFreeHost @pinned",
                      {allocated});
    }
    return cudaSuccess;
}

cudaError_t release_after_waiting(const Call& call, Region& region) {
    host_wait(everything_queued(), call.name());
    host_did_with(Action::Free, call, region);
    if (!region.freed) release(region, here());
    return cudaSuccess;
}

cudaError_t free_memory(const Call& call, void* pointer, bool pinned) {
    if (pointer == nullptr) return cudaSuccess;
    Region* region = find_region(pointer);
    const cudaError_t status = check_free(call, region, pointer, pinned);
    return status != cudaSuccess ? status : release_after_waiting(call, *region);
}

cudaError_t check_managed(const Call& call, const void* pointer, size_t bytes) {
    const Region* region = find_region(pointer);
    if (region != nullptr && region->space == Space::Managed && region->holds(pointer, bytes))
        return cudaSuccess;
    return call.refuse_value("was given a range that is not inside managed memory");
}

}  // namespace

void cuda_emulator::name_elements(const void* allocation, Element element) {
    const Locked locked;
    if (Region* region = find_region(allocation)) region->element = element;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return runtime_call(__func__, [&](const Call& call) {
        return allocate_into(call, pointer, bytes, Space::Device);
    });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    return runtime_call(__func__, [&](const Call& call) {
        return find_stream(stream) == nullptr ? call.refuse_stream()
                                              : allocate_into(call, pointer, bytes, Space::Device);
    });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return runtime_call(__func__, [&](const Call& call) {
        if (pitch == nullptr) return call.refuse_null();
        *pitch = (width + 511) / 512 * 512;
        size_t bytes = 0;
        if (__builtin_mul_overflow(*pitch, height, &bytes)) return cudaErrorMemoryAllocation;
        return allocate_into(call, pointer, bytes, Space::Device);
    });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return runtime_call(__func__, [&](const Call& call) {
        return allocate_into(call, pointer, bytes, Space::Pinned);
    });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
    return runtime_call(__func__, [&](const Call& call) {
        return flags > 7 ? call.refuse_value("was given unknown flags")
                         : allocate_into(call, pointer, bytes, Space::Pinned);
    });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
    return runtime_call(__func__, [&](const Call& call) {
        if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
            return call.refuse_value("was given unknown flags");
        return allocate_into(call, pointer, bytes, Space::Managed);
    });
}

cudaError_t cudaFree(void* pointer) {
    return runtime_call(__func__,
                        [&](const Call& call) { return free_memory(call, pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer) {
    return runtime_call(__func__,
                        [&](const Call& call) { return free_memory(call, pointer, true); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
    return runtime_call(__func__, [&](const Call& call) {
        Stream* stream = find_stream(handle);
        if (stream == nullptr) return call.refuse_stream();
        if (pointer == nullptr) return cudaSuccess;
        Region* region = find_region(pointer);
        if (const cudaError_t status = check_free(call, region, pointer, false)) return status;
        const auto run = [region](const Work& work) {
            if (region->freed)
                return error({"bad-free",
                              work.site,
                              describe(*region) + " was freed twice",
                              {{region->freed_at, "it was first freed here"}}});
            release(*region, work.site);
        };
        enqueue_work(
            *stream,
            {{.action = Action::Free, .name = call.name(), .to = pointer, .bytes = region->size},
             "the free",
             run});
        return cudaSuccess;
    });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
    return runtime_call(__func__, [&](const Call& call) {
        if (pointer == nullptr || bytes == 0 || flags > 15)
            return call.refuse_value("was given a null pointer, no bytes or unknown flags");
        if (in_arena(pointer)) return call.refuse_value("was given memory that CUDA allocated");
        for (const Region* region : live_regions()) {
            if (region->holds(pointer, 1) ||
                address_of(region->base) - address_of(pointer) < bytes) {
                return call.refuse(cudaErrorHostMemoryAlreadyRegistered, "bad-argument",
                                   "was given memory that is already pinned", "",
                                   {{region->allocated_at, "it was pinned here"}});
            }
        }
        host_did_with(Action::Allocate, call, register_host(pointer, bytes));
        return cudaSuccess;
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return runtime_call(__func__, [&](const Call& call) {
        Region* region = find_region(pointer);
        if (region != nullptr && region->origin == Origin::Registered && region->base == pointer)
            return release_after_waiting(call, *region);
        return call.refuse(region == nullptr && pointer != nullptr
                               ? cudaErrorHostMemoryNotRegistered
                               : cudaErrorInvalidValue,
                           "bad-free", "was given a pointer that cudaHostRegister has not pinned");
    });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
    return runtime_call(__func__, [&](const Call& call) {
        const Region* region = find_region(host);
        if (flags != 0) return call.refuse_value("was given flags other than 0");
        if (region == nullptr || region->freed || !region->host_can_touch()) {
            return call.refuse(cudaErrorInvalidValue, "bad-argument",
                               "was given memory that is not pinned",
                               "allocate it with cudaMallocHost @pinned");
        }
        return call.answer(device, host);
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return runtime_call(__func__, [&](const Call& call) {
        const Region* region = find_region(pointer);
        void* same = const_cast<void*>(pointer);
        if (region == nullptr || !region->holds(pointer, 1))
            return call.answer(
                attributes, cudaPointerAttributes{cudaMemoryTypeUnregistered, -2, nullptr, same});
        const cudaMemoryType type = region->space == Space::Pinned    ? cudaMemoryTypeHost
                                    : region->space == Space::Managed ? cudaMemoryTypeManaged
                                                                      : cudaMemoryTypeDevice;
        return call.answer(
            attributes,
            cudaPointerAttributes{type, 0, same, region->host_can_touch() ? same : nullptr});
    });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
    return runtime_call(__func__, [&](const Call&) {
        if (available != nullptr) *available = settings().memory_bytes - device_bytes_in_use();
        if (total != nullptr) *total = settings().memory_bytes;
        return cudaSuccess;
    });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int, cudaStream_t stream) {
    return runtime_call(__func__, [&](const Call& call) {
        return find_stream(stream) == nullptr ? call.refuse_stream()
                                              : check_managed(call, pointer, bytes);
    });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise, int) {
    return runtime_call(__func__,
                        [&](const Call& call) { return check_managed(call, pointer, bytes); });
}
