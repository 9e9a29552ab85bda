// Loads a warp's pieces of 16 x 16 from shared memory.
#pragma once

// A lane's 8 of the 256 bf16 values, two in each register.
struct Fragment {
    unsigned pairs[4];
};

// Instructions name a place in shared memory by 32 bits.
__device__ inline unsigned shared_address(const void* at) { return __cvta_generic_to_shared(at); }

// Loads four matrices of 8 x 8. Lanes 0 to 7 point to the rows of the first, and so on.
__device__ inline Fragment load_matrices(const void* row) {
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.pairs[0]), "=r"(f.pairs[1]), "=r"(f.pairs[2]), "=r"(f.pairs[3])
                 : "r"(shared_address(row))
                 : "memory");
    return f;
}

// The piece of a tile that starts at (row, k). `mma` wants a's quarters in another order than b's.
__device__ Fragment load_a(auto& tile, int row, int k) {
    return load_matrices(&tile.at(row + threadIdx.x % 16, k + threadIdx.x / 16 % 2 * 8));
}
__device__ Fragment load_b(auto& tile, int row, int k) {
    const int lane_id = threadIdx.x % 32;
    return load_matrices(&tile.at(row + lane_id / 16 * 8 + lane_id % 8, k + lane_id / 8 % 2 * 8));
}
