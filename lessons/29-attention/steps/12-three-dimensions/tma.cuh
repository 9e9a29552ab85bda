#pragma once

#include "common/barrier.cuh"
#include "common/driver.cuh"
#include "tile.cuh"

// Describes heads x length x D elements to the TMA, which will copy BN rows of one head at a time.
inline CUtensorMap tensor_map(const bf16* data, cuuint64_t heads, cuuint64_t length) {
    constexpr cuuint64_t row_bytes = D * sizeof(bf16);
    const cuuint64_t extents[] = {D, length, heads}, strides[] = {row_bytes, length * row_bytes};
    const cuuint32_t tile[] = {D, BN, 1}, element_steps[] = {1, 1, 1};
    CUtensorMap map;
    DRIVER_CALL(cuTensorMapEncodeTiled, &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 3, (void*)data,
                extents, strides, tile, element_steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

// Starts to copy this block's head, from row0 on. Rows past the head's end become zeros.
__device__ inline void bulk_copy(Tile<BN>& tile, const CUtensorMap& map, int row0,
                                 Barrier& barrier) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
        "{%2, %3, %4}], [%5];" ::"r"(shared_address(&tile)),
        "l"(&map), "r"(0), "r"(row0), "r"(blockIdx.x), "r"(shared_address(&barrier))
        : "memory");
}
