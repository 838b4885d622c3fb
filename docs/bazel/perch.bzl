"""Runs a JavaScript or TypeScript suite with perch, as a Bazel test."""

_TOOLS_BUILD = """
package(default_visibility = ["//visibility:public"])
exports_files(["bin/node", "bin/perch"])
filegroup(name = "libexec", srcs = glob(["libexec/perch/**"]))
"""

def _perch_tools_impl(ctx):
    for name in ("node", "perch"):
        path = ctx.which(name)
        if not path:
            fail("%s is not on PATH. Install it, or add its folder to PATH." % name)
        ctx.symlink(path.realpath, "bin/" + name)
    prefix = ctx.which("perch").realpath.dirname.dirname
    ctx.symlink(prefix.get_child("libexec").get_child("perch"), "libexec/perch")
    ctx.file("BUILD", _TOOLS_BUILD)

perch_tools = repository_rule(
    doc = "Makes the perch and the Node on PATH inputs of the tests. Name it `perch`.",
    implementation = _perch_tools_impl,
    environ = ["PATH"],
    local = True,
)

_LAUNCHER = """#!/bin/sh
top="$TEST_SRCDIR/$TEST_WORKSPACE"
PATH="$(dirname "$top"/{node}):$PATH"
cd "$top"/{package} && exec "$top"/{perch} run "$@" -- {files}
"""

def _quote(word):
    return "'" + word.replace("'", "'\\''") + "'"

def _perch_test_impl(ctx):
    package = ctx.label.package
    way_up = "../" * len(package.split("/")) if package else "./"
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(launcher, is_executable = True, content = _LAUNCHER.format(
        node = _quote(ctx.file.node.short_path),
        perch = _quote(ctx.file.perch.short_path),
        package = _quote(package),
        files = " ".join([_quote(way_up + file.short_path) for file in ctx.files.srcs]),
    ))

    tools = [ctx.file.node, ctx.file.perch] + ctx.files.libexec
    runfiles = ctx.runfiles(files = ctx.files.srcs + ctx.files.data + tools)
    for target in ctx.attr.data:
        runfiles = runfiles.merge(target[DefaultInfo].default_runfiles)
    return [
        DefaultInfo(executable = launcher, runfiles = runfiles),
        coverage_common.instrumented_files_info(ctx, source_attributes = ["data"]),
    ]

perch_test = rule(
    implementation = _perch_test_impl,
    test = True,
    attrs = {
        "srcs": attr.label_list(doc = "The test files.", allow_files = True, allow_empty = False),
        "data": attr.label_list(doc = "All that they import or read.", allow_files = True),
        "node": attr.label(default = "@perch//:bin/node", allow_single_file = True),
        "perch": attr.label(default = "@perch//:bin/perch", allow_single_file = True),
        "libexec": attr.label(default = "@perch//:libexec"),
    },
)
