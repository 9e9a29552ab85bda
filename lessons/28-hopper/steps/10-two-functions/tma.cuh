#pragma once

#include "barrier.cuh"
#include "common/driver.cuh"

// Describes a row-major bf16 matrix to the TMA, which will copy tiles of `tile_rows` x 64 from it.
inline CUtensorMap tensor_map(void* data, cuuint64_t rows, cuuint64_t columns, unsigned tile_rows) {
    const cuuint64_t extents[] = {columns, rows}, row_bytes[] = {2 * columns};
    const cuuint32_t tile[] = {64, tile_rows}, element_steps[] = {1, 1};
    CUtensorMap map;
    DRIVER_CALL(cuTensorMapEncodeTiled, &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, data, extents,
                row_bytes, tile, element_steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

// Starts to copy the tile at (row, col). Its bytes count towards the barrier's phase as they land.
__device__ inline void bulk_copy(void* tile, const CUtensorMap& map, int row, int col,
                                 Barrier& barrier) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
        "{%2, %3}], [%4];" ::"r"(shared_address(tile)),
        "l"(&map), "r"(col), "r"(row), "r"(shared_address(&barrier))
        : "memory");
}
