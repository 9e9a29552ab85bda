// The emulator's header, for either side.
#pragma once

#pragma clang force_cuda_host_device begin
#include "../emulator/include/cooperative_groups.h"
#pragma clang force_cuda_host_device end
