# The same questions go to the emulator's runtime and to a GPU's. They are mistakes on purpose, so
# the emulator is told not to diagnose them.
runtime_questions = files(
  'runtime/faults.cu',
  'runtime/graphs.cu',
  'runtime/groups.cu',
  'runtime/halves.cu',
  'runtime/hopper.cu',
  'runtime/launches.cu',
  'runtime/matrices.cu',
  'runtime/memory.cu',
  'runtime/numbers.cu',
  'runtime/streams.cu',
  'runtime/warps.cu',
)
runtimes = {
  'gpu': skip,
  'emulator': executable(
    'runtime.emulator',
    emulate.process(runtime_questions, 'runtime/cublas.cu', extra_args: doctest_args),
    dependencies: emulator_test_dep,
    build_by_default: false,
  ),
}
if have_cuda
  runtimes += {
    'gpu': executable(
      'runtime.gpu',
      runtime_questions,
      have_cublas ? 'runtime/cublas.cu' : [],
      cuda_args: ['--extended-lambda', '-DBUILT_FOR_SM_90A=@0@'.format((built_for == '90a').to_int())],
      link_args: have_cublas ? '-lcublas' : [],
      dependencies: gpu_test_dep,
      build_by_default: false,
    ),
  }
endif
foreach backend, program : runtimes
  foreach part : ['edges', 'fault-address', 'fault-alignment', 'fault-assert', 'fault-reset']
    test(
      'runtime @0@ on the @1@'.format(part, backend),
      program,
      args: part == 'edges' ? '--test-suite-exclude=fault-*' : '--test-suite=' + part,
      env: {'CUDA_EMULATOR_QUIET': '1'},
      suite: backend,
      # On a GPU these ask what is still running, so nothing may hold them up.
      is_parallel: backend == 'emulator' or not have_cuda,
    )
  endforeach
endforeach

test(
  'PTX parser',
  executable(
    'test-ptx',
    'test_ptx.cpp',
    include_directories: '../../tools/emulator',
    dependencies: [doctest_dep, emulator_test_dep],
    override_options: ['optimization=0'],
    build_by_default: false,
  ),
  suite: 'emulator',
)

foreach name : ['building', 'fuzz', 'limits', 'programs', 'times']
  test(
    'emulator ' + name,
    python,
    args: files('../course/tap.py', 'test_@0@.py'.format(name)),
    protocol: 'tap',
    env: {'COURSE_BUILD_DIR': meson.project_build_root(), 'CXX': cpp.cmd_array()[-1]},
    depends: emulator_parts,
    suite: 'emulator',
    timeout: 900,
  )
endforeach

foreach name : ['correct', 'correct_async', 'correct_language', 'correct_together']
  title = name.replace('_', ' ') + ' programs on the gpu'
  if have_cuda and (name != 'correct_async' or built_for == '90a')
    program = executable(
      name + '.gpu',
      'programs' / name + '.cu',
      override_options: ['warning_level=0'],
      build_by_default: false,
    )
    test(title, python, args: [files('test_programs.py'), name + '.cu', program], suite: 'gpu', timeout: 300)
  else
    test(title, skip, suite: 'gpu')
  endif
endforeach

emulator_benchmark = executable(
  'benchmark.emulator',
  emulate.process('benchmark.cu'),
  dependencies: emulator_dep,
  build_by_default: false,
)
foreach n : ['1000000', '10000000']
  benchmark('emulator ' + n, emulator_benchmark, args: n, suite: 'emulator')
endforeach
load = executable(
  'load.emulator',
  emulate.process('programs/load.cu'),
  dependencies: emulator_dep,
  build_by_default: false,
)
loads = ['add 20000000', 'sum 8000000', 'product 512', 'allocations 100000', 'allocations 1000000']
foreach n : ['3000', '30000']
  loads += ['chunks ' + n, 'streams ' + n]
endforeach
foreach work : loads
  benchmark('emulator ' + work, load, args: work.split(), suite: 'emulator')
endforeach
