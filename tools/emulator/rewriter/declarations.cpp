// Finds what CUDA's keywords declare.
#include "editor.h"

namespace rewriter {

bool is_attribute(const Editor& code, size_t i) {
    return code.is_any(i, {"__attribute__", "__launch_bounds__", "alignas", "decltype"}) &&
           code[i + 1] == "(";
}

size_t step(const Editor& code, size_t i) {
    if (is_attribute(code, i)) return code.next(i + 1);
    if (code[i] == "<" && code.angle_partner(i) != none) return code.angle_partner(i) + 1;
    return code.next(i);
}

size_t declaration_begin(const Editor& code, size_t i) {
    while (i > 0 && !code.is_any(i - 1, {";", "{", "}", ":"})) --i;
    return i;
}

size_t find(const Editor& code, size_t begin, size_t end,
            std::initializer_list<std::string_view> texts) {
    for (size_t i = begin; i < end && i < code.size(); i = step(code, i)) {
        if (code.is_any(i, texts)) return i;
    }
    return none;
}

size_t parameter_list(const Editor& code, size_t i) {
    const size_t stop = find(code, i, none, {"(", "operator", "=", ";", "{", "}"});
    if (code[stop] == "operator") return find(code, stop + 2, none, {"("});
    return code[stop] == "(" && code[stop + 1] != "*" ? stop : none;
}

size_t function_body(const Editor& code, size_t i) {
    const size_t open =
        code[i + 1] == "{" ? i : parameter_list(code, i);  // A lambda may have none.
    const size_t body = find(code, open, none, {"{", ";", "}"});
    return code[body] == "{" && code.partner(body) != none ? body : none;
}

void rewrite_declaration(Editor& code, size_t i, Scope& scope) {
    if (!code[i].starts_with("__")) return;
    if (code[i] == "__launch_bounds__" && code.partner(i + 1) != none) code.erase(i, step(code, i));
    // The standard library has its own use for this one, as __attribute__((__noinline__)).
    if (code[i] == "__noinline__" && !code.is_any(i + 1, {")", ",", "]"})) code.erase(i, i + 1);
    if (!code.is_any(i, {"__global__", "__host__", "__device__", "__shared__", "__constant__",
                         "__managed__"}))
        return;
    if (!code.replaced(i)) code.erase(i, i + 1);
    const bool lambda =
        code[i - (code[i - 1] == "__host__" ? 2 : 1)] == "]" && !code.is_identifier(i + 1);
    if (code[i] == "__host__" || lambda) return;

    if (parameter_list(code, i) == none) {
        if (code[i] != "__global__") rewrite_variables(code, i, false, scope);
    } else if (const size_t body = function_body(code, i); body != none) {
        const size_t begin = declaration_begin(code, i);
        if (code[i] == "__global__") {
            if (find(code, begin, body, {"void", "auto"}) == none)
                code.fail(i, "a __global__ function must return void");
            rewrite_kernel(code, i, body);
        }
        if (find(code, begin, body, {"__host__"}) != none) return;
        // A static local of device code lives in device memory too.
        for (size_t at = body; at < code.partner(body); ++at) {
            if (code[at] == "static" && parameter_list(code, at) == none &&
                find(code, declaration_begin(code, at), find(code, at, none, {";"}),
                     {"__shared__"}) == none)
                rewrite_variables(code, at, true, scope);
        }
    }
}

}  // namespace rewriter
