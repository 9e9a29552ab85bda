// Places in the learner's source.
#pragma once

#include <string>

namespace cuda_emulator {

// A call stack. Sites are shared and live for ever, so a pointer to one is cheap to keep.
struct CallStack;
using Site = const CallStack*;

Site here();
// Where the innermost of the program's own functions was called.
Site caller_site();
// The site of one return address that is no longer on the stack.
Site site_of(const void* return_address);
// The code that a signal interrupted, given its handler's return address.
Site interrupted_site(const void* handler_return);

// "file:line" of the innermost frame that is the program's own, or "" if there is none.
const std::string& place(Site site);

}  // namespace cuda_emulator
