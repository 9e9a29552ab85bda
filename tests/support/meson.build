doctest_args = ['-O0']
doctest_dep = declare_dependency()
if doctest_dir != ''
  # As an argument, a path with a space would be quoted once by Meson and again for nvcc.
  doctest_dep = declare_dependency(include_directories: fs.relative_to(doctest_dir, meson.current_source_dir()))
  doctest_args += ['-I' + fs.relative_to(doctest_dir, meson.project_build_root())]
endif
skip = find_program('skip')

# A doctest program depends on one of these for its main().
emulator_test_dep = declare_dependency(
  link_with: static_library(
    'emulator-test-main',
    emulate.process('main.cu', extra_args: doctest_args + ['-x', 'c++']),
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
    dependencies: [doctest_dep, gpu_dep],
  )
endif
