// The GPU's side of the checker. There is no trace, so only results are judged.
#include "harness.h"

namespace checker {

const bool traced = false;
const int seconds_for_a_call = 20;  // The first one also starts the driver.

void begin_call() {}

Trace end_call() {
    for (const cudaError_t status : {cudaGetLastError(), cudaDeviceSynchronize()}) {
        if (status == cudaSuccess || status == cudaErrorNotReady) continue;  // Polling is fine.
        fail("cuda-error", "CUDA reports: %s.", cudaGetErrorString(status));
    }
    return {};
}

bool ends_before(const Step&, const Step&) { return false; }
size_t watched_at(const Step&) { return 0; }
size_t live_streams() { return 0; }
size_t live_events() { return 0; }
size_t copy_targets() { return 0; }
void save_trace() {}
bool any_error_diagnosed() { return false; }

}  // namespace checker
