// Tables as boxes, and their foreign keys as arrows.

import { Graph, layout } from "@dagrejs/dagre";
import { keysOf, titleOf, type DbObject } from "../../catalog";
import { count, grouped, h, type Child } from "../../dom";
import { emptyState } from "../widgets";

/** More can't be taken in at a glance, so a larger schema is drawn around one table. */
const MOST_TABLES = 40;
const MOST_COLUMNS = 8;
const [WIDTH_PX, LINE_PX] = [200, 20];

type Point = { x: number; y: number };
type Box = Point & { height: number };
type Link = [child: DbObject, parent: DbObject];

function linksOf(tables: DbObject[]): Link[] {
  const key = (schema: string, name: string) => JSON.stringify([schema, name]);
  const byName = new Map(tables.map((table) => [key(table.schema, table.name), table]));
  return tables.flatMap((child) =>
    (child.foreignKeys ?? []).flatMap(({ target }): Link[] => {
      const parent = byName.get(key(target.schema ?? child.schema, target.name));
      return parent ? [[child, parent]] : [];
    }),
  );
}

/** The tables nearest to `centre` by their keys. Without a centre, the one with the most keys is taken. */
function around(tables: DbObject[], links: Link[], centre: DbObject | null): DbObject[] {
  const neighbours = new Map(tables.map((table): [DbObject, DbObject[]] => [table, []]));
  for (const [child, parent] of links) {
    neighbours.get(child)?.push(parent);
    neighbours.get(parent)?.push(child);
  }
  const size = (table: DbObject) => neighbours.get(table)?.length ?? 0;
  const near = new Set([centre ?? tables.reduce((most, table) => (size(table) > size(most) ? table : most))]);
  for (const table of near) {
    for (const neighbour of neighbours.get(table) ?? []) if (near.size < MOST_TABLES) near.add(neighbour);
  }
  return [...near];
}

function svg(tag: string, attributes: Record<string, string>, ...children: Element[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

/** From side to side of the two boxes. The layout's own ends aim at their middles, and so pass behind others. */
function course(child: Box, parent: Box, points: Point[]): string {
  const side = ({ x, y, height }: Box, sign: number, toward?: Point): Point => ({
    x: x + (sign * WIDTH_PX) / 2,
    y: Math.max(y - height / 2 + LINE_PX / 2, Math.min(y + height / 2 - LINE_PX / 2, toward?.y ?? y)),
  });
  if (child === parent) {
    const { x, y } = side(child, 1, { x: 0, y: -Infinity });
    return `M${x},${y} c24,0 24,${LINE_PX} 0,${LINE_PX}`;
  }
  const [sign, between] = [Math.sign(parent.x - child.x), points.slice(1, -1)];
  // Every other point lies in a column of boxes, which is crossed level.
  const crossings = between.filter((_, index) => index % 2 === 1).flatMap(({ x, y }) => [-sign, sign].map((end) => ({ x: x + (end * WIDTH_PX) / 2, y })));
  const stops = [side(child, sign, between[0]), ...crossings, side(parent, -sign, between.at(-1))];
  const leg = (to: Point, from?: Point) => (from ? `C${(from.x + to.x) / 2},${from.y} ${(from.x + to.x) / 2},${to.y} ${to.x},${to.y}` : `M${to.x},${to.y}`);
  return stops.map((stop, index) => leg(stop, stops[index - 1])).join(" ");
}

function box(table: DbObject, parents: DbObject[], isChosen: boolean, choose: (table: DbObject) => void): [HTMLElement, number] {
  const all = (table.columns ?? []).map((column) => ({ column, keys: keysOf(table, column) }));
  const shown = all.length > MOST_COLUMNS ? all.toSorted((a, b) => Number(!a.keys) - Number(!b.keys)).slice(0, MOST_COLUMNS - 1) : all;
  const lines = shown.map(({ column, keys }) => h("p", { title: `${column.name} ${column.type}` }, h("span", {}, column.name), h("span.muted", {}, keys || column.type)));
  if (shown.length < all.length) lines.push(h("p.muted", {}, `${all.length - shown.length} more`));
  const title = h("button", { "aria-current": isChosen ? "true" : undefined, onclick: () => choose(table) }, titleOf(table));
  const relations = parents.length > 0 && h("span.unseen", {}, `refers to ${parents.map(titleOf).join(", ")}`);
  return [h("div.box", {}, title, relations, lines), (lines.length + 1) * LINE_PX + 14];
}

export function diagramView(objects: DbObject[], chosen: DbObject | null, choose: (table: DbObject) => void): Child {
  const all = objects.filter(({ kind }) => kind.endsWith("table"));
  if (all.length === 0) return emptyState("No tables to draw", "This database has none that the login can see.");
  const centre = chosen && all.includes(chosen) ? chosen : null;
  const tables = all.length > MOST_TABLES ? around(all, linksOf(all), centre) : all;
  const links = linksOf(tables);
  const id = (table: DbObject) => String(tables.indexOf(table));
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 20, ranksep: 60, marginx: 24, marginy: 16 }).setDefaultEdgeLabel(() => ({}));
  const boxes = tables.map((table) => {
    const [element, height] = box(table, links.filter(([child]) => child === table).map(([, parent]) => parent), table === centre, choose);
    graph.setNode(id(table), { width: WIDTH_PX, height });
    return element;
  });
  links.forEach(([child, parent]) => graph.setEdge(id(child), id(parent)));
  layout(graph);

  boxes.forEach((element, index) => {
    const { x, y, width, height } = graph.node(String(index));
    Object.assign(element.style, { left: `${x - width / 2}px`, top: `${y - height / 2}px`, width: `${width}px`, height: `${height}px` });
  });
  const arrows = graph.edges().map((edge) => {
    const isChosen = centre !== null && [edge.v, edge.w].includes(id(centre));
    return svg("path", { d: course(graph.node(edge.v), graph.node(edge.w), graph.edge(edge).points), "marker-end": "url(#arrow)", class: isChosen ? "arrow chosen" : "arrow" });
  });
  const head = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: "8", refY: "4", markerWidth: "6", markerHeight: "6", orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z" }));
  const { width, height } = graph.graph();
  const canvas = h("div.diagram", {}, svg("svg", { width: String(width), height: String(height), "aria-hidden": "true" }, head, ...arrows), boxes);
  const part = tables.length < all.length && tables[0] && `These are the ${count(tables.length, "table")} nearest to ${titleOf(tables[0])}, of ${grouped(all.length)}. Choose another to move there.`;
  return [part && h("p.muted.remark", {}, part), canvas];
}
