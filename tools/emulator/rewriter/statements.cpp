// Finds where statements end.
#include "editor.h"

namespace rewriter {

size_t controlled_statement(const Editor& code, size_t i) {
    if (code.is_any(i, {"else", "do"})) return i + 1;
    const size_t open = code[i + 1] == "constexpr" ? i + 2 : i + 1;
    if (!code.is_any(i, {"if", "for", "while", "switch"}) || code[open] != "(") return none;
    return code.partner(open) != none ? code.partner(open) + 1 : none;
}

size_t statement_end(const Editor& code, size_t i) {
    while (code[i] == "[" && code[i + 1] == "[") i = code.next(i);
    if (i >= code.size()) return none;
    if (code[i] == "{") return code.partner(i);
    if (const size_t inner = controlled_statement(code, i); inner != none) {
        const size_t end = statement_end(code, inner);
        const bool goes_on = code[i] == "do" || (code[i] == "if" && code[end + 1] == "else");
        return goes_on ? statement_end(code, end + 1) : end;
    }
    if (code[i] == "try") return none;
    while (i < code.size() && !code.is_any(i, {";", "}", ")", "]"})) i = code.next(i);
    return code[i] == ";" ? i : none;
}

}  // namespace rewriter
