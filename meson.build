project(
  'cuda-step-by-step',
  'cpp',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=1.12.0',
  default_options: ['buildtype=release', 'cpp_std=c++20', 'cuda_std=c++20', 'warning_level=2'],
)

# char is unsigned on arm64. No result and no mark may depend on the machine.
add_project_arguments('-fsigned-char', language: 'cpp')

fs = import('fs')
cpp = meson.get_compiler('cpp')
python = import('python').find_installation()
threads_dep = dependency('threads')
python_path = {'PYTHONPATH': meson.project_source_root() / 'tools'}

# The folders under lessons/ describe themselves. After adding one, reconfigure, as ./course does.
steps = []
lessons_by_topic = ''
listing = [python, '-m', 'course.toolchain.listing', meson.project_build_root()]
foreach line : run_command(listing, env: python_path, check: true).stdout().splitlines()
  field = line.split('|')
  step = {'program': field[0], 'folder': field[1], 'lesson': field[2], 'bench': field[3], 'options': field[5]}
  steps += step + {'needs': field[6], 'is_library': field[7] != ''}
  foreach topic : field[4].split()
    lessons_by_topic += ' @0@=@1@'.format(topic, field[2].split('-')[0])
  endforeach
endforeach

# __FILE__, and so a failed CUDA_CHECK, names a file from the top of the checkout.
way_to_source = fs.relative_to(meson.project_source_root(), meson.project_build_root())
short_paths = '-fmacro-prefix-map=@0@/='.format(way_to_source)

have_cuda = add_languages('cuda', required: get_option('gpu'), native: false)
built_for = '0'  # A compute capability, such as 80 or 90a.
if have_cuda
  # With no GPU to ask, nvcc would warn of `native` at each file, and then take its default.
  arch = '-arch=' + get_option('gpu_arch')
  trial = [meson.get_compiler('cuda').cmd_array(), arch, '--dryrun', '-c', '-x', 'cu', '/dev/null']
  said = run_command(trial, check: false).stderr()
  built_for = (said + '-D__CUDA_ARCH__=00 ').split('-D__CUDA_ARCH__=')[1].split()[0].substring(0, -1)
  if built_for == '90' and get_option('gpu_arch') in ['native', 'sm_90a']
    # Only Hopper's own code has `wgmma`. With -arch=sm_90a, nvcc would make sm_90's as well.
    built_for = '90a'
    add_project_arguments('-gencode=arch=compute_90a,code=sm_90a', language: 'cuda')
  elif not said.contains('Cannot find valid GPU')
    add_project_arguments(arch, language: 'cuda')
  endif
  add_project_arguments('-lineinfo', language: 'cuda')
  if not way_to_source.contains(' ')  # Meson and nvcc would each quote it.
    add_project_arguments('-Xcompiler=' + short_paths, language: 'cuda')
  endif
  gpu_dep = declare_dependency(
    include_directories: '.',
    compile_args: '-Xcompiler=-fopenmp',
    link_args: '-lgomp',
  )
endif

# For each step's `needs`: whether it is built for the GPU.
gpu_has = {}
foreach step : steps
  needs = step['needs'] == '' ? '0' : step['needs']
  fits = needs.endswith('a') ? needs == built_for : built_for.strip('a').to_int() >= needs.to_int()
  gpu_has += {step['needs']: have_cuda and fits}
endforeach

# Only the tests need doctest, and only its header.
doctest_dir = get_option('doctest_dir')
have_doctest = false
if get_option('tests').allowed()
  have_doctest = cpp.has_header('doctest/doctest.h', args: doctest_dir == '' ? [] : '-I' + doctest_dir)
  if not have_doctest and get_option('wrap_mode') != 'nodownload'
    message('Getting doctest, into .course/tools')
    fetched = run_command(python, '-m', 'course.toolchain.provision', env: python_path, check: false)
    have_doctest = fetched.returncode() == 0
    doctest_dir = fetched.stdout().strip()
  endif
  if not have_doctest
    remedy = 'The tests need doctest: install it, or name its folder with -Ddoctest_dir'
    assert(get_option('tests').auto(), remedy)
    warning(remedy)
    test('doctest is installed', python, args: ['-c', 'raise SystemExit("@0@")'.format(remedy)])
  endif
endif

subdir('tools/emulator')
subdir('lessons')
subdir('tools/bench')
if have_doctest
  subdir('tests')
endif
