import dagre from "@dagrejs/dagre";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { listOf, type RunState, type Step } from "../api/types";
import { translate } from "../core/language";
import { states } from "../core/text";
import { choiceLabels } from "../form/text";
import { text } from "../runs/text";

export interface GraphNode {
  name: string;
  /** What `needs` know it by, if not its name. */
  key?: number;
  job: string;
  needs: (string | number)[];
  when?: Step["when"];
  state?: RunState;
  for_each?: string;
  /** How many `for_each` found. */
  items?: number;
  href?: string;
  action?: ComponentChildren;
}

interface Point {
  x: number;
  y: number;
}

const BOX = { width: 190, height: 54 };
/** To fit its card, a graph shrinks to the first before it turns upright, and then to the second. */
const SCALES = { across: 0.8, least: 0.5 };

export const stepName = (step: Pick<Step, "name" | "job">): string =>
  step.name ?? step.job.split("/").at(-1) ?? "";

export const nodeOf = (step: Step): GraphNode => ({
  name: stepName(step),
  job: step.job,
  needs: listOf(step.needs),
  when: step.when,
  for_each: step.for_each,
});

function curveThrough(points: Point[], upright: boolean): string {
  const parts = points.map(({ x, y }, i) => {
    const from = points[i - 1];
    if (!from) return `M${x} ${y}`;
    const middle = { x: (from.x + x) / 2, y: (from.y + y) / 2 };
    return upright
      ? `C${from.x} ${middle.y} ${x} ${middle.y} ${x} ${y}`
      : `C${middle.x} ${from.y} ${middle.x} ${y} ${x} ${y}`;
  });
  return parts.join("") + (upright ? "m-4-6l4 6 4-6" : "m-6-4l6 4-6 4");
}

/** Nodes are known by their index, since a name may be any text. */
function layOut(shape: string, upright: boolean) {
  const needs = JSON.parse(shape) as number[][];
  const graph = new dagre.graphlib.Graph();
  const direction = upright ? { rankdir: "TB", ranksep: 24 } : { rankdir: "LR", ranksep: 56 };
  graph.setGraph({ ...direction, nodesep: 16, marginx: 4, marginy: 4 });
  needs.forEach((sources, target) => {
    graph.setNode(String(target), { ...BOX });
    for (const source of sources) graph.setEdge(String(source), String(target), {});
  });
  dagre.layout(graph);
  const side = (id: string, sign: number) => {
    const { x, y } = graph.node(id);
    return upright ? { x, y: y + (sign * BOX.height) / 2 } : { x: x + (sign * BOX.width) / 2, y };
  };
  const edges = graph.edges().map((edge) => {
    const bends = graph.edge(edge).points.slice(2, -2);
    const path = curveThrough([side(edge.v, 1), ...bends, side(edge.w, -1)], upright);
    return { target: Number(edge.w), path };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, edges, centres: needs.map((_, i): Point => graph.node(String(i))) };
}

function useFittedLayout(shape: string, room: number) {
  const across = useMemo(() => layOut(shape, false), [shape]);
  const tooWide = across.width * SCALES.across > room;
  const upright = useMemo(() => (tooWide ? layOut(shape, true) : undefined), [shape, tooWide]);
  const layout = upright && upright.width < across.width ? upright : across;
  return { ...layout, scale: Math.max(SCALES.least, Math.min(1, room / layout.width)) };
}

function useWidth() {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(Infinity);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? Infinity);
    const sizes = new ResizeObserver(measure);
    if (element.current) sizes.observe(element.current);
    measure();
    return () => sizes.disconnect();
  }, []);
  return [element, width] as const;
}

function Box({ node, at = { x: 0, y: 0 } }: { node: GraphNode; at?: Point }) {
  const condition = node.when && node.when !== "success" && translate(choiceLabels, node.when);
  const fanOut =
    node.items === undefined ? node.for_each && `× ${node.for_each}` : text.items(node.items);
  const note = [node.state ? states[node.state] : !fanOut && node.job, fanOut, condition]
    .filter(Boolean)
    .join(" · ");
  return (
    <li
      data-state={node.state}
      style={{ ...BOX, left: at.x - BOX.width / 2, top: at.y - BOX.height / 2 }}
    >
      <div>
        <a class="name" href={node.href} title={node.job}>
          {node.name}
        </a>
        <small title={note}>{note}</small>
      </div>
      {node.action}
    </li>
  );
}

function Drawing({ nodes }: { nodes: GraphNode[] }) {
  const indexes = new Map(nodes.map(({ key, name }, index) => [key ?? name, index]));
  const shape = JSON.stringify(
    nodes.map(({ needs }) => needs.flatMap((need) => indexes.get(need) ?? [])),
  );
  const [frame, room] = useWidth();
  const { width, height, scale, edges, centres } = useFittedLayout(shape, room);
  return (
    <div ref={frame} class="graph" tabIndex={0}>
      <div style={{ width: Math.floor(width * scale), height: height * scale }}>
        <div style={{ width, height, transform: `scale(${scale})` }}>
          <svg width={width} height={height} aria-hidden="true">
            {edges.map(({ path, target }) => (
              <path d={path} class={nodes[target]?.when ?? ""} />
            ))}
          </svg>
          <ul>
            {nodes.map((node, index) => (
              <Box node={node} at={centres[index]} />
            ))}
          </ul>
        </div>
      </div>
    </div>
  );
}

export const Graph = ({ nodes }: { nodes: GraphNode[] }) =>
  nodes.length ? <Drawing nodes={nodes} /> : null;
