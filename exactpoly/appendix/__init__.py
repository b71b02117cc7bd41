"""Claims files, their verification, and the supplement and figures that go with a paper."""
