#include <doctest/doctest.h>

#include <random>
#include <vector>

#include "rewriter_properties.h"

namespace {

using Words = std::vector<std::string>;

class Chooser {
public:
    explicit Chooser(unsigned seed) : random_(seed) {}
    const std::string& operator()(const Words& words) { return words[random_() % words.size()]; }

private:
    std::mt19937 random_;
};

const Words gaps = {
    "", " ", "\n", "\t\r\n ", "/* <<< \" */", "// >>>(\n", "\n# 7 \"a<<<b.cu\" 3\n"};

Words tokens(const std::string& source) {
    Words texts;
    for (const rewriter::Token& token : rewriter::lex(source)) texts.emplace_back(token.text);
    return texts;
}

}  // namespace

TEST_CASE("a launch becomes the same call however it is spaced") {
    for (unsigned seed = 0; seed < 3000; ++seed) {
        Chooser choose(seed);
        const std::string before =
            choose({"", "x = 1;", "if (a < b)", "else", "return", "for (;;) {", "case 1:", "do"}) +
            " ";
        const std::string kernel =
            choose({"k", "::k", "a::b::k", "k<int>", "k<A<B<2>>, (1 > 0)>", "T<1>::template k<2>",
                    "(*p)", "ks[i][0]", "s.k", "s->k", "pick(1)", "k_ü"});
        const std::string shape =
            choose({"1, 1", "n >> 5, 1 << 5", "a > b ? a : b, c", "dim3(1, 2), {3, 4}, 0, s",
                    "1'000, size<T<1>>", "f(\">>>(\"), '>'"});
        const std::string arguments = choose({"()", "(a, {1, 2})", "(f(g(x)), R\"x()\" <<<)x\")"});
        std::string source = before + kernel;
        for (const std::string& part : Words{"<", "<", "<", shape, ">", ">", ">", arguments, ";"})
            source += choose(gaps) + part;

        const rewriter::Result result = rewriter::rewrite(source);
        REQUIRE(result.errors.empty());
        REQUIRE(broken_property(source).empty());
        const std::string call =
            "(::cuda_emulator::mark_launch(), ::cuda_emulator::Configuration(" + shape + "), " +
            kernel + arguments + ");";
        const bool same = tokens(result.source) == tokens(before + call);
        REQUIRE_MESSAGE(same, source.c_str());
    }
}

TEST_CASE("text that only looks like CUDA is left alone") {
    const Words decoys = {"\"k<<<1, 1>>>()\"",
                          "\"\\\" __global__ \\\\\"",
                          "'\"'",
                          "'\\''",
                          "1'0",
                          "0x1p-3f",
                          "R\"a()\" k<<<1,\n1>>>() )a\"",
                          "u8R\"(__shared__ \")\"",
                          "/* __device__ int x; */",
                          "// k<<<1, 1>>>() \\\n __global__\n",
                          "\n#pragma k<<<1, 1>>>()\n",
                          "operator<< <T>(a)",
                          "operator<<<T>(a)",
                          "A<B<C<int>>>()",
                          "my__global__",
                          "tex2Data",
                          "__attribute__((__noinline__))",
                          "asm(\"nop\")"};
    for (unsigned seed = 0; seed < 1000; ++seed) {
        Chooser choose(seed);
        std::string source;
        for (int i = 0; i < 8; ++i) source += choose(decoys) + "; ";
        const rewriter::Result result = rewriter::rewrite(source);
        REQUIRE(result.source == source);
        REQUIRE(result.errors.empty());
    }
}

TEST_CASE("any soup of tokens keeps the properties") {
    const Words words = {"__global__ ", "__device__ ", "__shared__ ", "__launch_bounds__",
                         "extern ",     "static ",     "template",    "operator",
                         "void ",       "k",           " x",          "<<<",
                         ">>>",         "<",           ">",           "(",
                         ")",           "[",           "]",           "{",
                         "}",           ";",           ",",           "*",
                         "=",           "::",          "\n",          "\"",
                         "R\"(",        ")\"",         "/*",          "*/",
                         "//",          "#",           "\\",          "1"};
    for (unsigned seed = 0; seed < 20000; ++seed) {
        Chooser choose(seed);
        std::string source;
        for (unsigned i = 0; i < seed % 40; ++i) source += choose(words);
        REQUIRE(broken_property(source).empty());
    }
}

TEST_CASE("errors follow line markers") {
    const Words errors = rewriter::rewrite("# 40 \"my file.cu\"\n\nk<<<1;").errors;
    REQUIRE(errors.size() == 1);
    CHECK(errors[0].starts_with("my file.cu:41: error: "));
}
