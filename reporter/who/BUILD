config_setting(
    name = "without_bpf",
    define_values = {"bpf": "no"},
)

BPF = [
    "loader.c",
    "tracer.c",
]

genrule(
    name = "trace_object",
    srcs = glob(["*.bpf.h"]) + [
        "trace.bpf.c",
        "traced.h",
        "//common:burner_name.h",
    ],
    outs = ["trace_object.c"],
    cmd = " ".join([
        "clang -target bpf -std=gnu11 -O2 -g -Wall -Wextra -Werror",
        "-Wno-missing-field-initializers -fdebug-compilation-dir=. -I.",
        "-idirafter /usr/include/$$(gcc -dumpmachine) -c $(location trace.bpf.c) -o - |",
        "$(location //tools:embed) trace_object >$@",
    ]),
    tags = ["manual"],
    tools = ["//tools:embed"],
)

cc_library(
    name = "who",
    srcs = glob(
        ["*.c"],
        exclude = BPF + [
            "*.bpf.c",
            "tracer_absent.c",
        ],
    ) + select({
        ":without_bpf": ["tracer_absent.c"],
        "//conditions:default": BPF + [":trace_object"],
    }),
    hdrs = glob(["*.h"]),
    linkopts = select({
        ":without_bpf": [],
        "//conditions:default": ["-lbpf"],
    }),
    visibility = [
        "//reporter/source:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//reporter/model"],
)
