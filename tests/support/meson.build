# A doctest program depends on one of these for its main().
emulator_test_dep = declare_dependency(
  link_with: static_library(
    'emulator-test-main',
    emulate.process('main.cu', extra_args: doctest_args),
    build_by_default: false,
  ),
  dependencies: emulator_dep,
)

if have_cuda
  gpu_test_dep = declare_dependency(
    link_with: static_library(
      'gpu-test-main',
      'main.cu',
      dependencies: doctest_dep,
      build_by_default: false,
    ),
    dependencies: doctest_dep,
  )
endif
