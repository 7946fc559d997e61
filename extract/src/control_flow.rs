//! A function's edges, and the two things that extraction computes: its dominator and post-dominator trees.

use irlog_engine::Word;
use petgraph::algo::dominators::simple_fast;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use crate::schema::{Schema, Writer};

type Graph = DiGraph<(), ()>;

/// `edges` are pairs of positions in `blocks`, in the order of the function.
pub(crate) fn write(blocks: &[Word], edges: &[(u32, u32)], out: &mut Writer<'_>) {
    let id = |position: u32| blocks[position as usize];
    for successors in edges.chunk_by(|a, b| a.0 == b.0) {
        (0..)
            .zip(successors)
            .for_each(|(position, &(from, to))| out.add(Schema::successor, [id(from), position, id(to)]));
    }
    let mut reversed: Vec<(u32, u32)> = edges.iter().map(|&(from, to)| (to, from)).collect();
    reversed.sort_unstable();
    reversed.dedup();
    for preds in reversed.chunk_by(|a, b| a.0 == b.0) {
        (0..)
            .zip(preds)
            .for_each(|(position, &(to, from))| out.add(Schema::predecessor, [id(to), position, id(from)]));
    }
    if out.needs_any(&[Schema::block_rank, Schema::immediate_dominator, Schema::dominator_span]) {
        let forward = graph(blocks.len(), edges.iter().copied());
        let postorder: Vec<NodeIndex> = DfsPostOrder::new(&forward, 0.into()).iter(&forward).collect();
        (0..)
            .zip(postorder.iter().rev())
            .for_each(|(rank, node)| out.add(Schema::block_rank, [blocks[node.index()], rank]));
        write_tree(&forward, 0.into(), blocks, [Schema::immediate_dominator, Schema::dominator_span], out);
    }
    if out.needs_any(&[Schema::immediate_post_dominator, Schema::post_dominator_span]) {
        let mut backward = graph(blocks.len(), reversed.iter().copied());
        let exits = exits(&backward);
        let root = backward.add_node(());
        backward.extend_with_edges(exits.into_iter().map(|exit| (root, exit)));
        write_tree(
            &backward,
            root,
            blocks,
            [Schema::immediate_post_dominator, Schema::post_dominator_span],
            out,
        );
    }
}

fn graph(nodes: usize, edges: impl Iterator<Item = (u32, u32)>) -> Graph {
    let mut graph = Graph::with_capacity(nodes, edges.size_hint().0);
    for _ in 0..nodes {
        graph.add_node(());
    }
    graph.extend_with_edges(edges);
    graph
}

/// The last block of each part of the function that control cannot leave: a block with no successor, or an endless loop.
fn exits(backward: &Graph) -> Vec<NodeIndex> {
    let components = kosaraju_scc(backward);
    let mut component_of = vec![0; backward.node_count()];
    for (index, component) in components.iter().enumerate() {
        component.iter().for_each(|node| component_of[node.index()] = index);
    }
    let stays = |node: &NodeIndex| {
        let mut successors = backward.neighbors_directed(*node, petgraph::Incoming);
        successors.all(|next| component_of[next.index()] == component_of[node.index()])
    };
    components
        .iter()
        .filter(|component| component.iter().all(stays))
        .filter_map(|component| component.iter().max().copied())
        .collect()
}

/// A root that is not among `blocks` is left out.
fn write_tree(
    flow: &Graph,
    root: NodeIndex,
    blocks: &[Word],
    [parent_of, span_of]: [Schema; 2],
    out: &mut Writer<'_>,
) {
    let dominators = simple_fast(flow, root);
    let edges = flow
        .node_indices()
        .filter_map(|node| Some((dominators.immediate_dominator(node)?.index() as u32, node.index() as u32)));
    let tree = graph(flow.node_count(), edges);
    let (mut firsts, mut visited) = (vec![0; flow.node_count()], 0);
    // Its own stack: a tree can be as deep as the function is long.
    let mut path = vec![(root, tree.neighbors(root))];
    while let Some((node, children)) = path.last_mut() {
        let (node, block) = (*node, blocks.get(node.index()));
        match children.next() {
            Some(child) => {
                visited += 1;
                firsts[child.index()] = visited;
                block.inspect(|&&block| out.add(parent_of, [blocks[child.index()], block]));
                path.push((child, tree.neighbors(child)));
            }
            None => {
                block.inspect(|&&block| out.add(span_of, [block, firsts[node.index()], visited]));
                path.pop();
            }
        }
    }
}
