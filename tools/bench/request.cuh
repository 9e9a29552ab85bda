// What the benchmark was asked for, and its answer. Usage: [--csv FILE] [--scopes A,B] [--n
// LARGEST]
#pragma once

#include <cerrno>
#include <cstring>
#include <string_view>

#include "common/options.h"
#include "tools/bench/machine.cuh"
#include "tools/bench/sizes.h"

[[noreturn]] inline void fail(const std::string& reason) {
    std::fprintf(stderr, "\nbench: %s\n", reason.c_str());
    std::exit(1);
}

class Request {
public:
    Request(int argc, char** argv) {
        for (auto [name, value] : {std::pair{"--csv", &csv}, std::pair{"--scopes", &scopes}}) {
            if (argc <= 2 || std::string_view(argv[1]) != name) continue;
            *value = argv[2];
            argc -= 2, argv += 2;
        }
        largest = std::min(size_option(argc, argv, largest_size), largest_size);
        int devices = 0;
        const cudaError_t status = cudaGetDeviceCount(&devices);
        if (status != cudaSuccess)
            fail(std::string("no usable GPU: ") + cudaGetErrorString(status));
        save("a", [](std::FILE*) {});  // Tries the file, and does not harm what is in it.
        machine = describe_machine();
        std::printf("%s (peak %.0f GB/s), CUDA %s; %s, %d threads\n", machine.gpu.c_str(),
                    machine.peak_gb_s, machine.cuda.c_str(), machine.cpu.c_str(),
                    machine.cpu_threads);
    }

    [[nodiscard]] bool wants(const std::string& scope) const {
        return scopes.empty() || ("," + scopes + ",").find("," + scope + ",") != std::string::npos;
    }

    void answer(std::initializer_list<const char*> order,
                const std::vector<Result>& results) const {
        for (const char* scope : order) {
            std::vector<size_t> sizes;
            for (const Result& one : results) {
                if (one.scope == scope && (sizes.empty() || sizes.back() != one.n))
                    sizes.push_back(one.n);
            }
            if (!sizes.empty()) print_table(stdout, scope, machine, sizes, results);
        }
        std::puts("\nEvery result was verified.");
        std::fflush(stdout);
        save("w", [&](std::FILE* file) { write_csv(file, machine, results); });
    }

    size_t largest;

private:
    void save(const char* mode, const auto& write) const {
        if (csv.empty()) return;
        std::FILE* file = std::fopen(csv.c_str(), mode);
        if (file) write(file);
        if (!file || std::ferror(file) || std::fclose(file) != 0)
            fail("cannot write " + csv + ": " + std::strerror(errno));
    }

    std::string csv, scopes;
    Machine machine;
};
