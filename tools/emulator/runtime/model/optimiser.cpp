// The compiler cannot see addresses, so each rule takes what all lanes agree on for what it can
// prove.
#include "model/optimiser.h"

#include <algorithm>

namespace cuda_emulator {
namespace {

constexpr size_t registers = 48;
constexpr long unrelated = ~0UL >> 1;

// How far b's addresses lie from a's, if b's lanes are among a's and all agree.
long distance(const Request& a, const Request& b) {
    if ((b.lanes & ~a.lanes) != 0 || a.region != b.region) return unrelated;
    const long first = long(b.address[b.first_lane()] - a.address[b.first_lane()]);
    if (std::abs(first) > 64) return unrelated;
    bool agree = true;
    each_lane(b.lanes,
              [&](int lane) { agree &= long(b.address[lane] - a.address[lane]) == first; });
    return agree ? first : unrelated;
}

unsigned byte_mask(unsigned first, unsigned count) { return ((1U << count) - 1) << first; }

}  // namespace

bool Optimiser::may_alias(const Request& store, const Request& other) const {
    if (store.region == other.region) {
        const long apart = distance(store, other);
        return apart == unrelated || (apart < long(store.bytes) && -apart < long(other.bytes));
    }
    if (store.is_shared() || other.is_shared() || other.region->constant) return false;
    return std::ranges::none_of(launch_.parameters, [&](const Parameter& one) {
        return one.restricted &&
               (store.region->holds(one.pointer, 1) || other.region->holds(one.pointer, 1));
    });
}

// The widest access that the compiler knows to be aligned here. It lays out shared memory itself.
unsigned Optimiser::widest(const Request& request, unsigned bytes) const {
    if (request.is_volatile || request.kind == Request::Atomic || unaligned_.contains(request.code))
        return bytes;
    unsigned width = request.is_shared() ? 16
                                         : std::max<unsigned>(request.mark.vector_bytes,
                                                              request.element->alignment);
    std::uintptr_t differing = 0;
    each_lane(request.lanes, [&](int lane) {
        differing |= request.address[lane] ^ request.address[request.first_lane()];
    });
    for (width = std::min(width, 16U); width > bytes && differing % width != 0;) width /= 2;
    return std::max(width, bytes);
}

void Optimiser::add(const Request& request, int offset, unsigned bytes) {
    const unsigned width = widest(request, bytes);
    const unsigned place = (request.address[request.first_lane()] + offset) % width;
    const bool plain =
        !request.is_volatile && request.kind != Request::Atomic && !request.dependent;
    for (size_t i = known_.size(); plain && i-- > 0;) {
        Piece& piece = pieces_[known_[i]];
        const long apart = distance(*piece.request, request);
        const long at = apart == unrelated ? -1 : apart + offset - piece.offset;
        if (at < 0 || at + bytes > piece.width) continue;
        // What a branch in a loop stored is not known after that loop.
        const Request& first = *piece.request;
        if (first.kind == Request::Store && first.loops > request.loops && !first.mark.is_pass)
            continue;
        const unsigned wanted = byte_mask(at, bytes);
        if (request.kind == Request::Load && (wanted & ~piece.covered) == 0) return;
        if (request.kind != piece.request->kind || request.lanes != piece.request->lanes ||
            !piece.open)
            continue;
        piece.covered |= wanted;
        return;
    }
    // A run that once begins in the middle of a piece is not known to be aligned.
    if (place != 0 && request.is_shared() && request.element->size == bytes)
        unaligned_.insert(request.code);
    if (known_.size() == registers) known_.erase(known_.begin());
    if (plain) known_.push_back(pieces_.size());
    pieces_.push_back({&request, offset - int(place), width, byte_mask(place, bytes)});
}

void Optimiser::forget_after(const Request& request) {
    std::erase_if(known_, [&](size_t index) {
        Piece& piece = pieces_[index];
        if (request.kind == Request::Load && piece.request->kind == Request::Load) return false;
        const bool same_place = distance(*piece.request, request) == 0;
        if (piece.request->kind == Request::Store && same_place && request.kind != Request::Atomic)
            return false;
        if (!may_alias(request, *piece.request)) return false;
        piece.open = false;
        return request.kind != Request::Load;
    });
}

std::vector<Issued> Optimiser::run(const std::vector<const Request*>& requests) {
    pieces_.clear();
    known_.clear();
    for (const Request* request : requests) {
        if (request->region == nullptr) {
            pieces_.push_back({request, 0, 0, 0});
            continue;
        }
        // A struct is copied member by member, unless its type is aligned for more.
        const Element& element = *request->element;
        unsigned bytes = std::min(request->bytes & -request->bytes, 16U);
        if (element.size > element.alignment)
            bytes = std::min<unsigned>(
                bytes, std::max<unsigned>(element.alignment, request->mark.vector_bytes));
        while (request->address[request->first_lane()] % bytes != 0) bytes /= 2;
        forget_after(*request);
        for (unsigned offset = 0; offset < request->bytes; offset += bytes)
            add(*request, int(offset), bytes);
    }
    std::vector<Issued> issued;
    for (const Piece& piece : pieces_) {
        if (piece.width == 0) issued.push_back({piece.request});
        // Two neighbours in shared memory are mostly so by chance, as in a tree's rounds.
        const Request& first = *piece.request;
        const bool by_chance = piece.width != 0 && first.is_shared() && piece.covered != 0xffff &&
                               first.bytes <= 4 && first.element->size <= 4;
        const unsigned widest = by_chance ? first.bytes : piece.width;
        for (unsigned at = 0, bytes = 0; at < piece.width; at += std::max(bytes, 1U)) {
            for (bytes = widest; bytes != 0; bytes /= 2) {
                if (at % bytes == 0 && (byte_mask(at, bytes) & ~piece.covered) == 0) break;
            }
            if (bytes != 0) issued.push_back({piece.request, piece.offset + int(at), bytes});
        }
    }
    return issued;
}

}  // namespace cuda_emulator
