// Cooperative groups: a block, and any set of lanes in one warp.
#pragma once

#include "cuda_runtime.h"

// Device functions may be called from these, which only device code can use.
CUDA_EMULATOR_BOTH_SIDES(begin)
namespace cooperative_groups {

// With no lanes, it is the whole block.
class thread_group {
public:
    explicit thread_group(unsigned lanes) : lanes_(lanes) {}

    void sync() const { lanes_ == 0 ? __syncthreads() : __syncwarp(lanes_); }
    unsigned thread_rank() const {
        return lanes_ == 0 ? block_rank() : __popc(lanes_ & ((1U << block_rank() % 32) - 1));
    }
    unsigned size() const { return lanes_ == 0 ? block_size() : __popc(lanes_); }
    unsigned num_threads() const { return size(); }

    // The emulator's own: the lanes of this thread's tile, if the group is cut into tiles.
    unsigned tile_lanes(unsigned tile) const {
        const unsigned all = tile == 32 ? ~0U : (1U << tile) - 1;
        if (lanes_ == 0) return all << (block_rank() % 32 / tile * tile);
        unsigned lanes = 0;
        for (unsigned rank = thread_rank() / tile * tile, i = 0; i < tile && rank + i < size(); ++i)
            lanes |= 1U << lane_of(rank + i);
        return lanes;
    }

protected:
    static unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned block_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    int lane_of(unsigned rank) const { return __fns(lanes_, 0, rank + 1); }

    unsigned lanes_;
};

struct thread_block : thread_group {
    thread_block() : thread_group(0) {}
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
};

// Ranks and the bits of a result count within the group.
class coalesced_group : public thread_group {
public:
    explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
        : thread_group(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

    unsigned meta_group_rank() const { return meta_rank_; }
    unsigned meta_group_size() const { return meta_size_; }
    int any(int vote) const { return __any_sync(lanes_, vote); }
    int all(int vote) const { return __all_sync(lanes_, vote); }
    unsigned ballot(int vote) const { return ranks(__ballot_sync(lanes_, vote)); }
    template <class T>
    unsigned match_any(T value) const {
        return ranks(lanes_with(value));
    }
    template <class T>
    unsigned match_all(T value, int& equal) const {
        return ranks(__match_all_sync(lanes_, value, &equal));
    }

    template <class T>
    T shfl(T value, unsigned rank) const {
        int words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, (const void*)&value, sizeof(T));
        for (int& word : words) word = __shfl_sync(lanes_, word, lane_of(rank % size()));
        __builtin_memcpy((void*)&value, words, sizeof(T));
        return value;
    }
    template <class T>
    T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }
    template <class T>
    T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T>
    T shfl_xor(T value, unsigned bits) const {
        return shfl(value, thread_rank() ^ bits);
    }

    template <class T>
    unsigned lanes_with(T label) const {
        return __match_any_sync(lanes_, label);
    }

private:
    unsigned ranks(unsigned lanes) const {
        unsigned packed = 0;
        for (unsigned rank = 0; rank < size(); ++rank)
            packed |= (lanes >> lane_of(rank) & 1) << rank;
        return packed;
    }

    unsigned meta_rank_, meta_size_;
};

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
    return coalesced_group(parent.tile_lanes(size), parent.thread_rank() / size,
                           (parent.size() + size - 1) / size);
}

template <unsigned Size, class Parent = void>
struct thread_block_tile : coalesced_group {
    static_assert((Size & (Size - 1)) == 0, "a tile's size must be a power of two");
    static_assert(Size <= 32, "the emulator does not support tiles of more than one warp");
    explicit thread_block_tile(const coalesced_group& lanes) : coalesced_group(lanes) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<Size, Other>& other) : coalesced_group(other) {}
    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<Size, Parent>(tiled_partition(parent, Size));
}

struct grid_group {
    static unsigned long long block_rank() {
        return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long thread_rank() {
        return block_rank() * thread_block().size() + thread_block().thread_rank();
    }
    static unsigned long long size() { return num_blocks() * thread_block().size(); }
    static unsigned long long num_threads() { return size(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_blocks() { return gridDim; }
    template <bool possible = false>
    void sync() const {
        static_assert(possible, "the emulator does not support a barrier for a whole grid");
    }
};

inline grid_group this_grid() { return {}; }
inline thread_block this_thread_block() { return {}; }
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(thread_block()); }
inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
inline coalesced_group labeled_partition(const coalesced_group& parent, int label) {
    return coalesced_group(parent.lanes_with(label));
}
inline coalesced_group binary_partition(const coalesced_group& parent, bool label) {
    return coalesced_group(parent.lanes_with(label), label, 2);
}

template <class T>
void sync(const T& group) {
    group.sync();
}
template <class T>
unsigned long long thread_rank(const T& group) {
    return group.thread_rank();
}
template <class T>
unsigned long long group_size(const T& group) {
    return group.size();
}

#define CUDA_EMULATOR_OPERATION(name, result)           \
    template <class T>                                  \
    struct name {                                       \
        T operator()(T a, T b) const { return result; } \
    };
CUDA_EMULATOR_OPERATION(plus, a + b)
CUDA_EMULATOR_OPERATION(less, b < a ? b : a)
CUDA_EMULATOR_OPERATION(greater, a < b ? b : a)
CUDA_EMULATOR_OPERATION(bit_and, (a & b))
CUDA_EMULATOR_OPERATION(bit_or, a | b)
CUDA_EMULATOR_OPERATION(bit_xor, a ^ b)

template <class T, class Operation = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Operation operation = {}) {
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        const T other = group.shfl_up(value, delta);
        if (delta <= group.thread_rank()) value = operation(value, other);
    }
    return value;
}

template <class T, class Operation = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Operation operation = {}) {
    const T before = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() == 0 ? T{} : before;
}

// A whole tile adds in the same order as on a GPU, which matters to floats.
template <class T, class Operation>
T reduce(const coalesced_group& group, T value, Operation operation) {
    if ((group.size() & (group.size() - 1)) != 0)
        return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
    for (unsigned bits = group.size() / 2; bits > 0; bits /= 2)
        value = operation(value, group.shfl_xor(value, bits));
    return value;
}

}  // namespace cooperative_groups
CUDA_EMULATOR_BOTH_SIDES(end)
