[
    cc_binary(
        name = name,
        testonly = True,
        srcs = [name + ".c"],
        linkopts = ["-lm"],
        visibility = ["//tests:__subpackages__"],
        deps = ["//common/segment"],
    )
    for name in [
        "crowd",
        "fake_set",
        "kernel_load",
        "load",
        "naive",
        "plain",
    ]
]

cc_binary(
    name = "team",
    testonly = True,
    srcs = ["team.c"],
    copts = ["-fopenmp"],
    linkopts = ["-fopenmp"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//common"],
)
