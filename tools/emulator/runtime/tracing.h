// How the runtime adds to the trace that emulator/trace.h offers.
#pragma once

#include "checks.h"

namespace cuda_emulator {

extern bool tracing;

// These return the new step, for the caller to fill in, or null when nothing is being traced.
Step* trace_host(Action action, const char* name);
Step* trace_work(Action action, const char* name, const Work& work);

// A launch runs later than it is queued, and finds its step again by this number.
size_t next_trace_step();
void trace_launch_running(size_t step);
void trace_launch_ended();
void trace_access(const Region& region, const Access& access);

// Writes the trace as JSON to the file that CUDA_EMULATOR_TRACE names, if it names one.
void write_trace_file();
const std::vector<Step>& traced_steps();

}  // namespace cuda_emulator
