// The emulator's stand-in for the CUDA runtime. Like nvcc, it comes before every .cu file.
#pragma once

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>
#include <limits>
#include <utility>

// The rewriter reads __global__, __device__ and their like after preprocessing. They are macros
// of themselves, so that a program's own `#ifndef __device__` leaves them alone.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

#define __CUDACC__ 1
#define CUDART_VERSION 13000
#define CUDA_VERSION CUDART_VERSION
#define CUDART_CB
#define CUDARTAPI

#include "emulator/api.h"
#include "emulator/atomics.h"
#include "emulator/kernel.h"
#include "emulator/maths.h"
