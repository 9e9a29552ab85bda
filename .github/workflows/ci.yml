name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    # The runner has no GPU: GPU programs are compiled, and their tests are reported as skipped.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - name: Install nvcc
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends nvidia-cuda-toolkit
          # Ubuntu 24.04 otherwise denies bubblewrap the namespaces that it needs.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
