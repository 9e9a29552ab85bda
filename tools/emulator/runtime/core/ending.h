// The end of the program: the last checks, and the exit status.
#pragma once

namespace cuda_emulator {

extern bool program_ended;
// Ends the program now, with exit status 1, after the diagnoses that are due.
[[noreturn]] void stop_program();
[[noreturn]] void out_of_host_memory();

}  // namespace cuda_emulator
