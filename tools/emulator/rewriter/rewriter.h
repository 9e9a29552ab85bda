// Turns preprocessed CUDA C++ into plain C++. Every line keeps its number.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rewriter {

struct Result {
    std::string source;
    std::vector<std::string> errors;  // In the compiler's form.
};

Result rewrite(std::string_view source);
// One source, from its preprocessing without __CUDA_ARCH__ and with it.
std::string merge_passes(std::string_view host_source, std::string_view device_source);
// The same source, with a twin for each loop of the host.
std::string add_twins(std::string_view source);

}  // namespace rewriter
