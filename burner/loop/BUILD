# The score must not depend on the build mode, so the hot loop is always built one way.
cc_library(
    name = "spin",
    srcs = ["spin.c"],
    hdrs = [
        "cycles.h",
        "spin.h",
    ],
    copts = [
        "-O2",
        "-fno-sanitize=all",
    ],
    deps = ["//burner/policy"],
)

cc_library(
    name = "loop",
    srcs = glob(
        ["*.c"],
        exclude = ["spin.c"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//burner/launcher:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":spin",
        "//burner/policy",
        "//common/segment",
        "//common/sys",
    ],
)
