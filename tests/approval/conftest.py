import shutil

import pytest

from support.program import Sluice
from support.terminal import add_approver


@pytest.fixture(scope="session")
def approver_config(tmp_path_factory):
    owner = Sluice(tmp_path_factory.mktemp("approver"))
    add_approver(owner, "first")
    return owner.home / ".config"


@pytest.fixture
def gated(sluice, approver_config):
    """The program, in a home that has an approver."""
    shutil.copytree(approver_config, sluice.home / ".config")
    return sluice
