#include "editor.h"

namespace rewriter {

Result rewrite(std::string_view source) {
    Editor code(source);
    Scope scope;
    for (size_t i = 0; i < code.size(); ++i) {
        if (code.token(i).in_system_header && code[i] != "<" && !code[i].starts_with("__") &&
            i >= scope.device_code_end)
            continue;
        if (code.is_any(i - 1, {";", "}"}))
            std::erase_if(scope.variables, [i](const Variable& one) { return one.scope_end < i; });
        const bool begins =
            i >= scope.device_code_end && code.is_any(i, {"__global__", "__device__"});
        const size_t body = begins ? function_body(code, i) : none;
        if (body != none) scope.device_code_end = code.partner(body);
        note_constants(code, i, scope);
        refuse_unsupported(code, i, i < scope.device_code_end);
        rewrite_launch(code, i);
        rewrite_declaration(code, i, scope);
        name_shared_access(code, i, scope);
        if (body != none) mark_costs(code, i, body, scope);
    }
    return code.finish();
}

}  // namespace rewriter
