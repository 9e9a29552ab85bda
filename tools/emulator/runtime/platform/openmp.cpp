// The threads of an OpenMP team take turns in the emulator, but would not on a GPU's host. So each
// keeps its own time, and the team ends when the last of them would.
#include <algorithm>

#include "core/context.h"

namespace cuda_emulator {
namespace {

struct Team {
    void (*body)(void*);
    void* data;
    double shift, ended_at = 0;
};

void run_member(void* given) {
    Team& team = *static_cast<Team*>(given);
    double own = team.shift;
    clock_shift = &own;
    team.body(team.data);
    if (own != team.shift) {
        const Locked locked;
        team.ended_at = std::max(team.ended_at, host_microseconds());
    }
    clock_shift = &shared_shift;
}

}  // namespace
}  // namespace cuda_emulator

extern "C" void __real_GOMP_parallel(void (*body)(void*), void* data, unsigned threads,
                                     unsigned flags);
extern "C" void __wrap_GOMP_parallel(void (*body)(void*), void* data, unsigned threads,
                                     unsigned flags) {
    using namespace cuda_emulator;
    if (!clock_pauses || mode != Mode::Host || clock_shift != &shared_shift)
        return __real_GOMP_parallel(body, data, threads, flags);
    Team team{body, data, shared_shift};
    __real_GOMP_parallel(run_member, &team, threads, flags);
    if (team.ended_at == 0) return;
    const Locked locked;
    shared_shift += team.ended_at - host_microseconds();
}
