// `__shared__ float t[8];` becomes a typedef and a reference, and `__device__ int x = 1;` a
// variable that holds the first value and a reference. Both refer to memory that is checked.
#include <algorithm>

#include "editor.h"

namespace rewriter {
namespace {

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

// Refuses, as nvcc does, variables that together do not fit their space.
std::string check_total(const Scope& scope, std::string_view space, const std::string& kib) {
    std::string total = "0";
    for (const Variable& one : scope.variables)
        total += one.space == space ? " + sizeof(" + one.name + ")" : "";
    return " static_assert(" + total + " <= " + kib + " * 1024, \"" + std::string(space) +
           " variables may hold at most " + kib + " KiB in all\");";
}

}  // namespace

void rewrite_variables(Editor& code, size_t keyword, bool local, Scope& scope) {
    const size_t begin = declaration_begin(code, keyword);
    const size_t end = find(code, keyword, none, {";", "}"});
    if (code[end] != ";" || code.replaced(end)) return;
    const auto has = [&](std::initializer_list<std::string_view> words) {
        return find(code, begin, std::min(end, find(code, begin, end, {"="})), words) != none;
    };
    const bool shared = has({"__shared__"}), external = has({"extern"});
    // A constant may be needed while compiling, so it keeps its name, and its symbol is a copy.
    const bool constant = has({"constexpr"}) || (has({"const"}) && !has({"*", "["}) && !shared);
    if (constant && (local || external || has({"template"}))) return;
    if (has({"template"}))
        return code.fail(keyword,
                         "the emulator does not support variable templates in device memory");
    if (shared && find(code, begin, end, {"="}) != none) {
        return code.fail(
            keyword, "a __shared__ variable cannot have an initialiser; let one thread assign it");
    }
    const std::string_view space = !shared    ? has({"__constant__"}) ? "__constant__" : ""
                                   : external ? "extern"
                                              : "__shared__";
    std::string added = ";";
    for (const size_t i : declared_names(code, begin, end)) {
        const std::string name(code[i]);
        const std::string inner = constant ? name : name + "__declared";
        code.replace(i, inner);
        if (shared) {
            added += " [[maybe_unused]] " + inner + "& " + name + " = ::cuda_emulator::shared<" +
                     inner + ", __kernel>(\"" + name + "\", [] {});";
        } else if (external && !has({"="}) && code[end - 1] != "}") {
            added += " extern decltype(" + inner + ")& " + name + ";";
            continue;
        } else {
            added += " [[maybe_unused]]";
            if (!local && !external)
                added += has({"inline"}) ? " inline"
                         : has({"static"}) || constant || (has({"const"}) && !has({"*"}))
                             ? " static"
                             : "";
            added += " decltype(" + inner + ")& " + name + (constant ? "__symbol" : "") +
                     " = ::cuda_emulator::symbol(\"" + name + "\", " + inner +
                     (has({"__managed__"}) ? ", true" : ", false") +
                     (has({"__constant__"}) ? ", true, [] {});" : ", false, [] {});");
        }
        // At file scope, __shared__ variables may be for different kernels, so each counts alone.
        const bool alone = space == "__shared__" && keyword >= scope.device_code_end;
        scope.variables.push_back({name, space, alone ? end : code.scope_end(end)});
    }
    if (space == "__shared__") added += check_total(scope, space, "48");
    if (space == "__constant__") added += check_total(scope, space, "64");
    code.replace(end, added);
    if (!shared) return;
    for (size_t i = begin; i < end; i = step(code, i)) {
        if (code.is_any(i, {"extern", "static", "alignas"})) code.erase(i, step(code, i));
    }
    code.replace(find(code, begin, end, {"__shared__"}), "typedef");
}

// Arrays that are `extern __shared__` have one address, so only the source tells them apart.
void name_shared_access(Editor& code, size_t i, const Scope& scope) {
    if (code[i + 1] != "[" || i >= scope.device_code_end || code.replaced(i)) return;
    bool is_one = false, has_other = false;
    for (const Variable& one : scope.variables)
        (one.name == code[i] ? is_one : has_other) |= one.space == "extern";
    const size_t close = code.partner(i + 1);
    if (!is_one || !has_other || close == none || code.is_any(close + 1, {".", "[", "{"}) ||
        code.is_any(i - 1, {"&", ".", "->", "::"}) ||
        (code.is_identifier(i - 1) && !code.is_any(i - 1, {"else", "return"})))
        return;
    const bool is_store = code[close + 1] == "=" && code[close + 2] != "=";
    code.prepend(i, " ::cuda_emulator::by_name(\"" + std::string(code[i]) +
                        (is_store ? "\", true, " : "\", false, "));
    code.append(close, ")");
}

}  // namespace rewriter
