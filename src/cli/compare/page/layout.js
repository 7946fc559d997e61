// Places the blocks of a function in layers, from the entry down.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number, layer: number, x: number, y: number, above: Box[]}} Box */
/** @typedef {{from: number, to: number, isBack: boolean, points: Point[]}} Route */

const GAP_X = 18;
const GAP_Y = 34;

/**
 * An edge passes each layer in a lane of its own, so that it never crosses a block. Edges to one block share their lane,
 * which keeps large functions small.
 * @param {{rank: ?number, successors: number[]}[]} blocks
 * @param {{width: number, height: number}[]} sizes
 * @returns {{boxes: Box[], routes: Route[], width: number, height: number}}
 */
function layOut(blocks, sizes) {
  const rank = (/** @type {number} */ at) => blocks[at].rank ?? blocks.length + at;
  const order = blocks.map((_, at) => at).sort((a, b) => rank(a) - rank(b));
  /** @type {Box[]} */
  const boxes = sizes.map((size) => ({ ...size, layer: 0, x: 0, y: 0, above: [] }));
  const edges = order.flatMap((from) => blocks[from].successors.map((to) => ({ from, to, isBack: rank(to) <= rank(from) })));
  for (const { from, to } of edges.filter((edge) => !edge.isBack)) {
    boxes[to].layer = Math.max(boxes[to].layer, boxes[from].layer + 1);
  }

  /** @type {Box[][]} */
  const layers = [];
  order.forEach((at) => (layers[boxes[at].layer] ??= []).push(boxes[at]));
  /** @type {Map<string, Box>} */
  const lanes = new Map();
  const paths = edges.map(({ from, to, isBack }) => {
    const [source, target] = [boxes[from], boxes[to]];
    // A back edge leaves below its source and enters above its target, so it passes their layers too.
    const goesUp = target.layer <= source.layer;
    const [first, last] = goesUp ? [source.layer, target.layer] : [source.layer + 1, target.layer - 1];
    /** @type {Box[]} */
    const passed = [];
    let previous = source;
    for (let layer = first; goesUp ? layer >= last : layer <= last; layer += goesUp ? -1 : 1) {
      const key = `${to} ${goesUp} ${layer}`;
      const known = lanes.get(key);
      const lane = known ?? { width: 0, height: 0, layer, x: 0, y: 0, above: goesUp ? [target] : [previous] };
      passed.push((previous = lane));
      // From here on, an earlier edge has drawn the way.
      if (known) return { from, to, isBack, goesUp, passed, joins: true };
      lanes.set(key, lane);
      layers[layer].push(lane);
    }
    if (!goesUp) target.above.push(previous);
    return { from, to, isBack, goesUp, passed, joins: false };
  });

  let height = GAP_Y;
  const bottoms = layers.map((layer, number) => {
    spread(layer, number);
    layer.forEach((box) => (box.y = height));
    height += layer.reduce((most, box) => Math.max(most, box.height), 0) + GAP_Y;
    return height - GAP_Y;
  });
  const all = layers.flat();
  const left = all.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity) - GAP_X;
  all.forEach((box) => (box.x -= left));

  const routes = paths.map(({ from, to, isBack, goesUp, passed, joins }) => {
    const [source, target] = [boxes[from], boxes[to]];
    const points = [{ x: source.x, y: source.y + source.height }, { x: source.x, y: bottoms[source.layer] }];
    for (const lane of passed) {
      const ends = [{ x: lane.x, y: lane.y }, { x: lane.x, y: bottoms[lane.layer] }];
      points.push(...(goesUp ? ends.reverse() : ends));
    }
    if (!joins) points.push({ x: target.x, y: target.y });
    return { from, to, isBack, points };
  });
  return { boxes, routes, height, width: all.reduce((most, box) => Math.max(most, box.x + box.width / 2), 0) + GAP_X };
}

/**
 * Puts each box of a layer as near below what leads to it as the others allow.
 * @param {Box[]} layer
 * @param {number} number
 */
function spread(layer, number) {
  const mean = (/** @type {number[]} */ values) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
  const centre = (/** @type {Box} */ box) => mean(box.above.filter((it) => it.layer < number).map((it) => it.x));
  // A lane that goes up wants to be just right of its target.
  const wish = (/** @type {Box} */ box) => {
    const [target] = box.above;
    if (target && target.layer === number) return centre(target) + target.width / 2 + GAP_X;
    return centre(box);
  };
  const wishes = layer.map((box) => ({ box, x: wish(box) })).sort((a, b) => a.x - b.x);
  let edge = -Infinity;
  for (const { box, x } of wishes) {
    box.x = Math.max(x, edge + GAP_X + box.width / 2);
    edge = box.x + box.width / 2;
  }
  const drift = mean(wishes.map(({ box, x }) => box.x - x));
  layer.forEach((box) => (box.x -= drift));
}
