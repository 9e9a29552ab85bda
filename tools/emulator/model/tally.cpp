#include "model/tally.h"

namespace cuda_emulator {

void Tally::add(const Tally& more, double weight) {
    for (const auto& [key, theirs] : more.counters) {
        Counters& own =
            counters.try_emplace(key, Counters{theirs.instruction, theirs.memory, theirs.kind})
                .first->second;
        own.traffic.add(theirs.traffic, weight);
        own.of_memory.add(theirs.of_memory, weight);
        for (const auto sum : {&Counters::cost, &Counters::alive, &Counters::contended})
            own.*sum += weight * theirs.*sum;
        if (theirs.worst > own.worst)
            own.worst = theirs.worst, own.array = theirs.array, own.width = theirs.width,
            own.example = theirs.example;
    }
    for (const auto& [region, theirs] : more.footprints) {
        Footprint& own = footprints[region];
        // A sample's extent falls short by about one step from sample to sample.
        const size_t slack = weight > 1 && theirs.end != 0
                                 ? (theirs.end - theirs.begin) / size_t(2 * more.blocks)
                                 : 0;
        own.begin = std::min(own.begin, theirs.begin - std::min(slack, theirs.begin));
        own.end = std::max(own.end, std::min(theirs.end + slack, region->size + 32));
        own.random_span = std::max(own.random_span, theirs.random_span);
        for (const auto sum : {&Footprint::read, &Footprint::written, &Footprint::touched,
                               &Footprint::stored, &Footprint::random_lines})
            own.*sum += weight * theirs.*sum;
    }
    for (const auto& [unit, theirs] : more.atomics) {
        // An address that few of the sampled blocks use is their own.
        const double times = theirs.blocks > std::max(1.0, more.blocks / 4) ? weight : 1;
        atomics[unit].operations += times * theirs.operations;
        atomics[unit].on_one_float += times * theirs.on_one_float;
        atomics[unit].blocks += times * theirs.blocks;
    }
    for (const auto sum :
         {&Tally::blocks, &Tally::sectors_touched, &Tally::barriers, &Tally::instructions})
        this->*sum += weight * more.*sum;
    for (const int way : {0, 1}) link_bytes[way] += weight * more.link_bytes[way];
    all_blocks = all_blocks + more.all_blocks * weight;
    longest_block.keep_longer(more.longest_block);
    bytes_in_flight = std::max(bytes_in_flight, more.bytes_in_flight);
    most_instructions = std::max(most_instructions, more.most_instructions);
}

Counts Tally::counts() const {
    Counts all{.sectors_touched = sectors_touched, .bytes_in_flight = bytes_in_flight};
    for (const auto& [key, own] : counters) {
        if (own.memory > Memory::Shared) continue;
        const Instruction& instruction = *own.instruction;
        const bool is_global = own.memory == Memory::Global;
        Traffic* by_kind = is_global ? all.global : all.shared;
        by_kind[std::min<int>(own.kind, Access::Count)].add(own.traffic);
        if (is_global && own.kind == Access::Read && instruction.bytes() == 16)
            all.wide_bytes_loaded += 16 * own.traffic.lanes;
    }
    return all;
}

}  // namespace cuda_emulator
