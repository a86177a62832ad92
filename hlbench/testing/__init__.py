"""Hold a plugin to its contract, from `hlbench plugins check` or from a test:

from hlbench.testing import assert_conforms

def test_contract():
    assert_conforms("my-plugin:option=1")
"""

from hlbench.testing.conformance import Finding, assert_conforms, check
from hlbench.testing.examples import awkward_examples

__all__ = ["Finding", "assert_conforms", "awkward_examples", "check"]
