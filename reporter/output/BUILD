[
    genrule(
        name = name,
        srcs = srcs,
        outs = [name + ".c"],
        cmd = "cat $(SRCS) | $(location //tools:embed) %s >$@" % name,
        tools = ["//tools:embed"],
    )
    for name, srcs in [
        ("page_style", ["page/style.css"]),
        # In the order of their names, which puts start.js last.
        ("page_script", glob(["page/*.js"])),
    ]
]

cc_library(
    name = "output",
    srcs = glob(["*.c"]) + [
        ":page_script",
        ":page_style",
    ],
    hdrs = glob(["*.h"]),
    visibility = [
        "//reporter/bench:__pkg__",
        "//reporter/cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//reporter/model"],
)
