package(default_visibility = ["//tests:__subpackages__"])

filegroup(
    name = "commands",
    srcs = [
        "//burner:dtop-launch",
        "//reporter:dtop",
        "//reporter:dtop-report",
    ],
)

filegroup(
    name = "installed_files",
    srcs = glob([
        "LICENSE",
        "docs/man/*",
        "packaging/**",
    ]) + ["//config:dtop.conf"],
)

genrule(
    name = "deb",
    srcs = [
        ":commands",
        ":installed_files",
    ],
    outs = ["dtop.deb"],
    cmd = "packaging/deb.sh $@ $(locations :commands)",
    tags = ["manual"],
)
