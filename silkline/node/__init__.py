"""The local node: an OpenSearch server that Silkline installs and runs, one for each data folder."""

from silkline.node.lifecycle import Node, ensure, find, stop

__all__ = ["Node", "ensure", "find", "stop"]
