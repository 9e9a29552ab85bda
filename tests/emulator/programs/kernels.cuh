#pragma once

namespace library {
template <class T, int Amount>
__global__ void add_constant(T* v) { v[threadIdx.x] += Amount; }

template <class T>
void launch_it(T* v) { return add_constant<T, 1><<<1, 4>>>(v); }
}  // namespace library
