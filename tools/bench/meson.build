# How to compile each lesson whose lesson.ini has `bench`.
ml_roles = ['softmax', 'softmax-with-scratch', 'gemm-bf16', 'attention', 'decode', 'decode-graph']
bench_entries = {}
foreach step : steps
  if step['bench'] != ''
    role = step['bench'].split()[1]
    arguments = [
      '-DLESSON_NAME="@0@"'.format(step['lesson']),
      '-DLESSON_HEADER="@0@/@1@"'.format(step['folder'], step['bench'].split()[0]),
      '-DLESSON_NAMESPACE=lesson_' + step['lesson'].underscorify(),
      '-DLESSON_' + role.underscorify().to_upper(),
    ]
    source = role in ml_roles ? 'ml_lesson.cu' : 'lesson.cu'
    bench_entries += {step['lesson']: {'source': source, 'arguments': arguments, 'needs': step['needs']}}
  endif
endforeach
if not have_cuda
  subdir_done()
endif

bench_lessons = {'lesson.cu': [], 'ml_lesson.cu': []}
foreach lesson, entry : bench_entries
  if gpu_has[entry['needs']]
    built = static_library(
      lesson,
      entry['source'],
      cuda_args: entry['arguments'],
      dependencies: gpu_dep,
      pic: true,
      build_by_default: false,
    ).extract_all_objects(recursive: false)
    bench_lessons += {entry['source']: bench_lessons[entry['source']] + built}
  endif
endforeach

probe = [meson.get_compiler('cuda').cmd_array(), '-M', '-x', 'c++', '-include', 'cublas_v2.h', '/dev/null']
have_cublas = run_command(probe, check: false).returncode() == 0
bench = executable(
  'bench',
  'libraries.cu',
  'main.cu',
  objects: bench_lessons['lesson.cu'],
  cuda_args: have_cublas ? '-DHAVE_CUBLAS' : [],
  link_args: have_cublas ? '-lcublas' : [],
  dependencies: gpu_dep,
  # Otherwise Meson switches on CUB's and Thrust's assertions, which slow their kernels.
  override_options: {'b_ndebug': 'true'},
  build_by_default: false,
)
ml_bench = shared_module(
  'ml',
  'ml.cu',
  objects: bench_lessons['ml_lesson.cu'],
  cuda_args: have_cublas ? '-DHAVE_CUBLAS' : [],
  link_args: have_cublas ? '-lcublas' : [],
  dependencies: gpu_dep,
  build_by_default: false,
)
