// Rewrites what CUDA's keywords declare: kernels, and variables in device or shared memory.
#include "editor.h"

namespace rewriter {
namespace {

constexpr size_t none = Editor::none;

bool is_attribute(const Editor& code, size_t i) {
    return code.is_any(i, {"__attribute__", "__launch_bounds__", "alignas", "decltype"}) &&
           code[i + 1] == "(";
}

// The token after i, stepping over attributes, template arguments and bracketed groups.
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

// The `(` of a function's parameters, or `none` if token i is part of a variable's declaration.
size_t parameter_list(const Editor& code, size_t i) {
    const size_t stop = find(code, i, none, {"(", "operator", "=", ";", "{", "}"});
    if (code[stop] == "operator") return find(code, stop + 2, none, {"("});
    return code[stop] == "(" && code[stop + 1] != "*" ? stop : none;
}

struct Parameters {
    std::string pointers;    // As arguments of enqueue, which names arrays by them.
    std::string references;  // As captures: what they refer to must not be copied.
};

// Only after a `*` or `&`, or before a `[`, is an identifier surely a name and not a type.
Parameters read_parameters(const Editor& code, size_t open) {
    Parameters found;
    const size_t close = code.partner(open);
    for (size_t begin = open + 1, end = 0; begin < close && close != none; begin = end + 1) {
        end = std::min(find(code, begin, close, {","}), close);
        const size_t stop = std::min(find(code, begin, end, {"=", "[", "(", "."}), end);
        const size_t name = stop - 1;
        if (!code.is_identifier(name) ||
            code.is_any(name, {"const", "volatile", "__restrict__", "__restrict"}))
            continue;
        const std::string word(code[name]);
        const bool array = code[stop] == "[" && name > begin &&
                           !code.is_any(name - 1, {"const", "::", "unsigned"});
        if (find(code, begin, name, {"&"}) != none) {
            found.references += ", &" + word;
        } else if (array || find(code, begin, name, {"*"}) != none) {
            found.pointers += ", ::cuda_emulator::parameter(\"" + word + "\", " + word + ")";
        }
    }
    return found;
}

// The names that a declaration of variables introduces.
std::vector<size_t> declared_names(const Editor& code, size_t begin, size_t end) {
    std::vector<size_t> names;
    size_t name = none;
    for (size_t i = begin; i <= end;) {
        if (code[i] == "(" && code[i + 1] == "*") {
            ++i;
        } else if (code[i] == "{" && find(code, begin, i, {"struct", "union"}) != none &&
                   code.is_identifier(code.next(i))) {
            i = code.next(i);
        } else if (code.is_any(i, {"[", "=", "{", "(", ")", ",", ";"})) {
            if (name != none) names.push_back(name);
            name = none;
            while (i < end && code[i] != ",") i = code.next(i);
            ++i;
        } else {
            if (code.is_identifier(i) && !is_attribute(code, i)) name = i;
            i = step(code, i);
        }
    }
    return names;
}

// `__shared__ float t[8];` becomes a typedef and a reference, and `__device__ int x = 1;` a
// variable that holds the first value and a reference. Both refer to memory that is checked.
void rewrite_variables(Editor& code, size_t keyword, bool local) {
    const size_t begin = declaration_begin(code, keyword);
    const size_t end = find(code, keyword, none, {";", "}"});
    if (code[end] != ";" || code.replaced(end)) return;
    const auto has = [&](std::initializer_list<std::string_view> words) {
        return find(code, begin, std::min(end, find(code, begin, end, {"="})), words) != none;
    };
    const bool shared = has({"__shared__"});
    if (has({"constexpr"}) || (has({"const"}) && !has({"*"}) && !shared)) return;
    if (has({"template"}))
        return code.fail(keyword,
                         "the emulator does not support variable templates in device memory");
    if (shared && find(code, begin, end, {"="}) != none) {
        return code.fail(
            keyword, "a __shared__ variable cannot have an initialiser; let one thread assign it");
    }
    std::string references = ";";
    for (const size_t i : declared_names(code, begin, end)) {
        const std::string name(code[i]);
        const std::string inner = name + "__declared";
        code.replace(i, inner);
        if (shared) {
            references += " " + inner + "& " + name + " = ::cuda_emulator::shared<" + inner +
                          ">(\"" + name + "\", [] {});";
        } else if (has({"extern"})) {
            references += " extern decltype(" + inner + ")& " + name + ";";
        } else {
            if (!local)
                references += has({"static"}) ? " static" : has({"inline"}) ? " inline" : "";
            references += " decltype(" + inner + ")& " + name + " = ::cuda_emulator::symbol(\"" +
                          name + "\", " + inner +
                          (has({"__managed__"}) ? ", true, [] {});" : ", false, [] {});");
        }
    }
    code.replace(end, references);
    if (!shared) return;
    for (size_t i = begin; i < end; i = step(code, i)) {
        if (code.is_any(i, {"extern", "static", "alignas"})) code.erase(i, step(code, i));
    }
    code.replace(find(code, begin, end, {"__shared__"}), "typedef");
}

// A static local of device code lives in device memory too.
void rewrite_static_locals(Editor& code, size_t body) {
    for (size_t i = body; i < code.partner(body); ++i) {
        if (code[i] == "static" && parameter_list(code, i) == none)
            rewrite_variables(code, i, true);
    }
}

// The body becomes a lambda that the runtime calls once for each thread.
void rewrite_kernel(Editor& code, size_t keyword, size_t body) {
    std::string most_threads = "0";
    const size_t bounds = find(code, declaration_begin(code, keyword), body, {"__launch_bounds__"});
    if (code.partner(bounds + 1) != none) {
        const size_t close = code.partner(bounds + 1);
        most_threads = code.join(bounds + 2, std::min(close, find(code, bounds + 2, close, {","})));
    }
    const Parameters parameters = read_parameters(code, parameter_list(code, keyword));
    code.append(body,
                " static constexpr auto& __kernel_name = __func__; "
                "::cuda_emulator::enqueue(__kernel_name, (" +
                    most_threads + "), [&] { return [=" + parameters.references +
                    "]() mutable __attribute__((noinline)) -> void {");
    code.prepend(code.partner(body), "}; }" + parameters.pointers + "); ");
    for (size_t i = body; i < code.partner(body); ++i) {
        if (code.is_any(i, {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}))
            code.replace(i, "__kernel_name");
    }
}

}  // namespace

size_t function_body(const Editor& code, size_t i) {
    const size_t body = find(code, parameter_list(code, i), none, {"{", ";", "}"});
    return code[body] == "{" && code.partner(body) != none ? body : none;
}

void rewrite_declaration(Editor& code, size_t i) {
    if (!code[i].starts_with("__")) return;
    if (code[i] == "__launch_bounds__" && code.partner(i + 1) != none) code.erase(i, step(code, i));
    // The standard library has its own use for this one, as __attribute__((__noinline__)).
    if (code[i] == "__noinline__" && !code.is_any(i + 1, {")", ",", "]"})) code.erase(i, i + 1);
    if (!code.is_any(i, {"__global__", "__host__", "__device__", "__shared__", "__constant__",
                         "__managed__"}))
        return;
    if (!code.replaced(i)) code.erase(i, i + 1);
    if (code[i] == "__host__" || code[i - 1] == "]") return;

    if (parameter_list(code, i) == none) {
        if (code[i] != "__global__") rewrite_variables(code, i, false);
    } else if (const size_t body = function_body(code, i); body != none) {
        const size_t begin = declaration_begin(code, i);
        if (code[i] == "__global__") {
            if (find(code, begin, body, {"void", "auto"}) == none)
                code.fail(i, "a __global__ function must return void");
            rewrite_kernel(code, i, body);
        }
        if (find(code, begin, body, {"__host__"}) == none) rewrite_static_locals(code, body);
    }
}

}  // namespace rewriter
