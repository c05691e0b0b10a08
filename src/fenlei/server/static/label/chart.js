// The learning curve: accuracy against the number of labels, in the band of its interval.
import { tr, trn } from "../messages.js";
import { percent } from "./project.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [270, 128, 36, 8, 8, 20];

const labelCount = (count) => trn("{count:,} label", "{count:,} labels", { count });

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function chart(points) {
  const most = points.at(-1).labels;
  const lowest = Math.floor(5 * Math.min(...points.map((point) => point.accuracy_ci[0]))) / 5;
  const x = (labels) => LEFT + ((WIDTH - LEFT - RIGHT) * labels) / most;
  const y = (share) => TOP + ((HEIGHT - TOP - BOTTOM) * (1 - share)) / (1 - lowest);
  const line = (share) => points.map((point) => `${x(point.labels)},${y(share(point))}`);
  const band = [...line((point) => point.accuracy_ci[0]), ...line((point) => point.accuracy_ci[1]).reverse()];
  const levels = [lowest, (lowest + 1) / 2, 1].flatMap((share) => [
    shape("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(share), y2: y(share) }),
    shape("text", { x: LEFT - 5, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ]);
  const title = ({ labels, accuracy }) => `${labelCount(labels)} · ${percent(accuracy)}`;
  const dots = points.map((point) => shape("circle", { cx: x(point.labels), cy: y(point.accuracy), r: 2.5 }, shape("title", {}, title(point))));
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": tr("Learning curve") },
    ...levels,
    shape("polygon", { points: band.join(" ") }),
    shape("polyline", { points: line((point) => point.accuracy).join(" ") }),
    ...dots,
    shape("text", { x: LEFT, y: HEIGHT - 4 }, "0"),
    shape("text", { x: WIDTH - RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, labelCount(most)),
  );
}
