package(default_visibility = ["//tests:__subpackages__"])

# The score must not depend on the build mode, so the hot loop is always built one way.
cc_library(
    name = "spin",
    srcs = ["spin.c"],
    hdrs = [
        "spin.h",
        "timebase.h",
    ],
    copts = [
        "-O2",
        "-fno-sanitize=all",
    ],
    deps = ["//common"],
)

cc_library(
    name = "burner",
    srcs = glob(
        ["*.c"],
        exclude = [
            "main.c",
            "spin.c",
        ],
    ),
    hdrs = glob(["*.h"]),
    linkopts = ["-ljansson"],
    deps = [
        ":spin",
        "//common",
        "//config",
    ],
)

cc_binary(
    name = "dtop-launch",
    srcs = ["main.c"],
    visibility = ["//visibility:public"],
    deps = [":burner"],
)
