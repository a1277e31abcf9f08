#!/bin/sh
# Runs one file of Python tests from Bazel's runfiles, with Debian's pytest.
PYTHONPATH=$PWD/tests exec /usr/bin/python3 -B -m pytest -p no:cacheprovider -q -rA \
    --show-capture=no --tb=short --durations=3 -k "${TESTBRIDGE_TEST_ONLY:-}" "$@"
