// NVIDIA's own ways to add two arrays. They have a file to themselves because they compile slowly.
#pragma once

#include "tools/bench/lesson.h"

// False before CUDA 12.8, which brought cub::DeviceTransform.
bool have_cub_transform();
void add_with_cub(const Arrays& gpu, size_t n);
void add_with_thrust(const Arrays& gpu, size_t n);
