"""The steps that prepare the tests."""
