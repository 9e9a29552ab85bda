// Loads, stores, atomics and fences.
#include <bit>
#include <cmath>

#include "machine/decoder.h"
#include "machine/observer.h"
#include "machine/pages.h"

namespace cuda_emulator {
namespace {

alignas(16) char stray_bytes[16];  // What a lane gets that has strayed, and may go on.

// Tells the observers of an access that lies inside its region.
[[gnu::always_inline]] inline void tell(Warp& warp, WarpAccess& access) {
    Block& block = *warp.block;
    Region& region = *access.region;
    if (region.block != block.serial) {
        if (region.host_can_touch()) expose(region);
        if (block.dry_run == nullptr)
            region.block = block.serial, announce(&Observer::entered, block, region);
    }
    if (block.dry_run == nullptr) {
        for (Observer* observer : memory_observers) observer->memory_accessed(warp, access);
        return;
    }
    block.dry_run->accessed(warp, access);
    if (access.kind == Access::Read || region.space == Space::Shared) return;
    each_lane(access.lanes, [&](int lane) {
        DryRun::Overwritten& old = block.dry_run->overwritten.emplace_back(
            DryRun::Overwritten{region.data + access.offsets[lane], access.bytes, {}});
        std::memcpy(old.bytes, old.at, old.size);
    });
}

// Null for an address that is neither in the thread's local memory nor among the parameters.
char* private_bytes(Warp& warp, int lane, std::uint64_t address, size_t bytes) {
    const size_t local_end = warp.frame->local_begin + warp.frame->function->source->local_bytes;
    std::vector<char>& arguments = warp.block->launch.arguments;
    const auto holds = [&](std::uint64_t begin, size_t size) {
        return address - begin < size && address - begin + bytes <= size;
    };
    if (holds(local_window, std::min(local_end, warp.local_memory.size() / 32)))
        return warp.local(address - local_window, lane);
    return holds(parameter_window, arguments.size()) ? &arguments[address - parameter_window]
                                                     : nullptr;
}

// Nearly every access lies plainly inside one region. That gives its data, and else null.
[[gnu::always_inline]] inline char* locate(Warp& warp, const Instruction& instruction,
                                           WarpAccess& access) {
    const Value& base = instruction.operands[instruction.results];
    const std::uint64_t* addresses = warp.lanes<std::uint64_t>(base);
    const unsigned active = warp.active, bytes = access.bytes = instruction.bytes();
    access.instruction = &instruction;
    access.kind = instruction.access;
    const std::uint64_t first = addresses[__builtin_ctz(active)] + instruction.offset;
    Region* region = arena_region(reinterpret_cast<const void*>(first));
    if (region == nullptr || !base.is_wide || region->usable < bytes) return nullptr;
    const std::uint64_t shift = instruction.offset - address_of(region->base),
                        last = region->usable - bytes;
    const std::uint64_t start = first - address_of(region->base);
    std::uint64_t all = 0, outside = 0, irregular = 0, regular = start;
    const auto place_lanes = [&](const auto& offset_of) __attribute__((always_inline)) {
#pragma GCC unroll 8
        for (int lane = 0; lane < 32; ++lane) {
            const std::uint64_t offset = access.offsets[lane] = offset_of(lane);
            all |= offset;
            outside |= last - offset;
            irregular |= offset ^ regular;
            regular += bytes;
        }
    };
    // An idle lane stands in for the first active one.
    active == ~0U ? place_lanes([&](int lane) { return addresses[lane] + shift; })
                  : place_lanes([&](int lane) {
                        const std::uint64_t own = addresses[lane] + shift;
                        return (active & lane_bits.of[lane]) != 0 ? own : start;
                    });
    if ((outside | all) >> 63 != 0 || (all & (bytes - 1)) != 0) return nullptr;
    access.region = region;
    access.lanes = active;
    access.is_contiguous = irregular == 0;
    tell(warp, access);
    return region->data;
}

// A parameter, or an element of a thread's own array, mostly has one address in all lanes.
char* locate_private(Warp& warp, const Instruction& instruction, WarpAccess& access) {
    const std::uint64_t* addresses =
        warp.lanes<std::uint64_t>(instruction.operands[instruction.results]);
    const std::uint64_t first = addresses[__builtin_ctz(warp.active)],
                        address = first + instruction.offset;
    const std::uint64_t step = address < parameter_window ? Warp::local_piece : 0;
    std::uint64_t different = address & (access.bytes - 1);
    for (int lane = 0; lane < 32; ++lane) {
        different |=
            (addresses[lane] ^ first) & -std::uint64_t{(warp.active & lane_bits.of[lane]) != 0};
        access.offsets[lane] = lane * step;
    }
    access.is_contiguous = false;
    return different == 0 ? private_bytes(warp, 0, address, access.bytes) : nullptr;
}

// Calls `action` with each active lane and its bytes.
[[gnu::always_inline]] inline void each_place(Warp& warp, const Instruction& instruction,
                                              WarpAccess& access, char* data, const auto& action) {
    if (data != nullptr)
        return each_lane(warp.active, [&](int lane) { action(lane, data + access.offsets[lane]); });
    Gather each{access.kind, access.bytes, warp.active};
    const Value& base = instruction.operands[instruction.results];
    each_lane(warp.active, [&](int lane) {
        const std::uint64_t address = warp.get(base, lane) + instruction.offset;
        each.addresses[lane] = base.is_wide ? address : shared_address(address);
    });
    each.locate(warp, instruction);
    each_lane(warp.active, [&](int lane) { action(lane, each.pointers[lane]); });
}

template <class T>
const Instruction* load(Warp& warp, const Instruction& instruction) {
    WarpAccess access;
    char* data = locate(warp, instruction, access);
    if (data == nullptr) data = locate_private(warp, instruction, access);
    const auto is_other_width = [](const Value& to) { return to.is_wide != (sizeof(T) == 8); };
    if (data == nullptr ||
        std::any_of(instruction.operands, instruction.operands + instruction.results,
                    is_other_width)) {
        each_place(warp, instruction, access, data, [&](int lane, const char* from) {
            for (int i = 0; i < instruction.results; ++i)
                warp.set(instruction.operands[i], lane, reinterpret_cast<const T*>(from)[i]);
        });
    } else if (access.is_contiguous && instruction.results == 1) {
        const T* from = reinterpret_cast<const T*>(data + access.offsets[0]);
        for (const int line : {8, 9}) __builtin_prefetch(data + access.offsets[0] + line * 64);
        warp.assign<LaneOf<T>>(instruction.operands[0],
                               [&](int lane) { return LaneOf<T>(from[lane]); });
    } else if (access.is_contiguous && instruction.results == 2) {
        const T* from = reinterpret_cast<const T*>(data + access.offsets[0]);
        for (int i = 0; i < 2; ++i)
            warp.assign<LaneOf<T>>(instruction.operands[i],
                                   [&](int lane) { return LaneOf<T>(from[2 * lane + i]); });
    } else {
        for (int i = 0; i < instruction.results; ++i, data += sizeof(T))
            warp.assign<LaneOf<T>>(instruction.operands[i], [&](int lane) {
                return LaneOf<T>(*reinterpret_cast<const T*>(data + access.offsets[lane]));
            });
    }
    return &instruction + 1;
}

template <class T>
const Instruction* load_parameter(Warp& warp, const Instruction& instruction) {
    const T value = *reinterpret_cast<const T*>(&warp.block->launch.arguments[instruction.offset]);
    warp.assign<T>(instruction.operands[0], [&](int) { return value; });
    return &instruction + 1;
}

template <class T>
const Instruction* store(Warp& warp, const Instruction& instruction) {
    WarpAccess access;
    char* data = locate(warp, instruction, access);
    const Value* values = instruction.operands + 1;
    if (data == nullptr) data = locate_private(warp, instruction, access);
    warp.changed_memory = true;
    if (data != nullptr && warp.active == ~0U && instruction.count == 2 &&
        values->is_wide == (sizeof(T) == 8)) {
        const LaneOf<T>* from = warp.lanes<LaneOf<T>>(*values);
        if (access.is_contiguous)
            std::copy_n(from, 32, reinterpret_cast<T*>(data + access.offsets[0]));
        for (int lane = 0; lane < 32 && !access.is_contiguous; ++lane)
            *reinterpret_cast<T*>(data + access.offsets[lane]) = T(from[lane]);
    } else {
        each_place(warp, instruction, access, data, [&](int lane, char* to) {
            for (int i = 0; i < instruction.mode; ++i)
                reinterpret_cast<T*>(to)[i] = T(warp.get(values[i], lane));
        });
    }
    return &instruction + 1;
}

enum Atomic : std::uint8_t {
    Sum,
    Increment,
    Decrement,
    Minimum,
    Maximum,
    BitAnd,
    BitOr,
    BitXor,
    Exchange,
    CompareAndSwap
};

std::uint64_t float_sum(std::uint64_t a, std::uint64_t b, Type type) {
    const auto sum = [&](int shift) {
        return nearest_float(float_in(a >> shift, type) + float_in(b >> shift, type), type)
               << shift;
    };
    return sum(0) | (type.is_pair ? sum(16) : 0);
}

// Lanes take their turns in order.
const Instruction* update(Warp& warp, const Instruction& instruction) {
    WarpAccess access;
    const Type type = instruction.type;
    const auto operation = Atomic(instruction.variant);
    const Value* values = instruction.operands + instruction.results + 1;
    each_place(
        warp, instruction, access, locate(warp, instruction, access), [&](int lane, char* at) {
            std::uint64_t old = 0;
            std::memcpy(&old, at, type.bytes);
            const std::uint64_t a = extended(old, type),
                                b = extended(warp.get(values[0], lane), type);
            const bool is_less = type.kind == 's' ? std::int64_t(a) < std::int64_t(b) : a < b;
            const std::uint64_t results[] = {
                type.kind == 'f' ? float_sum(a, b, type) : a + b,
                is_less ? a + 1 : 0,
                a == 0 || a > b ? b : a - 1,
                is_less ? a : b,
                is_less ? b : a,
                a & b,
                a | b,
                a ^ b,
                b,
                operation == CompareAndSwap && a == b ? warp.get(values[1], lane) : a};
            std::memcpy(at, &results[operation], type.bytes);
            warp.changed_memory |= results[operation] != a;
            if (instruction.results != 0) warp.set(instruction.operands[0], lane, old);
        });
    if (warp.block->dry_run == nullptr) announce(&Observer::used_atomic, operation >= Exchange);
    return &instruction + 1;
}

const Instruction* fence(Warp& warp, const Instruction& instruction) {
    if (warp.block->dry_run == nullptr) announce(&Observer::fenced);
    return &instruction + 1;
}

template <class T>
Handler transfer(bool is_load) {
    return is_load ? load<T> : store<std::make_unsigned_t<T>>;
}

void decode_transfer(Decoder& d, bool is_load) {
    Instruction& out = d.out;
    const ptx::Operand &address = d.operand(int{is_load}), &data = d.operand(int{!is_load});
    const std::vector<ptx::Operand> values =
        data.kind == ptx::Operand::List ? data.items : std::vector{data};
    const unsigned bytes = out.type.bytes;
    const bool is_signed = out.type.kind == 's';
    out.mode = int(values.size());
    if (!std::has_single_bit(values.size()) || values.size() * bytes > 16) throw Unsupported();
    for (const ptx::Operand& value : values) is_load ? d.add_result(value) : void();
    d.add_address(address);
    for (const ptx::Operand& value : values) is_load ? void() : d.add_source(value, out.type);
    out.access = is_load ? Access::Read : Access::Write;
    out.is_volatile = d.which({"volatile", "relaxed", "acquire", "release"}) >= 0;
    out.is_read_only = d.has("nc");
    if (d.has("param") || (d.has("const") && address.kind != ptx::Operand::Register))
        out.unit = Unit::Free;
    out.run = bytes == 8 ? transfer<std::uint64_t>(is_load)
              : bytes == 4
                  ? (is_signed ? transfer<std::int32_t>(is_load) : transfer<std::uint32_t>(is_load))
              : bytes == 2
                  ? (is_signed ? transfer<std::int16_t>(is_load) : transfer<std::uint16_t>(is_load))
                  : (is_signed ? transfer<std::int8_t>(is_load) : transfer<std::uint8_t>(is_load));
    if (is_load && address.kind == ptx::Operand::Parameter && address.bits == 0 &&
        bytes <= address.bytes && bytes == data.bytes && bytes >= 4) {
        out.offset = address.place;
        out.run = bytes == 8 ? load_parameter<std::uint64_t> : load_parameter<std::uint32_t>;
    }
}

}  // namespace

// Lane by lane, so it also serves a load that touches several regions, or what it should not.
void Gather::locate(Warp& warp, const Instruction& instruction, std::vector<WarpAccess>* told) {
    Region* regions[32];
    unsigned left = 0, strays = 0;
    each_lane(lanes, [&](int lane) {
        const bool is_aligned = (addresses[lane] & (bytes - 1)) == 0;
        pointers[lane] = is_aligned && addresses[lane] >= local_window
                             ? private_bytes(warp, lane, addresses[lane], bytes)
                             : nullptr;
        if (pointers[lane] != nullptr) return;
        const auto* pointer = reinterpret_cast<const void*>(addresses[lane]);
        const Region* region = regions[lane] = find_region(pointer);
        (is_aligned && region != nullptr && region->holds(pointer, bytes) ? left : strays) |=
            1U << lane;
    });
    WarpAccess access{nullptr, &instruction, kind, bytes, 0, false, owner, sources, {}};
    for (; left != 0; left &= ~access.lanes) {
        access.region = regions[__builtin_ctz(left)];
        access.lanes = 0;
        std::ranges::fill(access.offsets,
                          addresses[__builtin_ctz(left)] - address_of(access.region->base));
        each_lane(left, [&](int lane) {
            if (regions[lane] != access.region) return;
            access.lanes |= 1U << lane;
            access.offsets[lane] = addresses[lane] - address_of(access.region->base);
            pointers[lane] = access.region->data + access.offsets[lane];
        });
        tell(warp, access);
        if (told != nullptr && access.region->space == Space::Shared) told->push_back(access);
    }
    each_lane(strays, [&](int lane) {
        const auto* pointer = reinterpret_cast<const void*>(addresses[lane]);
        pointers[lane] = static_cast<char*>(std::memset(stray_bytes, 0, sizeof stray_bytes));
        if (warp.block->dry_run != nullptr) return;
        focus(warp, instruction, access.thread_of(lane));
        if (addresses[lane] % bytes != 0 &&
            (regions[lane] != nullptr || addresses[lane] >= local_window))
            announce(&Observer::misaligned, pointer, bytes, nullptr);
        announce(&Observer::strayed, regions[lane], Access{pointer, bytes, kind, &instruction});
    });
}

void WarpAccess::each(Warp& warp,
                      const std::function<void(Region&, size_t, const Access&)>& action) const {
    each_lane(lanes, [&](int lane) {
        focus(warp, *instruction, thread_of(lane));
        action(*region, offsets[lane], of(lane));
    });
}

// An operation that is ending has stored its bytes already.
std::string WarpAccess::stored(const Warp& warp, int lane) const {
    if (sources != nullptr) return {sources[lane], bytes};
    if (instruction->is_asynchronous) return {region->data + offsets[lane], bytes};
    if (instruction->unit != Unit::Memory) return std::string(bytes, 0);  // An mbarrier.
    std::string all;
    for (int i = instruction->results + 1; i < instruction->count; ++i) {
        const std::uint64_t bits = warp.get(instruction->operands[i], lane);
        all.append(reinterpret_cast<const char*>(&bits), instruction->type.bytes);
    }
    return all;
}

bool peek(Warp& warp, int lane, std::uint64_t address, void* to, size_t bytes) {
    for (size_t i = 0; i < bytes; ++i) {
        const auto* pointer = reinterpret_cast<const void*>(address + i);
        const char* from = private_bytes(warp, lane, address + i, 1);
        if (Region* region = from == nullptr ? find_region(pointer) : nullptr;
            region != nullptr && region->holds(pointer, 1)) {
            if (region->host_can_touch()) expose(*region);
            from = region->data + region->offset(pointer);
        }
        if (from == nullptr) return false;
        static_cast<char*>(to)[i] = *from;
    }
    return true;
}

bool decode_memory(Decoder& d) {
    const std::string_view name = d.name;
    Instruction& out = d.out;
    if (name == "prefetch" || name == "nop" || d.has("launch_dependents") ||
        name == "createpolicy" || (name == "fence" && (d.has("proxy") || d.has("mbarrier_init"))))
        return d.bind_nothing();
    if (name == "griddepcontrol") {
        out.run = [](Warp& warp, const Instruction& self) {
            return warp.block->awaited_last_launch = true, &self + 1;
        };
        return true;
    }
    if (name == "membar" || name == "fence") return out.run = fence, true;
    const bool is_atomic = name == "atom" || name == "red";
    if (!is_atomic && name != "ld" && name != "ldu" && name != "st") return false;
    d.allow(
        "global shared local const param v2 v4 nc ca cg cs lu cv wb wt L1 L2 weak volatile relaxed "
        "acquire release acq_rel "
        "joined cta gpu sys noftz add inc dec min max and or xor exch cas");
    if (out.type.bytes == 0) throw Unsupported();
    out.unit = Unit::Memory;
    if (!is_atomic) return decode_transfer(d, name != "st"), true;
    out.variant = d.which({"add", "inc", "dec", "min", "max", "and", "or", "xor", "exch", "cas"});
    if (out.variant < 0 || (out.type.kind == 'f' && out.variant != Sum)) throw Unsupported();
    if (name == "atom") d.add_result(d.operand(0));
    d.add_address(d.operand(out.results));
    for (int i = 0; i < (out.variant == CompareAndSwap ? 2 : 1); ++i)
        d.add_source(d.operand(out.results + 1 + i), out.type);
    out.access = out.variant <= Decrement ? Access::Count : Access::Converge;
    out.mode = 1;
    out.run = update;
    return true;
}

}  // namespace cuda_emulator
