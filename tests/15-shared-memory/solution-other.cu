// Starts from the array itself, keeps only places, and pairs neighbours.
__global__ void find(const float* x, float* value, unsigned* place, unsigned n) {
    __shared__ unsigned best[128];
    const auto better = [&](unsigned a, unsigned b) {
        return x[b] > x[a] || (x[b] == x[a] && b < a) ? b : a;
    };
    const unsigned t = threadIdx.x;
    unsigned own = 0;
    float top = x[0];
    for (unsigned i = t; i < n; i += 128) {
        if (x[i] > top) top = x[i], own = i;
    }
    best[t] = own;
    for (unsigned step = 1; step < 128; step *= 2) {
        __syncthreads();
        if (t % (2 * step) == 0) best[t] = better(best[t], best[t + step]);
    }
    if (t == 0) *value = x[best[0]], *place = best[0];
}

void launch_largest(const float* x, float* value, unsigned* place, unsigned n) {
    find<<<1, 128>>>(x, value, place, n);
}
