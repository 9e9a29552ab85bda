// Races the code of Part 3 against a copy, cuBLAS, and the peers that Python brings.
// tools/course/bench/peers.py loads this as a library, so all share one process and one stopwatch.
#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#endif

#include <array>

#include "common/memory.cuh"
#include "tools/bench/ml_lesson.h"
#include "tools/bench/race.cuh"
#include "tools/bench/stopwatch.cuh"

struct Peer {
    const char* name;
    void (*run)();
    void (*deliver)();  // Copies its result to the job's arrays, off the clock.
};
// Gives the next peer for a problem, until there is none. `number` counts from 0.
using Peers = bool (*)(const char* scope, const int* shape, void* const* arrays, int number, Peer*);

namespace {

class Races {
public:
    Races(const Request& request, Peers peers) : request(request), peers(peers) {}

    void softmax() {
        const int rows = int(std::max<size_t>(largest / 16384, 1));
        for (const int columns : {256, 1024, 4096, 16384, 32768}) {
            if (!has("softmax", &MlLesson::softmax)) return;
            SoftmaxJob<__nv_bfloat16> job(rows, columns);
            const size_t bytes = 2 * job.in.host.size();
            enter_lessons(&MlLesson::softmax, job, rows, columns);
            enter(
                "copy",
                [&] {
                    CUDA_CHECK(
                        cudaMemcpyAsync(job.out.gpu, job.in.gpu, bytes, cudaMemcpyDeviceToDevice));
                },
                [&] { return job.is_copy(); });
            enter_peers("softmax", {rows, columns}, {job.in.gpu, job.out.gpu},
                        [&] { return job.is_right(); });
            run("softmax", columns, 2 * bytes);
        }
    }

    void gemm() {
        for (const size_t side : sizes_up_to(std::min(side_in_sixteens(largest), 8192), sides)) {
            if (!has("gemm-bf16", &MlLesson::gemm)) return;
            const int n = int(side);
            GemmJob job(n, n, n);
            const auto is_right = [&] { return job.is_right(); };
            enter_lessons(&MlLesson::gemm, job, n);
#ifdef HAVE_CUBLAS
            static cublasHandle_t handle = nullptr;
            if (handle == nullptr) cublasCreate(&handle);
            const float one = 1, zero = 0;
            const auto multiply = [&] {  // It sees each of our matrices transposed.
                cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, job.b.gpu,
                             CUDA_R_16BF, n, job.a.gpu, CUDA_R_16BF, n, &zero, job.c.gpu,
                             CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
            };
            enter("cublas", multiply, is_right);
#endif
            enter_peers("gemm-bf16", {n, n}, {job.a.gpu, job.b.gpu, job.c.gpu}, is_right);
            run("gemm-bf16", n, 8 * side * side);
        }
    }

    void attention() {
        const int heads = largest < 4096 ? 2 : 64;
        for (const size_t length :
             sizes_up_to(std::clamp<size_t>(largest / 4096, 35, 4096), sides)) {
            if (!has("attention", &MlLesson::attention)) return;
            AttentionJob job(heads, length);
            enter_lessons(&MlLesson::attention, job, heads, int(length));
            enter_peers("attention", {heads, int(length)},
                        {job.q.gpu, job.k.gpu, job.v.gpu, job.out.gpu},
                        [&] { return job.is_right(); });
            run("attention", length, 8 * job.q.host.size());
        }
    }

    void decode() {
        if (!has("decode", &MlLesson::decode)) return;
        const size_t tokens = std::clamp<size_t>(largest >> 19, 2, 256);
        ModelJob job(config_with(std::min(largest, smollm2_weights), tokens));
        const Model& m = job.model;
        enter_lessons(&MlLesson::decode, job);
        contenders.back().run();  // Python compares this text's logits with those of transformers.
        // transformers rounds every vector to bf16, so its logits are far less exact.
        enter_peers("decode", {m.layers, m.vocabulary, m.context},
                    {job.weights.gpu, m.tokens, m.logits}, [&] { return job.is_right(0.5); });
        job.verify();
        run("decode", tokens, 2 * m.weights(), double(tokens));
    }

    std::vector<Result> results;

private:
    bool has(const char* scope, auto MlLesson::* role) const {
        const auto plays = [&](const MlLesson& lesson) { return lesson.*role != nullptr; };
        return request.wants(scope) && std::ranges::any_of(ml_lessons(), plays);
    }

    void enter(const std::string& name, const Work& work, const std::function<bool()>& is_right) {
        contenders.push_back({name, work, [=] { return work(), is_right(); }});
    }

    void enter_lessons(auto MlLesson::* role, auto& job, auto... sizes) {
        for (const MlLesson& lesson : ml_lessons()) {
            if (lesson.*role == nullptr) continue;
            enter(lesson.name, (lesson.*role)(job, sizes...), [&job] { return job.is_right(); });
        }
    }

    void enter_peers(const char* scope, const std::array<int, 3>& shape,
                     const std::array<void*, 4>& arrays, const std::function<bool()>& is_right) {
        Peer peer{};
        for (int i = 0; peers != nullptr && peers(scope, shape.data(), arrays.data(), i, &peer);
             i++)
            enter(peer.name, peer.run, [=] { return peer.deliver(), is_right(); });
    }

    // The stopwatch reckons in three arrays of floats.
    void run(const char* scope, size_t n, size_t bytes, double parts = 1) {
        std::fprintf(stderr, "Measuring %s at n = %zu\n", scope, n);
        race(
            {.scope = scope, .name = "", .n = n, .flushed = !stopwatch.is_warm(bytes / 12)},
            contenders, [&](const Work& work) { return stopwatch.time(work, bytes / 12) / parts; },
            results);
        contenders.clear();
    }

    const Request& request;
    const Peers peers;
    const size_t largest = shrink_to_fit(request.largest, free_device_bytes(), free_host_bytes());
    const Stopwatch stopwatch{1'000'000};  // A call from Python can take some hundred microseconds.
    std::vector<Contender> contenders;
};

}  // namespace

extern "C" void run_races(int argc, char** argv, Peers peers) {
    const Request request(argc, argv);
    std::ranges::sort(ml_lessons(), {}, [](const MlLesson& one) { return std::string(one.name); });
    Races races(request, peers);
    races.softmax();
    races.gemm();
    races.attention();
    races.decode();
    request.answer({"softmax", "gemm-bf16", "attention", "decode"}, races.results);
}

int main(int argc, char** argv) { run_races(argc, argv, nullptr); }
