// Comes before every source, precompiled. A header that programs include cannot serve as that.
#pragma once

#include "cuda_runtime.h"
