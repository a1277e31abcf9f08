filegroup(
    name = "nothing",
    visibility = ["//visibility:public"],
)

sh_binary(
    name = "embed",
    srcs = ["embed.sh"],
    visibility = ["//reporter:__subpackages__"],
)
