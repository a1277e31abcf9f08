UNIT = [path[len("unit/"):-len(".c")] for path in glob(["unit/**/*_test.c"])]

E2E = [path[len("e2e/"):-len(".py")] for path in glob(["e2e/test_*.py"])]

# Sanitizers change what these measure or package.
UNSANITIZED = [
    "test_accuracy",
    "test_costs",
    "test_kernel_work",
    "test_package",
    "test_yielding",
]

RIG = [
    "browser.py",
    "conftest.py",
    "fuzz/leaks.txt",
    "made_up.py",
    "rig.py",
    "//:commands",
    "//tests/helpers:crowd",
    "//tests/helpers:fake_set",
    "//tests/helpers:kernel_load",
    "//tests/helpers:load",
    "//tests/helpers:plain",
    "//tests/helpers:team",
]

LEAKS = {"LSAN_OPTIONS": "suppressions=tests/fuzz/leaks.txt:print_suppressions=0"}

cc_library(
    name = "check",
    testonly = True,
    srcs = ["fuzz/target.c"],
    hdrs = [
        "fuzz/target.h",
        "unit/check.h",
    ],
    linkopts = ["-lcmocka"],
    deps = [
        "//burner/launcher",
        "//common",
        "//config",
        "//reporter/cli",
    ],
)

[
    cc_test(
        name = name,
        size = "small",
        srcs = ["unit/%s.c" % name],
        data = glob([
            "fixtures/**",
            "fuzz/corpus/*",
            "fuzz/leaks.txt",
        ]),
        env = LEAKS,
        deps = [":check"],
    )
    for name in UNIT
]

# They run burners, so one at a time; and they need the real cgroup tree.
[
    sh_test(
        name = name,
        srcs = ["pytest.sh"],
        size = "large",
        args = ["tests/e2e/%s.py" % name],
        data = RIG + glob(["fixtures/**"]) + ["e2e/%s.py" % name] + ([
            "//:deb",
            "//:installed_files",
        ] if name == "test_package" else []),
        tags = [
            "exclusive",
            "local",
        ],
    )
    for name in E2E
]

sh_test(
    name = "vm_test",
    size = "enormous",
    srcs = ["pytest.sh"],
    args = ["tests/vm"],
    data = RIG + glob(["vm/*"]) + ["//:deb"],
    tags = [
        "exclusive",
        "local",
        "manual",
    ],
)

test_suite(
    name = "unit",
    tests = UNIT,
)

test_suite(
    name = "sanitized",
    tests = UNIT + [name for name in E2E if name not in UNSANITIZED],
)
