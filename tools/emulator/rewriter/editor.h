// A token list with pending edits. Indices past either end name an empty token, so that scans
// over broken code need no bounds checks of their own.
#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>

#include "rewriter.h"

namespace rewriter {

struct Token {
    enum Kind { Identifier, Literal, Punctuation };
    Kind kind;
    std::string_view text;  // Points into the source. Punctuation is one character, `::` or `->`.
    std::string_view file;  // From the last line marker; escaped as it is there.
    unsigned line;
    bool in_system_header;
};

// Puts the text that follows it on this token's line.
std::string line_marker(const Token& token);

// Comments, white space and directives lie between tokens.
std::vector<Token> lex(std::string_view source);

class Editor {
public:
    static constexpr size_t none = ~size_t{0} / 2;

    explicit Editor(std::string_view source);

    size_t size() const { return tokens_.size(); }
    std::string_view operator[](size_t i) const { return i < size() ? tokens_[i].text : ""; }
    bool is_identifier(size_t i) const {
        return i < size() && tokens_[i].kind == Token::Identifier;
    }
    bool is_any(size_t i, std::initializer_list<std::string_view> texts) const;

    // The other half of the round, square or curly bracket at i, or `none`.
    size_t partner(size_t i) const { return i < size() ? partners_[i] : none; }
    // The token after i, stepping over a whole group if i opens one.
    size_t next(size_t i) const;
    // The other half of the angle bracket at i, or `none`.
    size_t angle_partner(size_t i) const;
    // The `}` that ends the scope around token i, or the end of the code.
    size_t scope_end(size_t i) const;
    const Token& token(size_t i) const { return tokens_[i]; }
    // Tokens [begin, end) on one line.
    std::string join(size_t begin, size_t end) const;

    void replace(size_t i, std::string text);
    void erase(size_t begin, size_t end);
    void prepend(size_t i, const std::string& text) { edits_[i].before += text; }
    void append(size_t i, const std::string& text) { edits_[i].after += text; }
    bool replaced(size_t i) const;
    void fail(size_t i, const std::string& message);

    Result finish() const;

private:
    struct Edit {
        std::string before, text, after;
        bool replaced = false;
    };
    std::string_view source_;
    std::vector<Token> tokens_;
    std::vector<size_t> partners_;
    std::map<size_t, Edit> edits_;
    std::vector<std::string> errors_;
};

// A variable in shared or constant memory that is still in scope.
struct Variable {
    std::string name;
    std::string_view space;  // Its keyword, or "extern" for dynamic shared memory.
    size_t scope_end;
};
struct Scope {
    size_t device_code_end = 0;
    std::vector<Variable> variables;
    std::set<std::string_view> constants;  // Names whose values the compiler knows.
};

// The passes. Each looks at token i and edits what starts there, if it is of its kind.
void rewrite_launch(Editor& code, size_t i);
void rewrite_declaration(Editor& code, size_t i, Scope& scope);
void name_shared_access(Editor& code, size_t i, const Scope& scope);
void refuse_unsupported(Editor& code, size_t i, bool in_device_code);

void rewrite_kernel(Editor& code, size_t keyword, size_t body);
void mark_costs(Editor& code, size_t keyword, size_t body, const Scope& scope);
void note_constants(const Editor& code, size_t i, Scope& scope);
void rewrite_variables(Editor& code, size_t keyword, bool local, Scope& scope);

// Reading declarations. `step` and `find` pass over attributes, template arguments and groups.
size_t step(const Editor& code, size_t i);
size_t find(const Editor& code, size_t begin, size_t end,
            std::initializer_list<std::string_view> texts);
bool is_attribute(const Editor& code, size_t i);
size_t declaration_begin(const Editor& code, size_t i);
// The `(` of a function's parameters, or `none` if token i is part of a variable's declaration.
size_t parameter_list(const Editor& code, size_t i);
// The `{` of the function whose declaration includes token i, or `none`.
size_t function_body(const Editor& code, size_t i);

// The first token of the statement that the keyword at i controls, or `none`.
size_t controlled_statement(const Editor& code, size_t i);
// The last token of the statement that begins at i, or `none`.
size_t statement_end(const Editor& code, size_t i);

constexpr size_t none = Editor::none;

}  // namespace rewriter
