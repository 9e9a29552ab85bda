// A Llama model in plain C++ and doubles, against which the GPU's is checked.
#pragma once

#include <cmath>
#include <vector>

#include "common/model.cuh"

// Lesson 30 builds the model up. Each of these includes those before it.
enum class Parts { no_layers, mlp, attention, rotary_positions };

class ModelOnCpu {
public:
    using Vector = std::vector<double>;
    using Weights = const __nv_bfloat16*;

    // `weights` is the host's copy of the model's.
    ModelOnCpu(const Model& model, Weights weights, const float* frequencies, Parts parts)
        : model(model), weights(weights), frequencies(frequencies), parts(parts) {}

    // Reads one more token, and gives the logits of the next.
    Vector read(int token) {
        const Weights row = on_host(model.embedding) + size_t(token) * hidden_size;
        Vector x(hidden_size);
        for (int i = 0; i < hidden_size; i++) x[i] = float(row[i]);
        for (int i = 0; i < model.layers; i++) {
            if (parts >= Parts::attention) add(x, attention(model.stack[i], history[i], x));
            if (parts >= Parts::mlp) add(x, mlp(model.stack[i], x));
        }
        return times(model.classifier, model.vocabulary, rmsnorm(x, model.final_gain));
    }

private:
    [[nodiscard]] Weights on_host(Weights on_gpu) const {
        return weights + (on_gpu - model.embedding);
    }

    static void add(Vector& x, const Vector& update) {
        for (size_t i = 0; i < x.size(); i++) x[i] += update[i];
    }

    Vector times(Weights matrix, int rows, const Vector& x) const {
        Vector y(rows);
#pragma omp parallel for
        for (int row = 0; row < rows; row++) {
            const Weights first = on_host(matrix) + row * x.size();
            double sum = 0;
            for (size_t k = 0; k < x.size(); k++) sum += float(first[k]) * x[k];
            y[row] = sum;
        }
        return y;
    }

    Vector rmsnorm(Vector x, Weights gain) const {
        double squares = 0;
        for (const double value : x) squares += value * value;
        const double rms = std::sqrt(squares / hidden_size + model.epsilon);
        for (int i = 0; i < hidden_size; i++) x[i] *= float(on_host(gain)[i]) / rms;
        return x;
    }

    [[nodiscard]] Vector mlp(const Layer& layer, const Vector& x) const {
        const Vector both = times(layer.gate_up, 2 * mlp_size, rmsnorm(x, layer.mlp_gain));
        Vector activated(mlp_size);
        for (int i = 0; i < mlp_size; i++)
            activated[i] = both[2 * i] / (1 + std::exp(-both[2 * i])) * both[2 * i + 1];
        return times(layer.down, hidden_size, activated);
    }

    Vector attention(const Layer& layer, std::vector<Vector>& earlier, const Vector& x) const {
        Vector qkv = times(layer.qkv, qkv_size, rmsnorm(x, layer.attention_gain));
        for (int i = 0; i < query_size + kv_size && parts == Parts::rotary_positions; i += 2) {
            const double angle = double(earlier.size()) * frequencies[i % head_size / 2];
            const double a = qkv[i], b = qkv[i + 1];
            qkv[i] = a * std::cos(angle) - b * std::sin(angle);
            qkv[i + 1] = a * std::sin(angle) + b * std::cos(angle);
        }
        earlier.push_back(qkv);

        Vector attended(query_size);
        for (int head = 0; head < query_heads; head++) {
            const int query = head * head_size;
            const int key = query_size + head / (query_heads / kv_heads) * head_size;
            double sum = 0;
            for (const Vector& other : earlier) {
                double dot = 0;
                for (int d = 0; d < head_size; d++) dot += qkv[query + d] * other[key + d];
                const double weight = std::exp(dot / std::sqrt(double(head_size)));
                sum += weight;
                for (int d = 0; d < head_size; d++)
                    attended[query + d] += weight * other[key + kv_size + d];
            }
            for (int d = 0; d < head_size; d++) attended[query + d] /= sum;
        }
        return times(layer.projection, hidden_size, attended);
    }

    const Model& model;
    Weights weights;
    const float* frequencies;
    Parts parts;
    // For each layer and position: its queries, keys and values.
    std::vector<std::vector<Vector>> history{size_t(model.layers)};
};
