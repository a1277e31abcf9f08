package(default_visibility = ["//tests:__subpackages__"])

LIVE = [
    "live.c",
    "live.h",
    "paint.c",
    "paint.h",
    "screen.c",
    "screen.h",
]

cc_library(
    name = "reporter",
    srcs = glob(
        ["**/*.c"],
        exclude = LIVE + ["*_main.c"],
    ),
    hdrs = glob(
        ["**/*.h"],
        exclude = LIVE,
    ),
    linkopts = [
        "-ljansson",
        "-lm",
    ],
    deps = [
        "//common",
        "//config",
    ],
)

cc_binary(
    name = "dtop-report",
    srcs = ["dtop_report_main.c"],
    visibility = ["//visibility:public"],
    deps = [":reporter"],
)

cc_binary(
    name = "dtop",
    srcs = ["dtop_main.c"] + LIVE,
    data = ["//burner:dtop-launch"],
    linkopts = [
        "-lncursesw",
        "-ltinfo",
    ],
    visibility = ["//visibility:public"],
    deps = [":reporter"],
)
