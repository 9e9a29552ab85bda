// A language model with seeded random weights, and the proof that its text is right.
#pragma once

#include "common/matrices.cuh"
#include "common/model_on_cpu.cuh"

constexpr size_t smollm2_weights = 134'515'008;

// A model of about n weights. It has fewer layers, and a smaller vocabulary, if n is small.
inline ModelConfig config_with(size_t n, size_t tokens) {
    if (tokens > 8192) {
        std::fprintf(stderr, "error: the model reads at most 8192 tokens, not %zu\n", tokens);
        std::exit(2);
    }
    ModelConfig config{0, n >= 100'000'000 ? 49152 : 1024, int(tokens), true, 1e-5F};
    config.layers = int(std::max(1.0, std::round((double(n) - config.weights()) / layer_weights)));
    return config;
}

struct ModelJob {
    static constexpr int first_token = 1;

    explicit ModelJob(const ModelConfig& config, Parts parts = Parts::rotary_positions)
        : weights(random_weights(config)),
          frequencies(rotary_frequencies()),
          model(config, weights.gpu, frequencies.gpu),
          parts(parts) {
        wipe();
    }

    // The CPU reads the GPU's text. Each token must be its own choice too, or so near that rounding
    // could decide. And the last logits, which depend on all that came before, must be its own.
    bool is_right(double tolerance = 1e-3) {
        std::vector<int> tokens(model.context + 1);
        std::vector<float> logits(model.vocabulary);
        CUDA_CHECK(cudaMemcpy(tokens.data(), model.tokens, tokens.size() * sizeof(int),
                              cudaMemcpyDeviceToHost));
        CUDA_CHECK(cudaMemcpy(logits.data(), model.logits, logits.size() * sizeof(float),
                              cudaMemcpyDeviceToHost));
        wipe();
        if (tokens != text) read_on_cpu(tokens);
        for (int i = 1; i <= model.context; i++) {
            if (choices[i].lead <= 2 * tolerance) continue;
            std::printf("wrong: token %d is %d, but should be %d\n", i, text[i], choices[i].token);
            return false;
        }
        const auto expected = [&](size_t, size_t token) { return exact[token]; };
        return all_near("logits", logits, logits.size(), expected, {tolerance, 0});
    }
    void verify() {
        if (!is_right()) std::exit(1);
    }

    void print_model() const {
        std::printf("%d layers, %.1f million weights, %d tokens\n", model.layers,
                    double(model.weights()) / 1e6, model.context);
    }
    void print_text() const {
        std::printf("the text starts:");
        for (size_t i = 0; i < std::min<size_t>(text.size(), 9); i++) std::printf(" %d", text[i]);
        std::puts("");
    }

    MirrorOf<__nv_bfloat16> weights;
    Mirror frequencies;
    Model model;
    Parts parts;
    std::vector<int> text;  // As it was last checked.

private:
    // The CPU's token, and by how much its logit leads that of the GPU's.
    struct Choice {
        int token;
        double lead;
    };
    std::vector<Choice> choices;
    std::vector<double> exact;  // The last logits.

    void read_on_cpu(const std::vector<int>& tokens) {
        text = tokens;
        choices.assign(1, {first_token, 0});
        ModelOnCpu reference(model, weights.host.data(), frequencies.host.data(), parts);
        for (int i = 1; i <= model.context && choices.back().lead < HUGE_VAL; i++) {
            exact = reference.read(text[i - 1]);
            const int best = int(std::max_element(exact.begin(), exact.end()) - exact.begin());
            const bool is_a_token = size_t(text[i]) < exact.size();
            choices.push_back({best, is_a_token ? exact[best] - exact[text[i]] : HUGE_VAL});
        }
    }

    // Gains lie between -2 and 2, and each matrix keeps a vector's elements at about their size.
    static std::vector<__nv_bfloat16> random_weights(const ModelConfig& config) {
        std::vector<__nv_bfloat16> all;
        all.reserve(config.weights());
        const auto append = [&](size_t rows, size_t columns) {
            const float scale = rows == 1 ? 2 : std::sqrt(3.0F / float(columns));
            for (const float x : random_values(rows * columns, all.size() + 1, Values::fractions))
                all.emplace_back(scale * x);
        };
        append((config.is_tied ? 1 : 2) * size_t(config.vocabulary_rows()), hidden_size);
        append(1, hidden_size);
        for (int i = 0; i < config.layers; i++) {
            append(1, hidden_size), append(qkv_size, hidden_size), append(hidden_size, query_size);
            append(1, hidden_size), append(2 * mlp_size, hidden_size),
                append(hidden_size, mlp_size);
        }
        return all;
    }

    static std::vector<float> rotary_frequencies() {
        std::vector<float> all;
        for (int i = 0; i < head_size; i += 2)
            all.push_back(float(std::pow(100000.0, -double(i) / head_size)));
        return all;
    }

    // Leaves only the first token, so that the next run cannot live off this one.
    void wipe() {
        CUDA_CHECK(cudaMemset(model.tokens, 0xff, (model.context + 1) * sizeof(int)));
        CUDA_CHECK(cudaMemset(model.logits, 0xff, model.vocabulary * sizeof(float)));
        const size_t cache_bytes = sizeof(float) * 2 * kv_size * model.context;
        for (const Layer& layer : model.stack)
            CUDA_CHECK(cudaMemset(layer.cache, 0xff, cache_bytes));
        CUDA_CHECK(cudaMemcpy(model.tokens, &first_token, sizeof(int), cudaMemcpyHostToDevice));
        CUDA_CHECK(cudaDeviceSynchronize());
    }
};
