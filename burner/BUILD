cc_binary(
    name = "dtop-launch",
    srcs = ["main.c"],
    visibility = ["//visibility:public"],
    deps = ["//burner/launcher"],
)
