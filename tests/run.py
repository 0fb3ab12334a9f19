"""Run all tests: those of C++, which are built first, and then Python's against the installed package.

Arguments go to pytest.
"""

import subprocess
import sys
import sysconfig
from os import environ, pathsep
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "tests"
CATCH2 = ROOT / "build" / "catch2" / "install" / "include"
FETCH_CATCH2 = [
    *(sys.executable, "-m", "pip", "install", "--ignore-requires-python"),
    *("--requirement", ROOT / "cpp" / "tests" / "requirements.txt", "--target", ROOT / "build"),
]
# On Windows CMake's default finds Visual Studio by itself, where Ninja needs its special prompt.
GENERATOR = [] if sys.platform == "win32" else ["-G", "Ninja"]
CPP_STEPS = (
    [
        "cmake",
        "-S",
        ROOT,
        "-B",
        BUILD,
        *GENERATOR,
        "-DCMAKE_UNITY_BUILD=ON",
        f"-DPython_EXECUTABLE={sys.executable}",
        f"-DCATCH2_INCLUDE_DIR={CATCH2}",
        "-UCMAKE_MAKE_PROGRAM",  # that of an earlier run may have gone with its environment
    ],
    ["cmake", "--build", BUILD, "--config", "Release", "--parallel", "2"],
    ["ctest", "--test-dir", BUILD, "--build-config", "Release", "--output-on-failure"],
)


def run_cpp_tests():
    for step in CPP_STEPS if CATCH2.exists() else (FETCH_CATCH2, *CPP_STEPS):
        if status := subprocess.run(step, check=False).returncode:
            return status
    return 0


def run_python_tests():
    # Each core has a process of its own, so the matrix library's threads would only get in each other's way.
    pytest = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--numprocesses=auto",
        "--maxprocesses=4",
        "--dist=loadfile",
    ]
    one_thread = environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run([*pytest, *sys.argv[1:]], cwd=ROOT, env=one_thread, check=False).returncode


# CMake and Ninja come with the test extra, whether or not its environment is activated.
environ["PATH"] = sysconfig.get_path("scripts") + pathsep + environ["PATH"]
statuses = run_cpp_tests(), run_python_tests()
sys.exit(any(statuses))
