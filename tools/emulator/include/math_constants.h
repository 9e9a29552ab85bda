#pragma once

#include <float.h>
#include <math.h>

#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_PI_F float(M_PI)
#define CUDART_PIO2_F float(M_PI_2)
#define CUDART_LN2_F float(M_LN2)
#define CUDART_L2E_F float(M_LOG2E)
#define CUDART_SQRT_HALF_F float(M_SQRT1_2)
#define CUDART_SQRT_TWO_F float(M_SQRT2)
#define CUDART_INF double(INFINITY)
#define CUDART_NAN double(NAN)
#define CUDART_PI M_PI
