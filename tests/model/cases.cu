// Times each case between two events, with nothing queued ahead and the cache left warm, and prints
// its median in microseconds. The first argument is the number of samples; with 0, each case runs
// once. Any others name the cases to run.
#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "common/timers.cuh"
#include "compiled.cuh"
#include "fresh_cases.cuh"
#include "kernels.cuh"
#include "learning.cuh"

namespace {

constexpr unsigned mega = 1 << 20;
size_t samples = 1;
std::set<std::string> wanted;

void measure(const char* name, const Work& work) {
    if (!wanted.empty() && !wanted.contains(name)) return;
    work();
    CUDA_CHECK(cudaDeviceSynchronize());
    std::vector<double> us(samples);
    for (double& one : us) one = event_time(work);
    CUDA_CHECK(cudaGetLastError());
    std::sort(us.begin(), us.end());
    std::printf("%s %.1f\n", name, samples != 0 ? us[samples / 2] : 0);
}
#define CASE(name, ...) measure(name, [&] { __VA_ARGS__; })

template <class T>
T* as(float* array) {
    return reinterpret_cast<T*>(array);
}

void patterns(float* a, float* b, float* c, const int* shuffled) {
    using Byte = unsigned char;
    CASE("copy-tiny", strided<<<4, 64>>>(a, b, 1, 1));
    CASE("copy-small", strided<<<256, 256>>>(a, b, 1, 1));
    CASE("copy-bytes", strided<<<8192, 256>>>(as<Byte>(a), as<Byte>(b), 1, 1));
    CASE("copy-shorts", strided<<<4096, 512>>>(as<short>(a), as<short>(b), 1, 1));
    CASE("copy-doubles", strided<<<16384, 256>>>(as<double>(a), as<double>(b), 1, 1));
    CASE("copy-quads", strided<<<4096, 1024>>>(as<float4>(a), as<float4>(b), 1, 1));
    CASE("copy-one-thread-blocks", strided<<<200'000, 1>>>(a, b, 1, 1));
    CASE("copy-one-warp-blocks", strided<<<32768, 32>>>(a, b, 1, 1));
    CASE("read-step-3", strided<<<8192, 256>>>(a, b, 3, 1));
    CASE("read-step-16", strided<<<8192, 256>>>(a, b, 16, 1));
    CASE("read-step-32", strided<<<4096, 256>>>(a, b, 32, 1));
    CASE("write-step-2", strided<<<8192, 256>>>(a, b, 1, 2));
    CASE("write-step-4", strided<<<4096, 256>>>(a, b, 1, 4));
    CASE("write-step-32", strided<<<4096, 256>>>(a, b, 1, 32));
    CASE("axpy-one-thread", axpy<<<1, 1>>>(a, b, 20'000));
    CASE("axpy-one-warp", axpy<<<1, 32>>>(a, b, 100'000));
    CASE("axpy-one-block", axpy<<<1, 256>>>(a, b, mega));
    CASE("axpy-few-blocks", axpy<<<16, 256>>>(a, b, mega));
    CASE("axpy-full", axpy<<<1056, 256>>>(a, b, 2 * mega));
    CASE("axpy-doubles", axpy<<<264, 1024>>>(as<double>(a), as<double>(b), 6 * mega));
    CASE("add-quads", add4<<<4096, 768>>>(as<float4>(a), as<float4>(b), as<float4>(c)));
    CASE("add-large-blocks", add1<<<8192, 1024>>>(a, b, c));
    CASE("add-small-blocks", add1<<<32768, 256>>>(a, b, c));
    CASE("fill", fill<<<8192, 512>>>(a));
    CASE("own-runs-of-4", own_run<<<2048, 256>>>(a, b, 4));
    CASE("own-runs-of-64", own_run<<<128, 256>>>(a, b, 64));
    CASE("particles", move_particles<<<2048, 256>>>(as<Particle>(a)));
    CASE("lengths", lengths<<<4096, 256>>>(as<float3>(a), b));
    CASE("grey", grey<<<8192, 256>>>(as<Byte>(a), as<Byte>(b)));
    CASE("square", square<<<4096, 256>>>(a, b));
    CASE("gather", gather<<<8192, 256>>>(a, shuffled, b));
    CASE("scatter", scatter<<<8192, 256>>>(a, shuffled, b));
    CASE("follow-one-warp", follow<<<1, 32>>>(shuffled, as<int>(c), 2000));
    CASE("follow-many", follow<<<256, 256>>>(shuffled, as<int>(c), 32));
    CASE("stencil-line", stencil1<<<4096, 256>>>(a, b));
    CASE("stencil-plane", stencil2<<<dim3(96, 96), dim3(16, 16)>>>(a, b, 1536));
    CASE("convolve", convolve<<<dim3(16, 64), dim3(32, 8)>>>(a, b, 512));
    CASE("skipping", skipping<<<512, 256>>>(a, b, 24));
    CASE("restricted", restricted<<<4096, 256>>>(a, b, mega));
    CASE("twice-over", twice_over<<<4096, 256>>>(a, b, mega));
    CASE("sum-rows", sum_lines<<<8, 256>>>(a, b, 1024, 1, 1024));
    CASE("sum-columns", sum_lines<<<8, 256>>>(a, b, 1024, 2048, 1));
    CASE("sum-one-thread", sum_lines<<<1, 1>>>(a, b, 200'000, 1, 1));
    CASE("flip", flip<<<dim3(96, 96), dim3(16, 16)>>>(a, b, 1536));
}

void cooperation(float* a, float* b, float* c, const int* shuffled) {
    const dim3 tiles(48, 48), rows(32, 8), sixteens(16, 16);
    CASE("flip-tiles", flip_tiles<float, 32><<<tiles, rows>>>(a, b, 1536));
    CASE("flip-padded", flip_tiles<float, 33><<<tiles, rows>>>(a, b, 1536));
    CASE("flip-doubles",
         flip_tiles<double, 32><<<tiles, rows>>>(as<double>(a), as<double>(b), 1536));
    CASE("flip-doubles-padded",
         flip_tiles<double, 33><<<tiles, rows>>>(as<double>(a), as<double>(b), 1536));
    CASE("banks-free", banks<<<264, 256>>>(b, 1, 200));
    CASE("banks-by-4", banks<<<264, 256>>>(b, 4, 200));
    CASE("banks-by-32", banks<<<264, 256>>>(b, 32, 100));
    CASE("reverse-quads", reverse_quads<<<2048, 256>>>(as<float4>(a), as<float4>(b)));
    CASE("tree-interleaved", tree<true><<<4096, 256>>>(a, b));
    CASE("tree-strided", tree<false><<<4096, 256>>>(a, b));
    CASE("shuffle-sum", shuffle_sum<<<528, 256>>>(a, b, 4 * mega));
    CASE("shuffle-sum-each", shuffle_sum<<<4096, 256>>>(a, b, mega));
    CASE("scan", scan<<<1024, 512>>>(a, b));
    CASE("histogram-4", histogram<<<2048, 256>>>(shuffled, as<int>(c), 4));
    CASE("histogram-256", histogram<<<2048, 256>>>(shuffled, as<int>(c), 256));
    CASE("histogram-65536", histogram<<<4096, 256>>>(shuffled, as<int>(c), 65536));
    CASE("histogram-floats", histogram<<<2048, 256>>>(shuffled, c, 64));
    CASE("histogram-shared",
         histogram_in_shared<<<264, 256>>>(shuffled, as<int>(c), 256, 2 * mega));
    CASE("histogram-shared-2",
         histogram_in_shared<<<132, 256>>>(shuffled, as<int>(c), 2, 2 * mega));
    CASE("histogram-shared-floats", histogram_in_shared<<<264, 256>>>(shuffled, c, 8, 2 * mega));
    CASE("count-all", count_all<<<4096, 256>>>(as<int>(c)));
    CASE("product", product<<<dim3(20, 20), sixteens>>>(a, b, c, 320));
    CASE("product-in-place", product_in_place<<<dim3(12, 12), sixteens>>>(a, b, c, 192));
    CASE("product-tiles-16", product_tiles<16><<<dim3(24, 24), sixteens>>>(a, b, c, 384));
    CASE("product-tiles-32", product_tiles<32><<<dim3(11, 11), dim3(32, 32)>>>(a, b, c, 352));
    CASE("product-registers", product_registers<<<dim3(6, 6), sixteens>>>(a, b, c, 384));
}

void arithmetic(float* a, float* c) {
    CASE("polynomial", polynomial<<<1056, 256>>>(a, 1000));
    CASE("polynomial-doubles", polynomial<<<1056, 256>>>(as<double>(a), 500));
    CASE("polynomial-one-warp", polynomial<<<1, 32>>>(a, 50'000));
    CASE("waves", waves<<<528, 256>>>(a, 60));
    CASE("waves-few", waves<<<4, 64>>>(a, 1000));
    CASE("divide", divide<<<528, 256>>>(a, 150));
    CASE("hash", hash<<<1056, 256>>>(as<unsigned>(c), 400));
    CASE("hash-few", hash<<<2, 128>>>(as<unsigned>(c), 10'000));
    CASE("mandelbrot", mandelbrot<<<dim3(64, 64), dim3(16, 16)>>>(as<int>(c), 1024));
    CASE("bodies", bodies<<<64, 256>>>(as<float4>(a), c, 1024));
}

// `x` holds fractions, since zeros would take other paths through a division.
void learning(const float* x, float* a, float* b, const int* shuffled) {
    CASE("softmax-threads", softmax<1><<<16, 128>>>(x, b, 512));
    CASE("softmax-warps", softmax<32><<<512, 256>>>(x, b, 1024));
    CASE("softmax-blocks", softmax<256><<<4096, 256>>>(x, b, 1024));
    CASE("softmax-long-rows", softmax<256><<<32, 256>>>(x, b, 50'000));
    CASE("layer-norm", layer_norm<<<4096, 256>>>(x, x, b, 768));
    CASE("gelu", gelu<float><<<16384, 256>>>(x, b));
    CASE("gelu-doubles", gelu<double><<<16384, 256>>>(x, b));
    CASE("silu-halves", silu_halves<<<8192, 1024>>>(reinterpret_cast<const half*>(x), as<half>(b)));
    CASE("adam", adam<<<8192, 256>>>(x, a, b, 10));
    CASE("rotate-pairs",
         rotate_pairs<<<8192, 256>>>(reinterpret_cast<const float2*>(x), as<float2>(b), 512));
    CASE("embed", embed<<<24576, 256>>>(a, shuffled, b, 768));
    CASE("matrix-vector", matrix_vector<<<512, 256>>>(a, x, b, 4096));
    CASE("matrix-vector-halves", matrix_vector<<<256, 256>>>(as<half>(a), x, b, 4096));
    CASE("matrix-vector-bytes", matrix_vector<<<1024, 128>>>(as<signed char>(a), x, b, 4096));
    CASE("causal-scores", causal_scores<<<2304, 256>>>(x, x, b, 768, 64));
    CASE("attention", attention<<<132, 128>>>(x, b, 128));
    CASE("convolve-channels", convolve_channels<<<1024, 256>>>(x, x, b, 16, 64));
}

void compiled(const float* x, float* a, float* b, const int* shuffled) {
    CASE("curve-floats", curve<float><<<4096, 256>>>(x, b));
    CASE("curve-doubles", curve<double><<<4096, 256>>>(x, b));
    CASE("own-table", own_table<<<256, 256>>>(x, b, 64));
    CASE("own-sort", own_sort<<<1024, 256>>>(x, b, 16));
    CASE("roomy", outer_products<1><<<264, 256>>>(x, b, 24));
    CASE("snug", outer_products<4><<<264, 256>>>(x, b, 24));
    CASE("cramped", outer_products<6><<<264, 256>>>(x, b, 24));
    CASE("remainders", remainders<<<4096, 256>>>(x, b, size_t{1'000'000'007}));
    CASE("remainders-ints", remainders<<<8192, 256>>>(x, b, 40'009U));
    CASE("greatest-divisor", greatest_divisor<<<4096, 256>>>(shuffled, as<int>(b)));
    CASE("lookup", lookup<<<4096, 256>>>(x, b, 256));
    CASE("lookup-few", lookup<<<8192, 256>>>(x, b, 4));
    CASE("one-long-row", one_long_row<<<3000, 256>>>(x, b, 401'234));
    CASE("triangle", triangle<<<2048, 256>>>(x, b));
    CASE("roundings", roundings<<<1056, 256>>>(x, b, 100));
    CASE("butterflies", butterflies<<<1056, 256>>>(x, b, 400));
    CASE("gather-128-mib", gather_far<<<32768, 256>>>(a, b, 32 * mega, 1));
    CASE("gather-64-mib", gather_far<<<2048, 256>>>(a, b, 16 * mega, 16));
    CASE("gather-32-mib", gather_far<<<2048, 256>>>(a, b, 8 * mega, 16));
    CASE("gather-2-mib", gather_far<<<264, 256>>>(a, b, mega / 2, 128));
    CASE("count-far", count_far<<<16384, 256>>>(as<int>(a), 32 * mega));
}

void transfers(float* a) {
    std::vector<float> pageable(size_t{4} * mega, 0);
    float* pinned = nullptr;
    CUDA_CHECK(cudaMallocHost(&pinned, size_t{16} * mega));
    std::fill_n(pinned, 4 * mega, 0.0F);
    cudaStream_t streams[3];
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
    const auto copy = [](float* to, const float* from, size_t count) {
        CUDA_CHECK(cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyDefault));
    };
    const auto trip = [&](size_t pieces, size_t count, size_t used) {
        for (size_t i = 0; i < pieces; i++) {
            float *host = pinned + i * count, *device = a + i * count;
            cudaStream_t stream = streams[i % used];
            CUDA_CHECK(cudaMemcpyAsync(device, host, 4 * count, cudaMemcpyDefault, stream));
            square<<<count / 256, 256, 0, stream>>>(device, device);
            CUDA_CHECK(cudaMemcpyAsync(host, device, 4 * count, cudaMemcpyDefault, stream));
        }
    };
    CASE("link-upload-tiny", copy(a, pageable.data(), 256));
    CASE("link-download-tiny", copy(pageable.data(), a, 256));
    CASE("link-upload-pageable", copy(a, pageable.data(), mega));
    CASE("link-download-pageable", copy(pageable.data(), a, size_t{4} * mega));
    CASE("link-upload-pinned", copy(a, pinned, mega / 4));
    CASE("link-download-pinned", copy(pinned, a, size_t{2} * mega));
    CASE("link-many-uploads",
         for (size_t i = 0; i < 100; i++) copy(a + i * 1024, pageable.data(), 1024));
    CASE("link-within-device", copy(a, a + size_t{16} * mega, size_t{16} * mega));
    CASE("link-memset", CUDA_CHECK(cudaMemset(a, 0, size_t{64} * mega)));
    CASE("link-zero-copy", square<<<4096, 256>>>(pinned, a));
    CASE("link-one-stream", trip(16, mega / 16, 1));
    CASE("link-three-streams", trip(16, mega / 4, 3));
    CASE("link-tiny-pieces", trip(200, 1024, 3));
    CASE("link-launches", for (int i = 0; i < 300; i++) fill<<<8, 256>>>(a));
    CASE(
        "link-launches-and-waits", for (int i = 0; i < 50; i++) {
            fill<<<8, 256>>>(a);
            CUDA_CHECK(cudaDeviceSynchronize());
        });
    CASE("link-side-by-side",
         for (size_t i = 0; i < 3; i++) polynomial<<<1, 32, 0, streams[i]>>>(a + 32 * i, 50'000));
    for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamDestroy(stream));
    CUDA_CHECK(cudaFreeHost(pinned));
}

}  // namespace

int main(int argc, char** argv) {
    if (argc > 1) samples = std::strtoul(argv[1], nullptr, 10);
    wanted.insert(argv + std::min(argc, 2), argv + argc);
    float *a = nullptr, *b = nullptr, *c = nullptr, *shuffled = nullptr;
    for (float** array : {&a, &b, &c, &shuffled}) {
        const size_t bytes = size_t{array == &shuffled ? 8U : 128U} * mega;
        CUDA_CHECK(cudaMalloc(array, bytes));
        CUDA_CHECK(cudaMemset(*array, 0, bytes));
    }
    std::vector<int> order(size_t{2} * mega);
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): counts must repeat.
    for (size_t i = 1; i < order.size(); i++) std::swap(order[i], order[random() % i]);
    CUDA_CHECK(cudaMemcpy(shuffled, order.data(), size_t{8} * mega, cudaMemcpyHostToDevice));
    patterns(a, b, c, as<int>(shuffled));
    cooperation(a, b, c, as<int>(shuffled));
    arithmetic(a, c);
    std::vector<float> fractions(size_t{4} * mega);
    for (float& one : fractions) one = float(random() % 4096 + 1) / 4097;
    CUDA_CHECK(cudaMemcpy(c, fractions.data(), size_t{16} * mega, cudaMemcpyHostToDevice));
    learning(c, a, b, as<int>(shuffled));
    compiled(c, a, b, as<int>(shuffled));
    fresh_cases(measure, c, a, b, as<int>(shuffled));
    if (samples != 0) transfers(a);
    for (float* array : {a, b, c, shuffled}) CUDA_CHECK(cudaFree(array));
}
