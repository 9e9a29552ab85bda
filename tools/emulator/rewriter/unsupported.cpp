// Refuses, by name, the parts of CUDA that the emulator does not model.
#include "editor.h"

namespace rewriter {
namespace {

struct Feature {
    const char* name;
    std::initializer_list<std::string_view> prefixes;
};

const Feature features[] = {
    {"textures and surfaces",
     {"tex1D", "tex2D", "tex3D", "surf1D", "surf2D", "surf3D", "cudaTextureObject_t",
      "cudaSurfaceObject_t", "cudaCreateTextureObject", "cudaBindTexture", "cudaMallocArray",
      "cudaArray", "cudaCreateChannelDesc"}},
    {"graphs", {"cudaGraph", "cudaStreamBeginCapture"}},
    {"the driver API",
     {"cuInit", "cuModuleLoad", "cuLaunchKernel", "cuMemAlloc", "CUdevice", "CUcontext"}},
    {"launches without <<<>>>", {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}},
};

void refuse(Editor& code, size_t i, const std::string& feature) {
    code.fail(i, "the emulator does not support " + feature + " (" + std::string(code[i]) +
                     "); this program needs a GPU");
}

// Whether token i is a name of the program's own that only looks like CUDA's: `float* tex2Data`.
bool is_own_name(const Editor& code, size_t i) {
    if (code.is_any(i - 1, {".", "->"})) return true;
    const bool type = code[i].ends_with("_t") || code[i].starts_with("CU");
    return !type && !code.is_any(i + 1, {"(", "<"});
}

}  // namespace

void refuse_unsupported(Editor& code, size_t i, bool in_device_code) {
    if (in_device_code && code[i] == "<" && code[i + 1] == "<" && code[i + 2] == "<" &&
        code[i - 1] != "operator") {
        refuse(code, i - 1, "launches from device code");
    }
    if (!code.is_identifier(i)) return;
    if (in_device_code && code.is_any(i, {"asm", "__asm", "__asm__"}))
        refuse(code, i, "inline PTX");
    if (in_device_code && code[i + 1] == "(" && !code.is_identifier(i - 1) &&
        code.is_any(i, {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any",
                        "__all"})) {
        const std::string name(code[i]);
        code.fail(i, name + " is gone from current GPUs; call " + name +
                         "_sync, with a mask of lanes such as 0xffffffff first");
    }
    if (code[i] == "texture" && code[i + 1] == "<" &&
        code.is_identifier(code.angle_partner(i + 1) + 1)) {
        refuse(code, i, "textures and surfaces");
    }
    for (const Feature& feature : features) {
        for (const std::string_view prefix : feature.prefixes) {
            if (code[i].starts_with(prefix) && !is_own_name(code, i)) refuse(code, i, feature.name);
        }
    }
}

}  // namespace rewriter
