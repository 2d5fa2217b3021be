name: Install
description: Make .venv from requirements.lock, with a CPU build of torch.

inputs:
  python:
    description: The version of Python
    default: "3.11"

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python }}
        cache: pip
        cache-dependency-path: requirements.lock
    - id: lock
      shell: bash
      run: echo "torch=$(grep '^torch==' requirements.lock)" >> "$GITHUB_OUTPUT"
    # On Linux, the default build brings several GB of CUDA libraries. On macOS it has none.
    - if: runner.os == 'Linux'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/torch
        key: ${{ steps.lock.outputs.torch }}-cpu-${{ runner.arch }}-${{ inputs.python }}
    - if: runner.os == 'Linux'
      shell: bash
      env:
        TORCH: ${{ steps.lock.outputs.torch }}
        UV_CACHE_DIR: ${{ runner.temp }}/torch
      run: |
        python -m venv .venv
        pipx run uv pip install --python .venv --no-deps --torch-backend cpu "$TORCH"
    - shell: bash
      run: make .venv/installed PYTHON=python
