// Marks each loop and branch of device code, with an estimate of its own arithmetic. The marks tell
// the runtime which accesses of a warp's lanes belong together, and what the work between costs.
#include <algorithm>

#include "editor.h"

namespace rewriter {
namespace {

// About how many instructions a GPU needs for a function, on floats.
struct Function {
    std::initializer_list<std::string_view> names;
    int instructions;
};
const Function functions[] = {
    {{"pow", "fmod", "tgamma", "lgamma"}, 60},
    {{"sincos", "tan", "atan2", "cbrt", "erfc"}, 36},
    {{"sin", "cos", "log", "log2", "log10", "log1p", "asin", "acos", "atan", "erf", "sinh", "cosh"},
     24},
    {{"tanh", "hypot", "expm1", "sinpi", "cospi"}, 16},
    {{"exp", "exp2", "exp10", "sqrt", "__pow", "__tan"}, 10},
    {{"rsqrt", "__sin", "__cos", "__exp", "__log", "__fdivide", "floor", "ceil", "round", "__popc"},
     4},
    {{"min", "max", "fmin", "fmax", "fma"}, 1},
};
constexpr int division = 12;

int call_cost(std::string_view name, bool doubles) {
    const std::string_view plain = name.substr(0, name.size() - 1);
    for (const Function& function : functions) {
        if (name.ends_with('f') && std::ranges::count(function.names, plain) != 0)
            return function.instructions;
        if (std::ranges::count(function.names, name) != 0)
            return function.instructions * (doubles ? 2 : 1);
    }
    return 0;
}

bool is_constant(const Editor& code, size_t i, const Scope& scope) {
    return code.token(i).kind == Token::Literal || scope.constants.contains(code[i]);
}

// Whether a `for` names nothing but its own variable and constants. nvcc unrolls it if it is short.
bool has_fixed_passes(const Editor& code, size_t keyword, const Scope& scope) {
    const size_t close = code.partner(keyword + 1), own = find(code, keyword + 2, close, {"="}) - 1;
    for (size_t i = own; i < close; ++i) {
        if (code.is_identifier(i) && code[i] != code[own] && !is_constant(code, i, scope))
            return false;
    }
    return code[keyword] == "for" && own < close;
}

struct Cost {
    int all = 0, chained = 0;  // The second are those that each wait for the one before.
};

// Indices are mostly stepped for free, and a product that is added to something is one instruction.
Cost expression_cost(const Editor& code, size_t begin, size_t end, bool doubles,
                     const Scope& scope) {
    int products = 0, sums = 0, others = 0;
    bool to_element = false;
    for (size_t i = begin, index_end = 0; i < end; ++i) {
        if (code[i] == "[" && i > index_end) index_end = code.partner(i);
        const bool binary = code.is_any(i - 1, {")", "]"}) ||
                            (i > 0 && code.token(i - 1).kind != Token::Punctuation &&
                             !code.is_any(i - 1, {"return", "float", "double", "int", "auto"}));
        if (code[i + 1] == "(") others += call_cost(code[i], doubles);
        if (code.is_any(i, {"/", "%"}))
            others += i + 1 < end && is_constant(code, i + 1, scope) ? 1 : division;
        if (i < index_end || !binary) continue;
        to_element |= code[i - 1] == "]" && (code[i] == "=" || code[i + 1] == "=");
        products += int{code[i] == "*"};
        sums += int{code.is_any(i, {"+", "-"})};
        others += int{code.is_any(i, {"<", ">", "&", "|", "^", "?", "!"})};
    }
    const int all = std::max(products, sums) + others;
    return {all, to_element ? 0 : all};
}

constexpr const char* branch = ", false, false";

class Marker {
public:
    Marker(Editor& code, size_t begin, size_t end, const Scope& scope)
        : code_(code), scope_(scope) {
        for (size_t i = begin; i < end; ++i) {
            doubles_ |= code[i] == "double";
            if (code.is_any(i, {"float2", "int2", "uint2"})) vector_ = std::max(vector_, 8);
            if (code.is_any(i, {"float4", "int4", "uint4", "double2"})) vector_ = 16;
        }
    }

    // Marks the statements that [begin, end) controls, and returns the mark for the rest of it.
    std::string mark(size_t begin, size_t end, const char* kind, Cost cost = {}) {
        size_t from = begin;
        const auto count_until = [&](size_t stop) {
            const Cost more = expression_cost(code_, from, stop, doubles_, scope_);
            cost = {cost.all + more.all, cost.chained + more.chained};
        };
        for (size_t i = begin; i < end; ++i) {
            const size_t inner = controlled_statement(code_, i);
            const size_t last = statement_end(code_, inner);
            if (code_[i] == ";") count_until(i), from = i + 1;
            if (last >= end || code_[i] == "switch" || code_[inner] == ";") continue;
            if (code_[i] == "if") count_until(inner);
            mark_statement(i, inner, last);
            from = (i = last) + 1;
        }
        return " ::cuda_emulator::mark({" + std::to_string(cost.all) + ", " +
               std::to_string(cost.chained) + ", " + std::to_string(vector_) +
               (doubles_ ? ", true" : ", false") + kind + "});";
    }

private:
    void mark_statement(size_t keyword, size_t inner, size_t last) {
        const bool is_loop = code_.is_any(keyword, {"for", "while", "do"});
        const size_t end = statement_end(code_, keyword);
        if (is_loop && end == none) return;
        if (is_loop) code_.prepend(keyword, "{ const ::cuda_emulator::Loop __loop; ");
        const Cost test = code_[keyword] == "while"
                              ? expression_cost(code_, keyword + 2, inner, doubles_, scope_)
                              : Cost{};
        code_.append(inner - 1,
                     " {" + mark(inner, last + 1,
                                 !is_loop                                   ? branch
                                 : has_fixed_passes(code_, keyword, scope_) ? ", true, true"
                                                                            : ", true, false",
                                 test));
        code_.append(last, "}");
        if (is_loop) code_.append(end, "}");
    }

    Editor& code_;
    const Scope& scope_;
    bool doubles_ = false;
    int vector_ = 0;
};

}  // namespace

void note_constants(const Editor& code, size_t i, Scope& scope) {
    if (!code.is_any(i, {"constexpr", "const", "template"}) || code[i - 1] == "if") return;
    const size_t end = code[i] == "template" ? code.angle_partner(i + 1)
                                             : find(code, i, none, {";", ")", "{", "}"});
    for (size_t at = i; at < end && end != none && at < i + 64; ++at) {
        const bool is_parameter = code[i] == "template" && code.is_any(at + 1, {",", ">"});
        const bool is_set = code[at + 1] == "=" &&
                            (code[i] == "constexpr" ||
                             (code.is_any(at + 3, {";", ","}) && !code.is_identifier(at + 2)));
        if (code.is_identifier(at) && (is_parameter || is_set)) scope.constants.insert(code[at]);
    }
}

// A function of one line that gives an index, a test or an element is folded into its caller.
void mark_costs(Editor& code, size_t keyword, size_t body, const Scope& scope) {
    const size_t end = code.partner(body), open = parameter_list(code, keyword);
    const bool gives_index = code.is_any(open - 2, {"int", "unsigned", "size_t", "bool", "&"});
    if (gives_index && code[body + 1] == "return" && statement_end(code, body + 1) == end - 1)
        return;
    code.append(body, Marker(code, keyword, end, scope).mark(body + 1, end, branch));
}

}  // namespace rewriter
