# Shared by the scripts in this folder. Each works in $work, which keeps its downloads for next time.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
work=$(realpath -m "${PLATFORMS_DIR:-build/platforms}/$(basename "$0" .sh)")
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PIP_ROOT_USER_ACTION=ignore
unset PYTHONDONTWRITEBYTECODE  # under emulation, compiling every import again is slow
unset PYTHONPATH  # it could hide the build that is tested

# Only the sources are copied, so nothing that was compiled for the checkout gets tested.
rm -rf "$work/copy"
mkdir -p "$work/copy"
tar -c --exclude='*.so' --exclude=__pycache__ \
  sklearn_ftm tests setup.py pyproject.toml MANIFEST.in README.md LICENSE* | tar -x -C "$work/copy"
cd "$work/copy"

need() {
  for program; do
    command -v "$program" > /dev/null || { echo "$program is missing: see doc/platforms.md." >&2; exit 1; }
  done
}

# Puts conda-forge's Python in $work/python. The arguments go to micromamba.
get_python() {
  need micromamba
  [ -d "$work/python" ] || micromamba create -qy -p "$work/python" --override-channels -c conda-forge "$@"
}

# Prints the package's requirements, with those of the extras that are named.
requirements() {
  python3 - "$@" << 'END'
import sys, tomllib
with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
extras = [each for name in sys.argv[1:] for each in project["optional-dependencies"][name]]
print(*project["dependencies"], *extras, sep="\n")
END
}
