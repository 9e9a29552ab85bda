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

# __FILE__, and so a failed CUDA_CHECK, names a file from the top of the checkout.
short_paths = ['-fmacro-prefix-map=../=', '-fmacro-prefix-map=../../=']

have_cuda = add_languages('cuda', required: get_option('gpu'), native: false)
if have_cuda
  add_project_arguments('-arch=' + get_option('gpu_arch'), '-lineinfo', language: 'cuda')
  add_project_arguments('-Xcompiler=' + ','.join(short_paths), language: 'cuda')
endif

# Only the tests need doctest, and only its header.
doctest_args = []
if get_option('doctest_dir') != ''
  doctest_args += '-I' + get_option('doctest_dir')
endif
have_doctest = false
if get_option('tests').allowed()
  have_doctest = cpp.has_header('doctest/doctest.h', args: doctest_args)
  if not have_doctest and get_option('wrap_mode') != 'nodownload'
    message('Getting doctest, into .course/tools')
    fetched = run_command(
      [python, '-m', 'course.provision'],
      env: {'PYTHONPATH': meson.project_source_root() / 'tools'},
      check: false,
    )
    have_doctest = fetched.returncode() == 0
    doctest_args = ['-I' + fetched.stdout().strip()]
  endif
  if not have_doctest
    remedy = 'The tests need doctest: install it, or name its folder with -Ddoctest_dir'
    assert(get_option('tests').auto(), remedy)
    warning(remedy)
    test('doctest is installed', python, args: ['-c', 'raise SystemExit("@0@")'.format(remedy)])
  endif
endif
doctest_dep = declare_dependency(compile_args: doctest_args)

subdir('tools/emulator')
subdir('lessons')
subdir('tools/bench')
if have_doctest
  subdir('tests')
endif
