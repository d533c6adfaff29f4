# docs/testing.md lists the substitutions and features.
import glob
import os
import re
import shutil
import subprocess

import lit.formats

if not hasattr(config, "build_root"):
    if "build" not in lit_config.params:
        lit_config.fatal("run the tests with bin/regopt-lit in the build folder")
    site = os.path.join(lit_config.params["build"], "lit.site.cfg.py")
    lit_config.load_config(config, site)
    raise SystemExit

config.name = "regopt"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cu", ".test"]
config.excludes = ["Inputs", "bench"]
config.test_source_root = os.path.join(config.source_root, "test")
config.test_exec_root = os.path.join(config.build_root, "test")

# The last folder holds what build.sh fetched because the machine lacked it.
path = os.pathsep.join(
    [
        os.path.join(config.build_root, "bin"),
        os.path.join(config.build_root, "caches", "bin"),
        config.llvm_tools,
        config.environment["PATH"],
        os.path.join(config.build_root, "tools", "bin"),
    ]
)
config.environment["PATH"] = path
config.environment["REGOPT_CACHE_DIR"] = os.path.join(config.test_exec_root, "cache")
for name in ["HOME", "CUDA_VISIBLE_DEVICES"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]

nvcc = shutil.which("nvcc", path=path)
if not nvcc:
    lit_config.fatal("the tests need nvcc on PATH; ./build.sh test can fetch it")
# What PATH finds may be a script in front of the real nvcc, so ask the real one.
steps = subprocess.run(
    [nvcc, "--dryrun", "-E", "-x", "cu", os.devnull], capture_output=True, text=True
).stderr
here = re.search(r"^#\$ _HERE_=(.+)$", steps, re.MULTILINE)
if not here:
    lit_config.fatal("%s does not say where it is installed:\n%s" % (nvcc, steps))
toolkit = os.path.dirname(os.path.realpath(here.group(1)))


def in_toolkit(name):
    """The file in NVIDIA's, conda-forge's or Debian's layout, or None."""
    for folder in ["targets/*/*", "*", "lib/*", "extras/CUPTI/*"]:
        for found in sorted(glob.glob(os.path.join(toolkit, folder, name))):
            return found
    return None


def folder_of(name):
    found = in_toolkit(name)
    if not found:
        lit_config.fatal("the toolkit in %s has no %s" % (toolkit, name))
    return os.path.dirname(found)


def has_gpu():
    if not shutil.which("nvidia-smi", path=path):
        return False
    return b"GPU 0" in subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout


features = config.available_features
programs = "bear ccache chromium clang-tidy compute-sanitizer cuobjdump git jq make"
programs += " ninja nvdisasm"
features.update(name for name in programs.split() if shutil.which(name, path=path))
features.update(name for name in ["cupti", "nvrtc"] if in_toolkit(name + ".h"))
release = re.search(r"_VER_MAJOR__=(\d+) -D__CUDACC_VER_MINOR__=(\d+)", steps)
for needed in [(12, 8), (12, 9), (13, 0)]:
    if tuple(map(int, release.groups())) >= needed:
        features.add("cuda-%d.%d" % needed)
if sccache := shutil.which("sccache", path=path):
    version = subprocess.check_output([sccache, "--version"], text=True)
    if [int(part) for part in re.findall(r"\d+", version)] >= [0, 11]:
        features.add("sccache")
if shutil.which("regopt-fuzz-grammar", path=path):
    features.add("libfuzzer")
if lit_config.params.get("slow") is not None:
    features.add("slow")
if has_gpu():
    features.add("gpu")
if "-fsanitize=" in config.cxx_flags:
    features.add("sanitizer")
    # The plugin needs the sanitizer's library in a compiler that has none.
    clang = os.path.join(config.llvm_tools, "clang++")
    query = [clang, "-print-file-name=libclang_rt.asan-%s.so" % os.uname().machine]
    runtime = subprocess.check_output(query, text=True).strip()
    wrapper = os.path.join(config.build_root, "bin", "clang++")
    with open(wrapper, "w") as script:
        script.write("#!/bin/sh\nASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 ")
        script.write("LD_PRELOAD='%s':$LD_PRELOAD exec '%s' \"$@\"\n" % (runtime, clang))
    os.chmod(wrapper, 0o755)

# Clang wants a root with the headers in it, and conda-forge's lies further down.
root = toolkit
if not os.path.exists(os.path.join(root, "include", "cuda_runtime.h")):
    root = os.path.dirname(folder_of("cuda_runtime.h"))
library = os.path.join(config.build_root, "lib")
config.substitutions += [
    (
        "%clang_cuda",
        "clang++ -x cuda -O2 --cuda-path=%cuda -isystem %cuda_include"
        " -Wno-unknown-cuda-version",
    ),
    ("%plugin", os.path.join(library, "RegOpt.so")),
    ("%cuda_include", folder_of("cuda_runtime.h")),
    ("%cuda_lib", folder_of("libcudart_static.a")),
    ("%cuda", root),
    ("%cxx", config.cxx),
    ("%build", config.build_root),
    ("%root", config.source_root),
    ("%examples", os.path.join(config.source_root, "docs", "examples")),
]
