"""Faults for conda, mamba, micromamba, pixi and poetry, and with real wheels."""

import shutil

from scenario import Scenario

IS_CUDA_BUILD = "python -c 'import torch; assert torch.version.cuda'"


def in_conda_environment(tool):
    """Only that one program is on PATH."""
    create = f"{tool} create -qy -p ~/work/env --override-channels -c conda-forge python=3.11 'pytorch=2.5.1=cpu*'"
    return Scenario(
        f"{tool}: conda-forge's CPU pytorch",
        breaks=f"""ln -s {shutil.which(tool)} ~/bin; {create}
                   lasting 'export CONDA_PREFIX=~/work/env PATH=~/work/env/bin:$PATH CONDA_OVERRIDE_CUDA=13.0'""",
        finding="framework-cpu-build",
        mended=f"{IS_CUDA_BUILD}; lacks torchvision; ls env/conda-meta/pytorch-2.5.1-cuda*",
    )


POETRY_SOURCE = """printf '[tool.poetry]\\npackage-mode = false\\n' >>pyproject.toml
                   poetry -q source add main $INDEX/simple; poetry -q env use $LAB_PYTHON"""

REAL_PACKAGES = [
    *map(in_conda_environment, ("micromamba", "mamba", "conda")),
    Scenario(
        "pixi: conda-forge's CPU pytorch",
        breaks="pixi init -q; pixi add -q python=3.11 'pytorch>=2.5,<2.6'; lasting export CONDA_OVERRIDE_CUDA=13.0",
        finding="framework-cpu-build",
        mended=f"pixi run --locked {IS_CUDA_BUILD}; grep -qF '>=2.5,<2.6' pixi.toml",
    ),
    Scenario(
        "uv: the real torch 2.5.1 on an RTX 5090",
        breaks="uv_venv; gpu 'NVIDIA GeForce RTX 5090' 120; uv -q pip install torch==2.5.1",
        # The nearest release that has code for it is on PyTorch's own index.
        flags="--framework 'pytorch>=2.11'",
        finding="framework-lacks-gpu-arch",
        mended="""python -c 'import torch; print(torch._C._cuda_getArchFlags())' | grep sm_120; uv -q pip check""",
    ),
    Scenario(
        "uv: the real torch 2.5.1 without its cuDNN",
        breaks="uv_venv; uv -q pip install torch==2.5.1; uv -q pip uninstall nvidia-cudnn-cu12",
        finding="cudnn-missing",
        mended=f"{IS_CUDA_BUILD}; uv -q pip check",
    ),
    Scenario(
        "uv: the real torch 2.5.1 without its cuSPARSE",
        breaks="uv_venv; uv -q pip install torch==2.5.1; uv -q pip uninstall nvidia-cusparse-cu12",
        finding="cuda-library-missing",
        mended=f"{IS_CUDA_BUILD}; uv -q pip check",
    ),
    Scenario(
        "uv: the real torch 2.5.1 behind an older nvJitLink",
        breaks="""uv_venv; uv -q pip install torch==2.5.1; uv -q pip install -t ~/old nvidia-nvjitlink-cu12==12.1.105
                  lasting export LD_LIBRARY_PATH=~/old/nvidia/nvjitlink/lib""",
        finding="cuda-library-shadowed",
        mended=IS_CUDA_BUILD,
    ),
]

POETRY = [
    Scenario(
        "poetry: torch is too new for the driver",
        breaks=f"driver 560.35.05 12060; project 'torch>=2.5'; {POETRY_SOURCE}; poetry -q install",
        finding="driver-too-old",
        mended="poetry -q check --lock; poetry -q sync; poetry run python -c 'import torch; torch.use_gpu()'",
    ),
    Scenario(
        "poetry: a file of torch is gone",
        breaks=f"""lasting export POETRY_VIRTUALENVS_IN_PROJECT=true; project torch; {POETRY_SOURCE}; poetry -q install
                   rm .venv/lib/*/site-packages/torch/__init__.py""",
        finding="package-damaged",
        mended="poetry run python -c 'import torch; torch.use_gpu()'",
    ),
]
