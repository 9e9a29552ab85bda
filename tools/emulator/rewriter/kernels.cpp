// A kernel's body becomes a lambda that the runtime calls once for each thread.
#include "editor.h"

namespace rewriter {
namespace {

struct Parameters {
    std::string pointers;     // As arguments of enqueue, which names arrays by them.
    std::string references;   // As captures: what they refer to must not be copied.
    std::string bytes = "0";  // Of those that are passed by value.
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
            found.pointers +=
                ", ::cuda_emulator::parameter(\"" + word + "\", " + word +
                (find(code, begin, stop, {"__restrict__", "__restrict"}) != none ? ", true)" : ")");
        } else if (name > begin && !code.is_any(stop, {"(", "."}) &&
                   !code.is_any(name - 1, {"<", "::", "."})) {
            found.bytes += " + sizeof(" + word + ")";
            const bool has_own_type =
                code.is_identifier(name - 1) &&
                !code.is_any(name - 1, {"const", "volatile", "struct", "class", "enum", "typename",
                                        "unsigned", "signed", "long", "short"});
            if (has_own_type &&
                (name == begin + 1 || (name == begin + 2 && code[begin] == "const")))
                found.pointers += ", ::cuda_emulator::holder(\"" + word + "\", " + word + ")";
        }
    }
    return found;
}

// Whether token i begins a test that may keep an index in range. Advice must not ask for another.
bool is_guard(const Editor& code, size_t i) {
    if (code.is_any(i, {"?", "min", "%"})) return true;
    if (!code.is_any(i, {"if", "while", "for"}) || code.partner(i + 1) == none) return false;
    const size_t close = code.partner(i + 1);
    // A loop that counts from a number is the same for every thread.
    const size_t start = find(code, i + 2, close, {"="}) + 1;
    if (code[i] == "for" && !code.is_identifier(start) && code[start + 1] == ";") return false;
    for (size_t at = i + 2; at < close; ++at) {
        if (code.is_any(at, {"<", ">"}) || (code.is_identifier(at) && code[at + 1] == "("))
            return true;
    }
    return close == i + 3 || (close == i + 4 && code[i + 2] == "!");  // `if (inside)`.
}

// The last token of the lambda that begins at i, or else i.
size_t lambda_end(const Editor& code, size_t i) {
    if (code[i] != "[" || !code.is_any(i - 1, {"=", "(", ",", "{", ";"})) return i;
    const size_t body = find(code, i, none, {"{", ";", "}"});
    return code[body] == "{" ? code.partner(body) : i;
}

}  // namespace

void rewrite_kernel(Editor& code, size_t keyword, size_t body) {
    const size_t end = code.partner(body);
    bool has_guard = false;
    for (size_t i = body, own_code = 0; i < end; ++i) {
        has_guard |= is_guard(code, i);
        own_code = std::max(own_code, lambda_end(code, i));
        if (code.is_any(i, {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}))
            code.replace(i, "__kernel_name");
        const bool is_last = i + 2 == end && code.is_any(i - 1, {";", "}"});
        if (code[i] == "return" && code[i + 1] == ";" && i >= own_code && !is_last)
            code.append(i, " ::cuda_emulator::returning()");
    }
    std::string most_threads = "0";
    const size_t bounds = find(code, declaration_begin(code, keyword), body, {"__launch_bounds__"});
    if (code.partner(bounds + 1) != none) {
        const size_t close = code.partner(bounds + 1);
        most_threads = code.join(bounds + 2, std::min(close, find(code, bounds + 2, close, {","})));
    }
    const Parameters parameters = read_parameters(code, parameter_list(code, keyword));
    code.append(
        body,
        " static_assert(" + parameters.bytes +
            " <= 32764, \"a kernel's parameters hold at most 32,764 bytes; pass a pointer to "
            "device memory\"); struct __kernel; static constexpr auto& __kernel_name = __func__; "
            "::cuda_emulator::enqueue<__kernel>(__kernel_name, (" +
            most_threads + (has_guard ? "), true" : "), false") + ", [&] { return [=" +
            parameters.references + "]() mutable __attribute__((noinline)) -> void {");
    code.prepend(end, "}; }" + parameters.pointers + "); ");
}

}  // namespace rewriter
