// Joins the accesses of a warp's lanes, which run one after another, into the requests that a GPU
// would make. Accesses belong together if they are the same code in the same pass of every loop.
#pragma once

#include <unordered_map>

#include "core/block.h"

namespace cuda_emulator {

struct Request {
    enum Kind : std::uint8_t { Load, Store, Atomic, Work, Wait };
    Kind kind;
    const void* code;
    Region* region = nullptr;
    const Element* element = nullptr;  // As the kernel sees the array.
    unsigned bytes = 0;                // For each lane. A Wait has its cycles here.
    Mark mark = {};                    // Of Work; for an access, the latest.
    Operand operand = {};
    bool is_volatile = false;
    bool dependent = false;  // Its address came from a load.
    unsigned loops = 0;      // That it is inside.
    unsigned lanes = 0;
    std::uintptr_t address[32] = {};  // Of those lanes.

    bool is_shared() const { return region->space == Space::Shared; }
    int first_lane() const { return __builtin_ctz(lanes); }
};

class WarpLog {
public:
    // Past this many requests between two barriers, accesses are only numbered.
    size_t most_requests = 0;

    void begin_block(size_t threads);
    void cross_loop(bool inwards);
    void reach(Mark mark, const void* code);
    void wait(unsigned cycles);
    void add(Region& region, const Access& access);

    // The requests so far, in the program's order, and for how many they stand.
    std::vector<const Request*> in_order() const;
    double scale() const { return 1 + double(dropped_) / double(kept_); }
    bool empty() const { return kept_ == 0; }
    void clear();

private:
    struct Entry {
        Request request;
        std::uint64_t key;
        unsigned next = 0, again = 0;  // In the program, and with the same key. 0 is none.
    };
    struct Chain {
        unsigned first, latest, thread;  // The latest entry that this thread has joined.
    };
    struct Lane {
        std::uint64_t path = 0;  // Stands for the pass of each loop that it is in.
        std::vector<std::uint64_t> outer;
        Mark mark = {};
        std::uint64_t loaded[4] = {};
        unsigned loads = 0;
    };

    // The request that the running lane joins, or null. It has no lanes if it is new.
    Request* join(Request::Kind kind, const void* code);

    std::vector<Lane> lanes_;
    std::vector<Entry> entries_ = std::vector<Entry>(1);  // The first only points to the start.
    std::unordered_map<std::uint64_t, Chain> chains_;
    unsigned thread_ = ~0U, cursor_ = 0;
    size_t kept_ = 0, dropped_ = 0;
};

}  // namespace cuda_emulator
