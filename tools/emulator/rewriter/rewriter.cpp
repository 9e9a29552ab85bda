#include "editor.h"

namespace rewriter {

Result rewrite(std::string_view source) {
    Editor code(source);
    size_t device_code_end = 0;
    for (size_t i = 0; i < code.size(); ++i) {
        if (i >= device_code_end && code.is_any(i, {"__global__", "__device__"})) {
            const size_t body = function_body(code, i);
            if (body != Editor::none) device_code_end = code.partner(body);
        }
        const bool in_device_code = i < device_code_end;
        refuse_unsupported(code, i, in_device_code);
        rewrite_launch(code, i);
        rewrite_declaration(code, i);
    }
    return code.finish();
}

}  // namespace rewriter
