// Reads preprocessed CUDA C++ on standard input, and writes plain C++ on standard output.
// The device's preprocessing may follow the host's, after a zero byte. With an argument, the host's
// loops get twins.
#include <cstdio>

#include "rewriter.h"

int main(int argc, char**) {
    std::string source;
    char buffer[1 << 16];
    while (const size_t got = std::fread(buffer, 1, sizeof buffer, stdin))
        source.append(buffer, got);

    if (const size_t zero = source.find('\0'); zero != std::string::npos)
        source = rewriter::merge_passes(source.substr(0, zero), source.substr(zero + 1));
    if (argc > 1) source = rewriter::add_twins(source);

    const rewriter::Result result = rewriter::rewrite(source);
    for (const std::string& error : result.errors) std::fprintf(stderr, "%s\n", error.c_str());
    if (!result.errors.empty()) return 1;
    return std::fwrite(result.source.data(), result.source.size(), 1, stdout) == 1 ? 0 : 1;
}
