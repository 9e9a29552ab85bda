project(
  'cuda-step-by-step',
  'cpp',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=1.12.0',
  default_options: ['buildtype=release', 'cpp_std=c++20', 'cuda_std=c++20', 'warning_level=2'],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
python = import('python').find_installation()
root_include = include_directories('.')
threads_dep = dependency('threads')

have_cuda = add_languages('cuda', required: get_option('gpu'), native: false)
if have_cuda
  add_project_arguments('-arch=' + get_option('cuda_arch'), '-lineinfo', language: 'cuda')
endif

# Only the tests need doctest, and only its header.
doctest_args = []
if get_option('doctest_dir') != ''
  doctest_args += '-I' + get_option('doctest_dir')
endif
have_doctest = cpp.has_header('doctest/doctest.h', args: doctest_args)
doctest_dep = declare_dependency(compile_args: doctest_args)

subdir('tools/emulator')
subdir('lessons')
subdir('tools/bench')
if have_doctest
  subdir('tests')
endif
