"""The compilers' options, each with its reason."""

import re


def words(text: str) -> list[str]:
    return re.sub("#.*", "", text).split()


# For g++ and Clang alike.
HOST_CODE = words("""
    -g1 -gdwarf-4                    # With version 5, addr2line 2.40 can name the wrong file.
    -fsigned-char -ffp-contract=off  # The same results on arm64.
    -fno-optimize-sibling-calls      # Every caller stays on the stack.
    -fno-strict-aliasing -U_FORTIFY_SOURCE -fopenmp -pthread
    -fPIC                            # Any object may go into a shared library.
""")

# For both of Clang's passes over a .cu file.
CUDA = words("""
    -x cuda --cuda-gpu-arch=sm_90a -fsigned-char -ferror-limit=10 -fno-color-diagnostics
    -nocudainc -nocudalib --cuda-path=/nonexistent  # Nothing of NVIDIA's toolkit.
    -fgpu-rdc --no-offload-new-driver               # Files may share device code.
    -Xclang -target-sdk-version=12.0                # A launch calls cudaLaunchKernel.
    # A mistake happens as it is written, and is not taken for impossible.
    -fno-finite-loops -fcheck-new -fno-strict-return -fno-delete-null-pointer-checks
    -Xclang -no-enable-noundef-analysis
    # What nvcc takes without a word.
    -Wno-narrowing -Wno-register -Wno-deprecated -Wno-writable-strings -Wno-vla-cxx-extension
    -Wno-reserved-user-defined-literal -Wno-unknown-pragmas -Wno-cuda-compat -Wno-c99-designator
    -Wno-c++14-extensions -Wno-c++17-extensions -Wno-c++20-extensions -Wno-unknown-cuda-version
    -Wno-absolute-value -Wno-shift-op-parentheses -Wno-non-pod-varargs
""")

HOST_PASS = HOST_CODE + words("""
    --cuda-host-only -fno-openmp-extensions
    -fdata-sections -ffunction-sections          # The driver moves some of them.
    -Xclang -fsanitize=integer-divide-by-zero    # An arm64 would give 0 and go on.
    # Code that is merged would have no line.
    -mllvm -enable-tail-merge=0 -mllvm -use-unknown-locations=Disable
    -mllvm -simplifycfg-hoist-common=0 -mllvm -simplifycfg-sink-common=0
""")

SANITIZERS = "array-bounds,alignment,shift-exponent,float-cast-overflow"
DEVICE_PASS = words(f"""
    --cuda-device-only --cuda-feature=+ptx80 -O3 -ffp-contract=on -D_OPENMP=202011
    -fno-jump-tables -fno-builtin-malloc
    -ftrivial-auto-var-init=pattern       # A variable with no value is wrong, alike each time.
    -fkeep-persistent-storage-variables   # The host may use one that no kernel does.
    # What device_code.py reads.
    -fno-discard-value-names -fdebug-compilation-dir=. -Xclang -debug-info-kind=constructor
    -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers
    -Xclang -fsanitize={SANITIZERS} -Xclang -fsanitize-recover={SANITIZERS}
""")
SIDES = {"host": HOST_PASS, "device": DEVICE_PASS}
PRECOMPILE = words("-S -Xclang -emit-pch -fpch-instantiate-templates")

# About what nvcc warns of.
WARNINGS = words("-Wformat -Wuninitialized -Wunused-variable -Wunused-but-set-variable")

TO_PTX = words("""
    -cc1 -triple nvptx64-nvidia-cuda -target-cpu sm_90a -target-feature +ptx80 -w -S -x ir -o -
""")
# No access may move, merge or vanish because of what other threads are assumed not to do.
CHECKED = words("""
    -O1
    -mllvm -opt-disable=globalopt,licm,loop-deletion,loop-idiom,memcpyopt,dse,sink,vector-combine
    -mllvm -instcombine-code-sinking=0 -mllvm -disable-machine-sink -mllvm -enable-tail-merge=0
    -mllvm -disable-nvptx-load-store-vectorizer
""")
# Loops are unrolled, and functions inlined, about as nvcc does it.
OPTIMISED = words("""
    -O3 -funroll-loops -mllvm -unroll-threshold=3000 -mllvm -unroll-max-count=4
    -mllvm -scev-cheap-expansion-budget=32 -mllvm -opt-disable=loop-idiom,memcpyopt
    -mllvm -inline-threshold=3000 -mllvm -inlinehint-threshold=3000
""")
