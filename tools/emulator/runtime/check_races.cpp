#include "check_races.h"

#include "emulator/atomics.h"

namespace cuda_emulator {
namespace {

static_assert(Access::Read == cell::read && Access::Write == cell::written &&
              Access::Count == cell::counted && Access::Converge == cell::converged);

bool conflict(std::uint32_t earlier, std::uint32_t later) {
    if (earlier == cell::written || later == cell::written) return true;
    return (earlier == cell::read && later == cell::counted) ||
           (earlier == cell::counted && later == cell::read);
}

std::string race_advice(const Region& region, const Access& access, bool both_write) {
    if (region.space == Space::Shared) {
        return both_write
                   ? "give each thread its own element, let one thread write, or use atomicAdd"
                   : "put a __syncthreads() between the write and the read";
    }
    if (region.size <= access.bytes) return "to add up one total from many threads, use atomicAdd";
    if (!both_write)
        return "threads run in no fixed order, so write the results to a second array, or use a "
               "second launch";
    const std::string totals =
        region.use.read ? "; a total or count that threads share needs atomicAdd" : "";
    if (running.threads == 1)
        return "each block has one thread, so threadIdx.x is always 0; the order is <<<blocks, "
               "threads>>> (lesson 01)" +
               totals;
    return "give each element one writer: start at blockIdx.x * blockDim.x + threadIdx.x (lesson "
           "02), and in a loop step by gridDim.x * blockDim.x (lesson 03)" +
           totals;
}

[[gnu::cold]] void found_race(Region& region, size_t index, const Access& access) {
    const InMode runtime(Mode::Runtime);
    region.explained = true;
    if (repeats("data-race", access.caller)) return;
    const std::uint32_t old = region.cells[index];
    const ThreadId other = thread_of(old >> cell::stamp_shift);
    const bool by_block = (old & cell::kind) == cell::read && (old & cell::block_wrote) != 0 &&
                          other.block != running.id.block;
    const bool other_wrote = (old & cell::kind) != cell::read || by_block;
    const std::string who = describe_thread(other);
    Report report{"data-race",
                  here(),
                  describe_thread() + " " + access.verb() + " " +
                      describe_element(region, access.address, access.bytes) + "; " +
                      (by_block ? who.substr(who.find("block")) : who) +
                      (other_wrote ? " wrote" : " read") + " it, and either may come first",
                  {allocation_note(region)}};
    const Site writer =
        other_wrote && region.writers != nullptr ? site_of(region.writers[index]) : nullptr;
    if (place(writer) != place(report.site))
        report.notes.push_back({writer, "the other write is here"});
    // A read of what another thread wrote, on the line that writes it, is `x[i] += ...`.
    const bool both_write =
        other_wrote && (access.kind != Access::Read || place(writer) == place(report.site));
    report.notes.push_back({report.site, race_advice(region, access, both_write)});
    defer_error(std::move(report), &access);
}

}  // namespace

std::uint32_t revisit(Region& region, size_t index, const Access& access) {
    const std::uint32_t old = region.cells[index];
    const std::uint32_t stamp = old >> cell::stamp_shift, kind = old & cell::kind;
    const bool other_block = stamp < stamps.block;
    const bool unordered = stamp >= stamps.ordered_below && stamp != stamps.current &&
                           (other_block || stamp >= stamps.phase);
    const std::uint32_t initialised =
        access.kind != Access::Read ? cell::initialised : old & cell::initialised;
    const std::uint32_t mine = stamps.current << cell::stamp_shift | access.kind | initialised;
    if (!unordered) {
        const bool wrote =
            !other_block && (kind == cell::written || (old & cell::block_wrote) != 0);
        return mine | (wrote ? cell::block_wrote : 0);
    }
    if (conflict(kind, access.kind) || (other_block && (old & cell::block_wrote) != 0)) {
        found_race(region, index, access);
        if (access.kind != Access::Read && kind == cell::read) return mine;
    }
    // Keep the earlier access: whatever is unordered with this one is unordered with that too.
    return old | initialised;
}

// An atomic after another thread's fence may be how this block takes a lock or learns that it is
// the last. From there on it counts as ordered after all that ran before.
void atomic_access(const void* address, size_t bytes, Atomic kind, const void* caller) {
    if (mode != Mode::Kernel) return;
    kernel_access(
        {address, bytes, kind == Atomic::Count ? Access::Count : Access::Converge, caller});
    if (stamps.fenced) stamps.ordered_below = stamps.current;
    if (kind == Atomic::Exchange) stamps.fenced = true;
}

}  // namespace cuda_emulator

void __threadfence() { cuda_emulator::stamps.fenced = true; }
