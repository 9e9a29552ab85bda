// Gives each loop of the host a twin, as a lambda. The driver compiles the twins a second time,
// optimised and with no checks, so that a program can time its CPU code.
#include "editor.h"

namespace rewriter {
namespace {

// The #pragma lines just before token i.
std::string_view pragmas_before(const Editor& code, size_t i) {
    const std::string_view gap(code[i - 1].end(), code[i].begin());
    return gap.substr(std::min(gap.find("\n#pragma"), gap.size()));
}

bool can_have_twin(const Editor& code, size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
        if (code[i].starts_with("cuda") || code[i].starts_with("co_") ||
            code.is_any(i, {"return", "goto", "static", "thread_local", "__device__",
                            "__builtin_alloca"}) ||
            (code[i] == "<" && code[i + 1] == "<" && code[i + 2] == "<"))
            return false;
    }
    return true;
}

}  // namespace

std::string add_twins(std::string_view source) {
    Editor code(source);
    for (size_t i = 1; i < code.size(); ++i) {
        if (code.token(i).in_system_header) continue;
        if (code.is_any(i, {"__global__", "__device__", "constexpr", "consteval"}) &&
            code[i - 1] != "if") {
            const size_t body = function_body(code, i);
            const bool both = find(code, declaration_begin(code, i), body, {"__host__"}) != none;
            if (body != none && !both) i = code.partner(body);
        }
        if (!code.is_any(i, {"for", "while"})) continue;
        const size_t end = statement_end(code, i);
        if (end == none || code[controlled_statement(code, i)] == ";") continue;
        const std::string_view pragmas = pragmas_before(code, i);
        const bool openmp = pragmas.find(" omp ") != pragmas.npos;
        if (can_have_twin(code, i, end) &&
            (!openmp || pragmas.find(" parallel ") != pragmas.npos)) {
            std::string marker = line_marker(code.token(i));
            marker.insert(marker.size() - 1,
                          " 3");  // As in a system header, so no warning comes twice.
            const std::string twin =
                std::string(pragmas) + marker + std::string(code[i].begin(), code[end].end());
            code.append(i - 1, " { if (!::cuda_emulator::twin<" +
                                   std::to_string(code.token(i).line) + ">([&] {" + twin + "}))" +
                                   line_marker(code.token(i - 1)));
            code.append(end, "}");
        }
        if (openmp) i = end;  // Its inner loops may be part of what is shared out.
    }
    return code.finish().source;
}

}  // namespace rewriter
