"""Faults in a Python environment, mended with real pip and uv from stand-in wheels."""

from scenario import Scenario

CPU_TORCH = "torch==2.11.0 --index-url $INDEX/whl/cpu"
OLD_DRIVER = "driver 560.35.05 12060"
ONNX = "--framework onnxruntime==1.23.2"


def in_venv(tool):
    venv, pip = (f"{tool}_venv", "pip" if tool == "pip" else "uv -q pip")
    uninstall = "pip uninstall -y" if tool == "pip" else "uv -q pip uninstall"
    index = (lambda text: text) if tool == "pip" else (lambda text: text.replace("--index-url", "--default-index"))
    cpu_torch = index(CPU_TORCH)
    first, second = ("2.20.0", "2.99.0") if tool == "pip" else ("2.99.0", "2.20.0")
    return [
        Scenario(
            f"{tool}: a CPU build of torch",
            breaks=f"{venv}; {pip} install {cpu_torch}",
            finding="framework-cpu-build",
            mended=f"uses_gpu torch; lacks torchvision; {pip} check",
        ),
        Scenario(
            f"{tool}: a CPU build of torch, with torchvision",
            breaks=f"{venv}; {OLD_DRIVER}; {pip} install torchvision {cpu_torch}",
            finding="framework-cpu-build",
            mended=f"uses_gpu torch; python -c 'import torchvision'; {pip} check",
        ),
        Scenario(
            f"{tool}: torch for CUDA 13 on an older driver",
            breaks=f"{venv}; {OLD_DRIVER}; {pip} install torch==2.11.0",
            finding="driver-too-old",
            mended=f"uses_gpu torch; {pip} check",
        ),
        Scenario(
            f"{tool}: TensorFlow, then a torch for another CUDA",
            breaks=f"{venv}; {pip} install 'tensorflow[and-cuda]=={first}'; {pip} install torch==2.11.0",
            finding="framework-package-mismatch",
            mended=f"uses_gpu torch tensorflow; {pip} check",
        ),
        Scenario(
            f"{tool}: torch, then a TensorFlow for another CUDA",
            breaks=f"{venv}; {pip} install torch==2.11.0; {pip} install 'tensorflow[and-cuda]=={second}'",
            finding="framework-package-mismatch",
            mended=f"uses_gpu torch tensorflow; {pip} check",
        ),
        Scenario(
            f"{tool}: a file of torch is gone",
            breaks=f"{venv}; {pip} install torch==2.11.0; rm env/lib/*/site-packages/torch/__init__.py",
            finding="package-damaged",
            mended="uses_gpu torch",
        ),
        Scenario(
            f"{tool}: torch's cuDNN was removed",
            breaks=f"{venv}; {pip} install torch==2.11.0; {uninstall} nvidia-cudnn-cu13",
            finding="cudnn-missing",
            mended="uses_gpu torch",
        ),
        Scenario(
            f"{tool}: removing one cuDNN took the other's files",
            breaks=f"{venv}; {pip} install torch==2.11.0 nvidia-cudnn-cu12; {uninstall} nvidia-cudnn-cu12",
            finding="package-damaged",
            mended="uses_gpu torch",
        ),
    ]


PIP = [
    *in_venv("pip"),
    Scenario(
        "pip: torch has no code for a Pascal GPU",
        breaks="pip_venv; gpu 'NVIDIA GeForce GTX 1080 Ti' 61; pip install torch==2.11.0",
        finding="framework-lacks-gpu-arch",
        mended="uses_gpu torch; pip check",
    ),
    Scenario(
        "pip: torchvision of another release",
        breaks="pip_venv; pip install torch==2.11.0; pip install --no-deps torchvision==0.25.0",
        finding="framework-package-mismatch",
        mended="python -c 'import torchvision'; pip check",
    ),
    Scenario(
        "pip: faster-whisper brought ONNX Runtime for the CPU",
        breaks="pip_venv; pip install faster-whisper",
        flags=ONNX,
        finding="framework-cpu-build",
        mended="uses_gpu onnxruntime; python -c 'import faster_whisper'",
    ),
]

