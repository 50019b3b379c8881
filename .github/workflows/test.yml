name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      # Ubuntu keeps user namespaces, which bubblewrap needs, from programs without a profile.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
        env:
          LMTEACH_REQUIRE_SANDBOX: "1"
      - run: .venv/bin/python scripts/check_install.py
