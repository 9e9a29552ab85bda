// Makes a handler from what an instruction does in one lane.
#pragma once

#include "machine/decoder.h"

namespace cuda_emulator {

// Operation takes the sources as T. Inactive lanes hold anything, so it must never trap.
template <class T, class Operation, size_t... source>
const Instruction* in_all_lanes(Warp& warp, const Instruction& instruction) {
    using Result = LaneOf<decltype(Operation()((source, T())...))>;
    const LaneOf<T>* const from[] = {warp.lanes<LaneOf<T>>(instruction.operands[1 + source])...};
    warp.assign<Result>(instruction.operands[0], [&](int lane) __attribute__((always_inline)) {
        return Result(Operation()(T(from[source][lane])...));
    });
    return &instruction + 1;
}

template <class T, size_t sources, class Operation>
Handler handler_for() {
    if constexpr (sources == 1) return in_all_lanes<T, Operation, 0>;
    if constexpr (sources == 2) return in_all_lanes<T, Operation, 0, 1>;
    if constexpr (sources == 3) return in_all_lanes<T, Operation, 0, 1, 2>;
}

// NOLINTBEGIN(bugprone-branch-clone): the values differ in their types.
// Calls `choose` with a value of the type. For some operations, the sign makes no difference.
template <bool by_sign>
Handler for_integer(Type type, const auto& choose) {
    if (type.kind == 'f' || type.kind == 'p' || type.bytes < 2) return nullptr;
    if constexpr (by_sign) {
        if (type.kind == 's')
            return type.bytes == 8   ? choose(std::int64_t())
                   : type.bytes == 4 ? choose(std::int32_t())
                                     : choose(std::int16_t());
        if (type.bytes == 2) return choose(std::uint16_t());
    }
    return type.bytes == 8 ? choose(std::uint64_t()) : choose(std::uint32_t());
}

Handler for_float(Type type, const auto& choose) {
    return type.kind != 'f' || type.bytes < 4 ? nullptr
           : type.bytes == 8                  ? choose(double())
                                              : choose(float());
}
// NOLINTEND(bugprone-branch-clone)

template <size_t sources, bool by_sign, class Operation>
bool bind_integers(Decoder& decoder, Operation) {
    return decoder.bind(
        for_integer<by_sign>(decoder.out.type,
                             []<class T>(T) { return handler_for<T, sources, Operation>(); }),
        sources);
}

template <size_t sources, class Operation>
bool bind_floats(Decoder& decoder, Operation) {
    return decoder.bind(for_float(decoder.out.type,
                                  []<class T>(T) { return handler_for<T, sources, Operation>(); }),
                        sources);
}

// For rare instructions: one lane at a time, on operands of up to 64 bits, and little to compile.
template <class Operation>
bool bind_lane_by_lane(Decoder& decoder, size_t sources, Operation,
                       std::initializer_list<Type> types = {}) {
    const auto run = [](Warp& warp, const Instruction& instruction) {
        each_lane(warp.active, [&](int lane) {
            std::uint64_t in[4] = {};
            for (int i = 1; i < instruction.count; ++i)
                in[i - 1] = warp.get(instruction.operands[i], lane);
            warp.set(instruction.operands[0], lane, Operation()(instruction, in));
        });
        return &instruction + 1;
    };
    if (decoder.out.type.bytes == 0) throw Unsupported();
    return decoder.bind(run, sources, types);
}

}  // namespace cuda_emulator
