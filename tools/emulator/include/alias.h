// The build copies this to the other names that programs include, such as cuda.h.
#pragma once

#include <cuda_runtime.h>