UV = [
    *in_venv("uv"),
    Scenario(
        "uv: torch is missing",
        breaks="uv_venv",
        flags="--framework pytorch==2.11.0",
        finding="framework-missing",
        mended="uses_gpu torch; lacks torchvision",
    ),
    Scenario(
        "uv: an old torch with NumPy 2",
        breaks="uv_venv; uv -q pip install torch==2.2.2 numpy",
        finding="framework-package-mismatch",
        mended="""python -c 'import numpy; assert numpy.__version__ < "2"'""",
    ),
    Scenario(
        "uv: the same, where another package requires NumPy 2",
        breaks="uv_venv; uv -q pip install torch==2.2.2 opencv-python",
        finding="framework-package-mismatch",
        says="so no release serves both",
        mended="""python -c 'import numpy; assert numpy.__version__ < "2"'""",
        is_final=True,
    ),
    Scenario(
        "uv: a CPU build on PYTHONPATH hides the venv's",
        breaks="""uv_venv; uv -q pip install torch==2.11.0; uv -q pip install -t ~/own torch --index $INDEX/whl/cpu
                  lasting export PYTHONPATH=~/own""",
        finding="framework-cpu-build",
        says="own off PYTHONPATH",
        person="lasting unset PYTHONPATH",
        mended="uses_gpu torch",
    ),
    Scenario(
        "uv: JAX without its plugin",
        breaks=f"uv_venv; {OLD_DRIVER}; uv -q pip install jax",
        flags="--framework jax",
        finding="framework-cpu-build",
        mended="uses_gpu jax",
    ),
    Scenario(
        "uv project: torch from the CPU index",
        breaks="""project 'torch>=2.5'; uv -q add torch --index cpu=$INDEX/whl/cpu --default-index=
                  activate ~/work/.venv""",
        finding="framework-cpu-build",
        mended="uv -q lock --check; uv -q sync; uses_gpu torch; grep -q 'torch>=2.5' pyproject.toml",
    ),
    Scenario(
        "uv project: its environment is elsewhere, and torch is too new for the driver",
        breaks=f"{OLD_DRIVER}; lasting export UV_PROJECT_ENVIRONMENT=~/work/gpu; project 'torch>=2.5'; uv -q sync",
        finding="driver-too-old",
        mended="""uv -q run python -c 'import torch; torch.use_gpu(); assert "2.11.0" in torch.__version__'""",
    ),
    Scenario(
        "uv project: a sync after the fix removes what only the old torch needs",
        breaks=f"{OLD_DRIVER}; project 'torch>=2.5'; uv -q sync; activate ~/work/.venv",
        finding="driver-too-old",
        mended="uv -q sync; uses_gpu torch",
        undone="uv -q pip check; uv -q sync --check",
    ),
    Scenario(
        "uv project: torch's source differs by platform",
        breaks="""project 'torch>=2.5'; cat >>pyproject.toml <<END
[tool.uv.sources]
torch = [{ index = "main", marker = "sys_platform == 'linux'" }, { index = "mac", marker = "sys_platform == 'darwin'" }]
END
printf '[[tool.uv.index]]\\nname = "%s"\\nurl = "%s"\\nexplicit = true\\n' \\
    main $INDEX/whl/cpu mac $INDEX/simple >>pyproject.toml; uv -q sync""",
        finding="framework-cpu-build",
        says="Change line 9 of",
        person="sed -i s/cpu/cu130/ pyproject.toml; uv -q sync",
        mended="uv -q run python -c 'import torch; torch.use_gpu()'; grep -q darwin pyproject.toml",
    ),
    Scenario(
        "uv project: torch is in an extra",
        breaks=f"{OLD_DRIVER}; project numpy; uv -q add --optional gpu 'torch>=2.5'; uv -q sync --extra gpu",
        finding="driver-too-old",
        mended="""uv -q run --extra gpu python -c 'import torch; torch.use_gpu()'
                  test $(grep -c '"torch' pyproject.toml) = 1""",
    ),
    Scenario(
        "uv project: its own pin is the obstacle",
        breaks="project 'torch==2.11.0+cpu'; uv -q add torch --index cpu=$INDEX/whl/cpu --default-index=",
        finding="framework-cpu-build",
        says="Change line 6 of",
        person="sed -i '6s/+cpu//' pyproject.toml",
        mended="uv -q run python -c 'import torch; torch.use_gpu()'",
    ),
    Scenario(
        "uv project: its file is no longer TOML",
        breaks=f"{OLD_DRIVER}; project 'torch>=2.5'; uv -q sync; echo '<<<<<<< HEAD' >>pyproject.toml",
        finding="driver-too-old",
        says="Mend line 8 of",
        person="sed -i 8d pyproject.toml",
        mended="uv -q run python -c 'import torch; torch.use_gpu()'",
    ),
    Scenario(
        "uv project: faster-whisper keeps bringing ONNX Runtime for the CPU",
        breaks="project faster-whisper; uv -q sync",
        flags=ONNX,
        finding="framework-cpu-build",
        mended="uv -q run python -c 'import faster_whisper, onnxruntime; onnxruntime.use_gpu()'",
    ),
    Scenario(
        "uv project: the same where it names that package, and has settings of uv's",
        breaks="""project faster-whisper onnxruntime; printf '[tool.uv]\\npackage = false\\n' >>pyproject.toml
                  uv -q sync""",
        flags=ONNX,
        finding="framework-cpu-build",
        mended="uv -q run python -c 'import faster_whisper, onnxruntime; onnxruntime.use_gpu()'",
    ),
]
