[
    cc_binary(
        name = name,
        testonly = True,
        srcs = [name + ".c"],
        linkopts = ["-lm"],
        visibility = ["//tests:__subpackages__"],
        deps = ["//common"],
    )
    for name in [
        "fake_set",
        "load",
        "naive",
    ]
]
