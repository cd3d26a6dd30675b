# SHIM
from harness.history.refs import commit_of as commit_of
from harness.history.refs import compare_link as compare_link
from harness.history.refs import installed_commit as installed_commit
from harness.history.refs import link_between as link_between
