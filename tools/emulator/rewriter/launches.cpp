// `k<<<g, b>>>(x)` becomes `(Configuration(g, b), k(x))`. That is an ordinary call, so templates,
// overloads and conversions work as they do under nvcc.
#include "editor.h"

namespace rewriter {
namespace {

bool is_name(const Editor& code, size_t i) {
    return code.is_identifier(i) &&
           !code.is_any(i, {"return", "else", "do", "if", "for", "while", "switch", "constexpr"});
}

// The first token of the expression that ends at `last`: k, ns::k<T>, table[i], (*pointer), s.k.
size_t kernel_begin(const Editor& code, size_t last) {
    size_t i = last;
    while (i < code.size()) {
        if (code.is_any(i, {")", "]"})) {
            const size_t open = code.partner(i);
            if (!is_name(code, open - 1) && code[open - 1] != "]") return open;
            i = open - 1;
        } else if (code[i] == ">") {
            i = code.angle_partner(i) - 1;
        } else if (is_name(code, i)) {
            if (code[i - 1] == "template") --i;
            if (!code.is_any(i - 1, {"::", ".", "->"})) return i;
            if (code[i - 1] == "::" && !is_name(code, i - 2) && code[i - 2] != ">") return i - 1;
            i -= 2;
        } else {
            break;
        }
    }
    return Editor::none;
}

bool three(const Editor& code, size_t i, std::string_view text) {
    return code[i] == text && code[i + 1] == text && code[i + 2] == text;
}

}  // namespace

void rewrite_launch(Editor& code, size_t i) {
    if (!three(code, i, "<") || code[i - 1] == "operator" || code.replaced(i)) return;
    size_t close = i + 3;
    while (close < code.size() && !code.is_any(close, {";", ")", "]", "}"}) &&
           !(three(code, close, ">") && code[close + 3] == "(")) {
        close = code.next(close);
    }
    const size_t begin = kernel_begin(code, i - 1);
    const size_t end = code.partner(close + 3);
    if (begin >= code.size() || code[close] != ">" || end == Editor::none) {
        code.fail(i, "a launch has the form kernel<<<blocks, threads>>>(arguments)");
        return;
    }
    code.erase(begin, i + 3);
    code.replace(begin, "(::cuda_emulator::mark_launch(), ::cuda_emulator::Configuration(");
    code.erase(close, close + 3);
    code.replace(close, "), " + code.join(begin, i));
    code.append(end, ")");
}

}  // namespace rewriter
