// Turns the requests that the source spells out into those that nvcc's optimised code would make.
#pragma once

#include <set>

#include "model/requests.h"

namespace cuda_emulator {

// A request that survives: `bytes` from each of the lanes' addresses plus `offset`.
struct Issued {
    const Request* request;
    int offset = 0;
    unsigned bytes = 0;

    std::uintptr_t address(int lane) const { return request->address[lane] + offset; }
};

class Optimiser {
public:
    explicit Optimiser(const Launch& launch) : launch_(launch) {}
    std::vector<Issued> run(const std::vector<const Request*>& requests);
    // Whether the compiler must take it that a store may change what another access touches.
    bool may_alias(const Request& store, const Request& other) const;

private:
    // Some bytes of one aligned piece for each lane. Later accesses of that piece add theirs.
    struct Piece {
        const Request* request;
        int offset;
        unsigned width, covered;  // `covered` has a bit for each byte.
        bool open = true;         // A store's, until something may have read it.
    };

    unsigned widest(const Request& request, unsigned bytes) const;
    void add(const Request& request, int offset, unsigned bytes);
    void forget_after(const Request& request);

    const Launch& launch_;
    std::vector<Piece> pieces_;
    std::vector<size_t> known_;  // The pieces whose values may still be in registers.
    std::set<const void*> unaligned_;
};

}  // namespace cuda_emulator
