cc_binary(
    name = "dtop-report",
    srcs = ["dtop_report_main.c"],
    visibility = ["//visibility:public"],
    deps = ["//reporter/cli"],
)

cc_binary(
    name = "dtop",
    srcs = ["dtop_main.c"],
    data = ["//burner:dtop-launch"],
    visibility = ["//visibility:public"],
    deps = [
        "//reporter/cli",
        "//reporter/tui",
    ],
)
