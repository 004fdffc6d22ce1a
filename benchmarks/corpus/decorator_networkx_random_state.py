# /// script
# requires-python = "==3.8.*"
# dependencies = ["networkx==2.5", "decorator==5.0.3"]
#
# [tool.uv]
# exclude-newer = "2021-04-03"
#
# [tool.triage]
# title = "Random graphs in networkx fail with an incorrect random_state_index"
# issues = ["https://github.com/networkx/networkx/issues/4718"]
# axes = { decorator = ">=4.0.1" }
# ///
import networkx

graph = networkx.gnm_random_graph(6, 7)
assert graph.number_of_edges() == 7
