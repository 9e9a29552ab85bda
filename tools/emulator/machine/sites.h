// Places in the learner's source.
#pragma once

#include <string>

namespace cuda_emulator {

// A call stack of the host, or a line of device code. Sites are shared and live for ever, so a
// pointer to one is cheap to keep.
struct CallStack;
using Site = const CallStack*;

// In a kernel, that is the running thread's instruction.
Site here();
Site site_at(const std::string& file_and_line);
// While a signal is handled: the instruction that it interrupted.
extern constinit thread_local const void* interrupted_at;

// "file:line" of the innermost frame that is the program's own, or "" if there is none.
const std::string& place(Site site);

}  // namespace cuda_emulator
