exercise_runner = files('../course/tap.py')
exercise_env = {'COURSE_BUILD_DIR': meson.project_build_root()}

foreach name : ['mutants', 'solutions', 'commands', 'checker', 'files']
  test(
    name,
    python,
    args: [exercise_runner, files('test_' + name + '.py')],
    env: exercise_env,
    protocol: 'tap',
    suite: 'exercises',
    timeout: 1800,
  )
endforeach

test(
  'solutions on the GPU',
  python,
  args: files('on_gpu.py'),
  env: exercise_env,
  suite: ['exercises', 'gpu'],
  timeout: 1800,
)
