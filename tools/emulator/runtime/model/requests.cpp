#include "model/requests.h"

#include <algorithm>
#include <cstring>

namespace cuda_emulator {
namespace {

std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits + 1) * 0x9e3779b97f4a7c15U;
    return bits ^ bits >> 29;
}

// That of the nearest parameter that points at or below the address.
const Element& element_in(const Region& region, const void* address) {
    const Parameter* nearest = nullptr;
    for (const Parameter& one : running_launch().parameters) {
        if (region.holds(one.pointer, 1) && one.pointer <= address && one.element.size != 0 &&
            (nearest == nullptr || one.pointer > nearest->pointer))
            nearest = &one;
    }
    return nearest != nullptr ? nearest->element : region.element;
}

}  // namespace

void WarpLog::begin_block(size_t threads) {
    lanes_.resize(std::max(lanes_.size(), threads));
    for (Lane& lane : std::span(lanes_).first(threads)) {
        lane.path = lane.loads = 0;
        lane.outer.clear();
    }
}

void WarpLog::cross_loop(bool inwards) {
    Lane& lane = lanes_[running->id];
    if (inwards) {
        lane.outer.push_back(lane.path);
        lane.path = mixed(~lane.path);
    } else if (!lane.outer.empty()) {
        lane.path = lane.outer.back();
        lane.outer.pop_back();
    }
}

Request* WarpLog::join(Request::Kind kind, const void* code) {
    if (thread_ != running->id) cursor_ = 0;
    thread_ = running->id;
    const unsigned own = 1U << thread_ % 32;
    const std::uint64_t key = lanes_[thread_].path + 8 * address_of(code) + kind;
    unsigned at = entries_[cursor_].next;
    if (at == 0 || entries_[at].key != key || (entries_[at].request.lanes & own) != 0) {
        const auto known = chains_.find(key);
        unsigned last = 0;
        at = known == chains_.end()            ? 0
             : known->second.thread == thread_ ? known->second.latest
                                               : known->second.first;
        for (; at != 0 && (entries_[at].request.lanes & own) != 0; at = entries_[at].again)
            last = at;
        if (at == 0 && entries_.size() > most_requests) return ++dropped_, nullptr;
        if (at == 0) {
            at = entries_.size();
            entries_.push_back({{kind, code}, key, entries_[cursor_].next});
            entries_[cursor_].next = at;
            if (last != 0) entries_[last].again = at;
        }
        chains_[key] = {known != chains_.end() ? known->second.first : at, at, thread_};
    }
    ++kept_;
    return &entries_[cursor_ = at].request;
}

void WarpLog::reach(Mark mark, const void* code) {
    Lane& lane = lanes_[running->id];
    lane.mark = mark;
    if (mark.is_pass) lane.path = mixed(lane.path);
    if (Request* request = join(Request::Work, code)) {
        request->mark = mark;
        request->lanes |= 1U << thread_ % 32;
    }
}

void WarpLog::wait(unsigned cycles) {
    if (Request* request = join(Request::Wait, nullptr)) {
        request->bytes = cycles;
        request->lanes |= 1U << thread_ % 32;
    }
}

void WarpLog::add(Region& region, const Access& access) {
    Request* request =
        join(Request::Kind(std::min<int>(access.kind, Request::Atomic)), access.caller);
    if (request == nullptr) return;
    Lane& lane = lanes_[thread_];
    if (request->lanes == 0) {
        request->region = &region;
        request->element = &element_in(region, access.address);
        request->bytes = access.bytes;
        request->mark = lane.mark;
        request->loops = lane.outer.size();
        request->operand = access.operand;
        request->is_volatile = access.is_volatile;
        request->dependent = true;
    }
    if (access.operand != Operand::One) request->operand = access.operand;
    request->lanes |= 1U << thread_ % 32;
    request->address[thread_ % 32] = address_of(access.address);
    // No data flow is known, but an index or a pointer that has just been loaded tells enough.
    const auto loaded = std::span(lane.loaded).first(std::min(lane.loads, 4U));
    request->dependent =
        request->dependent && std::ranges::any_of(loaded, [&](std::uint64_t value) {
            return value * access.bytes == region.offset(access.address) ||
                   address_of(access.address) - value < 256;
        });
    const bool may_be_index = access.bytes == 4 || access.bytes == 8;
    if (access.kind != Access::Read || !may_be_index || request->element->is_floating) return;
    std::memcpy(&(lane.loaded[lane.loads++ % 4] = 0), access.address, access.bytes);
}

std::vector<const Request*> WarpLog::in_order() const {
    std::vector<const Request*> all;
    for (unsigned at = entries_[0].next; at != 0; at = entries_[at].next)
        all.push_back(&entries_[at].request);
    return all;
}

void WarpLog::clear() {
    entries_.resize(1);
    entries_[0].next = cursor_ = 0;
    if (chains_.size() > 1000) chains_ = {};
    chains_.clear();
    kept_ = dropped_ = 0;
}

}  // namespace cuda_emulator
