// The benchmark's findings, as a table and as CSV.
#pragma once

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

struct Machine {
    std::string gpu;
    std::string cpu;
    int cpu_threads = 0;
    std::string cuda;
    double peak_gb_s = 0;
};

struct Result {
    std::string scope;
    std::string name;
    size_t n = 0;
    double median_us = 0;
    double low_us = 0;  // Half of the samples lie between low and high.
    double high_us = 0;
    size_t samples = 0;
    bool flushed = false;  // Whether the GPU's cache was emptied before each sample.
};

inline std::string csv_field(const std::string& text) {
    std::string field = "\"";
    for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
    return field + '"';
}

inline void write_csv(std::FILE* file, const Machine& machine, const std::vector<Result>& results) {
    std::fputs("scope,name,n,median_us,low_us,high_us,samples,flushed,", file);
    std::fputs("peak_gb_s,gpu,cpu,cpu_threads,cuda,format\n", file);
    for (const Result& r : results) {
        std::fprintf(file, "%s,%s,%zu,%.3f,%.3f,%.3f,%zu,%d,%.1f,%s,%s,%d,%s,1\n", r.scope.c_str(),
                     r.name.c_str(), r.n, r.median_us, r.low_us, r.high_us, r.samples, r.flushed,
                     machine.peak_gb_s, csv_field(machine.gpu).c_str(),
                     csv_field(machine.cpu).c_str(), machine.cpu_threads, machine.cuda.c_str());
    }
}

// One scope: a row for each name and a column for each size.
inline void print_table(std::FILE* file, const std::string& scope, const Machine& machine,
                        const std::vector<size_t>& sizes, const std::vector<Result>& results) {
    std::fprintf(file, "\n%-22s", (scope + ", median us").c_str());
    for (const size_t n : sizes) std::fprintf(file, "%10zu", n);
    std::fputs("\n", file);
    for (const Result& row : results) {
        if (row.scope != scope || row.n != sizes.front()) continue;
        std::fprintf(file, "%-22s", row.name.c_str());
        for (const size_t n : sizes) {
            const auto cell = std::find_if(results.begin(), results.end(), [&](const Result& r) {
                return r.scope == scope && r.name == row.name && r.n == n;
            });
            if (cell == results.end()) break;
            std::fprintf(file, "%10.*f", cell->median_us < 1000 ? 2 : 0, cell->median_us);
            if (n != sizes.back() || !cell->flushed || scope != "kernel") continue;
            const double gb_s = 3.0 * sizeof(float) * n / cell->median_us / 1000;
            std::fprintf(file, "  %.1f%% of peak", 100 * gb_s / machine.peak_gb_s);
        }
        std::fputs("\n", file);
    }
}
