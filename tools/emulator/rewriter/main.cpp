// Reads preprocessed CUDA C++ on standard input, and writes plain C++ on standard output.
#include <cstdio>

#include "rewriter.h"

int main() {
    std::string source;
    char buffer[1 << 16];
    while (const size_t got = std::fread(buffer, 1, sizeof buffer, stdin))
        source.append(buffer, got);

    const rewriter::Result result = rewriter::rewrite(source);
    for (const std::string& error : result.errors) std::fprintf(stderr, "%s\n", error.c_str());
    if (!result.errors.empty()) return 1;
    return std::fwrite(result.source.data(), result.source.size(), 1, stdout) == 1 ? 0 : 1;
}
