"""Makes the files of a stand-in for the Dockerfile's base image, so that no image registry is needed.

It is this machine's Debian release with `python` and `pip`, and downloads from where this machine does.
"""

import ast
import platform
import shutil
import ssl
import subprocess
import sys

PATH = "/opt/python/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
APT_OPTIONS = ["Acquire::http", "Acquire::https", "Acquire::Check-Date", "Acquire::Check-Valid-Until"]
PIP_OPTIONS = ["index-url", "trusted-host", "proxy", "timeout", "default-timeout"]
CERTIFICATES = "etc/machine-certificates.crt"


def output(*command):
    return subprocess.check_output(command, text=True)


def debian_mirror(release):
    wanted = ["Origin: Debian", f"Codename: {release}", "Identifier: Packages"]
    mirrors = output("apt-get", "indextargets", "--format", "$(REPO_URI)", *wanted).split()
    if not mirrors:
        sys.exit(f"apt knows no mirror of Debian {release}. Run apt-get update.")
    return mirrors[0]


def pip_settings():
    """Returns pip's settings by name. Those of the environment win over those of files."""
    from_files, from_environment = {}, {}
    for line in output(sys.executable, "-m", "pip", "config", "list").splitlines():
        key, _, value = line.partition("=")
        section, _, name = key.rpartition(".")
        if section == ":env:":
            from_environment[name] = ast.literal_eval(value)
        elif section in ("global", "install"):
            from_files[name] = ast.literal_eval(value)
    return from_files | from_environment


def make(root):
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    shutil.rmtree(root, ignore_errors=True)
    packages = "--include=python3,python3-venv,ca-certificates"
    subprocess.run(
        ["debootstrap", "--variant=minbase", packages, release, root, debian_mirror(release)], check=True
    )
    for package in root.glob("var/cache/apt/archives/*.deb"):
        package.unlink()
    # Debian's own Python refuses `pip install`.
    subprocess.run(
        ["chroot", root, "/usr/bin/python3", "-m", "venv", "/opt/python"], check=True, env={"PATH": PATH}
    )

    pip = pip_settings()
    shutil.copy(pip.get("cert") or ssl.get_default_verify_paths().cafile, root / CERTIFICATES)
    lines = ["[global]", f"cert = /{CERTIFICATES}", "disable-pip-version-check = true", "progress-bar = off"]
    lines += [f"{name} = {pip[name]}" for name in PIP_OPTIONS if name in pip]
    (root / "etc/pip.conf").write_text("\n".join(lines) + "\n")

    apt = output("apt-config", "dump", "--no-empty", *APT_OPTIONS)
    apt += f'Acquire::https::CaInfo "/{CERTIFICATES}";\nAcquire::Retries "3";\n'
    (root / "etc/apt/apt.conf.d/99machine").write_text(apt)
